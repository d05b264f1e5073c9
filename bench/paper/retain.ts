// RETAIN (Choi et al., 2016). Two GRUs read the visits from the newest back: one weighs each visit (α), and the other
// each coordinate of its embedding (β). An ICU stay has no visits, so the events of two hours stand for one.
import * as tf from '@tensorflow/tfjs';
import { EVENT_FLOATS } from '../../shared/helstm/layout';
import type { Sequence } from '../../shared/helstm/network/recurrence';
import { type EncoderMaker, normalWeight } from './encoder';

const VISIT_HOURS = 2;

export const retain: EncoderMaker = ({ inputs, embedding, neurons }, random) => {
  const half = neurons / 2;
  /** C above Vn. */
  const E = normalWeight([2 * inputs, embedding], 0.1, random);
  const Wx = normalWeight([embedding, 3 * neurons], embedding ** -0.5, random);
  const Wh = normalWeight([neurons, 3 * neurons], half ** -0.5, random);
  const b = normalWeight([3 * neurons], 0, random);
  const wAlpha = normalWeight([half, 1], half ** -0.5, random);
  const WBeta = normalWeight([half, embedding], half ** -0.5, random);
  const bBeta = normalWeight([embedding], 0, random);
  // The GRUs run as the halves of one, to halve the operations. This keeps each from reading the other.
  const ownHalf = Float32Array.from({ length: Wh.size }, (_, at) => Number(at < Wh.size / 2 === at % neurons < half));

  function encode(sequences: Sequence[]): tf.Tensor {
    const histories = sequences.flatMap(({ events, cuts }) =>
      cuts.map((cut) => events.subarray(0, cut * EVENT_FLOATS)),
    );
    const queries = histories.length;
    const recurrent = tf.mul(Wh, tf.tensor(ownHalf, Wh.shape));
    let h = tf.zeros([queries, neurons]);
    // The softmax over the visits is summed as they come, as slicing one tensor of them all is slow in WebAssembly.
    let context = tf.zeros([queries, embedding]);
    let attention = tf.fill([queries, 1], 1e-9);
    for (const { bags, present } of visitsOf(histories, inputs)) {
      const v = tf.matMul(tf.tensor2d(bags, [queries, 2 * inputs]), E); // [queries, embedding]
      const [xReset, xKeep, xNew] = tf.split(tf.add(tf.matMul(v, Wx), b), 3, 1);
      const [hReset, hKeep, hNew] = tf.split(tf.matMul(h, recurrent), 3, 1);
      const proposed = tf.tanh(tf.add(xNew, tf.mul(tf.sigmoid(tf.add(xReset, hReset)), hNew)));
      h = tf.add(proposed, tf.mul(tf.sigmoid(tf.add(xKeep, hKeep)), tf.sub(h, proposed)));

      const [forAlpha, forBeta] = tf.split(h, 2, 1);
      const alpha = tf.mul(tf.exp(tf.matMul(forAlpha, wAlpha)), tf.tensor2d(present, [queries, 1]));
      const beta = tf.tanh(tf.add(tf.matMul(forBeta, WBeta), bBeta));
      context = tf.add(context, tf.mul(tf.mul(beta, v), alpha));
      attention = tf.add(attention, alpha);
    }
    return tf.div(context, attention);
  }

  return { weights: [E, Wx, Wh, b, wAlpha, WBeta, bBeta], width: embedding, encode };
};

interface Visit {
  /** [queries, 2·inputs]: each input's count of events, and then the sum of its values. */
  bags: Float32Array;
  /** [queries]: 1 where the visit has events. */
  present: Float32Array;
}

/** The histories' visits, counted back from the last event of each. */
function visitsOf(histories: Float32Array[], inputs: number): Visit[] {
  const visits: Visit[] = [];
  histories.forEach((events, query) => {
    for (let at = 0; at < events.length; at += EVENT_FLOATS) {
      const index = Math.floor((events[events.length - EVENT_FLOATS + 2] - events[at + 2]) / VISIT_HOURS);
      while (visits.length <= index) {
        visits.push({
          bags: new Float32Array(histories.length * 2 * inputs),
          present: new Float32Array(histories.length),
        });
      }
      const { bags, present } = visits[index];
      bags[query * 2 * inputs + events[at]]++;
      bags[(query * 2 + 1) * inputs + events[at]] += events[at + 1];
      present[query] = 1;
    }
  });
  return visits;
}
