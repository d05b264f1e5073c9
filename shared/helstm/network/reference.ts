import * as tf from '@tensorflow/tfjs';
import { rows } from '../../tensorflow/ops';
import { EVENT_FLOATS, SCORE_LIMIT } from '../layout';
import type { Network } from './network';
import type { Recurrence, Sequence } from './recurrence';

/** The recurrence in plain TensorFlow.js, every neuron at every step. The kernel is checked against it. */
export function referenceRecurrence(network: Network, leak: number): Recurrence {
  const { Wx, Wh, wc, b } = network.weights;
  const { neurons, knots } = network.dimensions;

  return (filter, sequences) => {
    const stays = sequences.length;
    const { steps, inputs, lowerKnots, shares, hours, weights } = padded(sequences, knots);
    const column = (values: Float32Array): tf.Tensor => tf.tensor2d(values, [values.length, 1]);
    const byStep = (tensor: tf.Tensor): tf.Tensor[] => tf.unstack(tf.reshape(tensor, [steps, stays, -1]));

    const table = network.embeddings();
    const lower = rows(table, lowerKnots);
    const upper = rows(
      table,
      lowerKnots.map((knot) => knot + 1),
    );
    const x = mix(lower, upper, column(shares)); // [steps·stays, embedding]
    const projected = byStep(tf.add(tf.matMul(x, Wx), b));

    const { frequency, offset, r } = network.phases();
    const turns = tf.add(tf.mul(column(hours), frequency), offset);
    const phase = tf.sub(turns, tf.floor(turns)); // [steps·stays, neurons]
    const rise = tf.sub(tf.mul(phase, tf.div(2, r)), 1);
    const isOpen = tf.tensor(
      Float32Array.from(rise.dataSync(), (value) => Number(value < 1)),
      rise.shape,
    );
    const k = mix(tf.mul(phase, leak), tf.sub(1, tf.abs(rise)), isOpen);
    const gates = byStep(tf.mul(tf.mul(rows(filter, inputs), k), column(weights)));

    const [wic, wfc, , woc] = tf.unstack(wc, 1);
    let c = tf.zeros([stays, neurons]);
    let h = c;
    const states = [h];
    for (const [step, j] of gates.entries()) {
      const [zi, zf, zc, zo] = tf.unstack(
        tf.reshape(tf.add(projected[step], tf.matMul(h, Wh)), [stays, neurons, 4]),
        2,
      );
      const i = tf.sigmoid(tf.add(zi, tf.mul(wic, c)));
      const f = tf.sigmoid(tf.add(zf, tf.mul(wfc, c)));
      const nextC = tf.add(tf.mul(f, c), tf.mul(i, tf.tanh(zc)));
      const o = tf.sigmoid(tf.add(zo, tf.mul(woc, nextC)));
      c = mix(c, nextC, j);
      h = mix(h, tf.mul(o, tf.tanh(nextC)), j);
      states.push(h);
    }
    const queries = sequences.flatMap(({ cuts }, stay) => cuts.map((cut) => cut * stays + stay));
    return rows(tf.concat(states), Int32Array.from(queries));
  };
}

/** share⊙to + (1 − share)⊙from */
function mix(from: tf.Tensor, to: tf.Tensor, share: tf.Tensor): tf.Tensor {
  return tf.add(tf.mul(share, to), tf.mul(tf.sub(1, share), from));
}

interface Padded {
  steps: number;
  inputs: Int32Array;
  lowerKnots: Int32Array;
  shares: Float32Array;
  hours: Float32Array;
  weights: Float32Array;
}

/** The events in columns of [steps·stays]. Padding has no weight, so it changes nothing. */
function padded(sequences: Sequence[], knots: number): Padded {
  const steps = Math.max(1, ...sequences.map(({ events }) => events.length / EVENT_FLOATS));
  const size = steps * sequences.length;
  const [inputs, lowerKnots] = [new Int32Array(size), new Int32Array(size)];
  const [shares, hours, weights] = [new Float32Array(size), new Float32Array(size), new Float32Array(size)];
  sequences.forEach(({ events }, stay) => {
    for (let at = 0, to = stay; at < events.length; at += EVENT_FLOATS, to += sequences.length) {
      const position = ((events[at + 1] + SCORE_LIMIT) * (knots - 1)) / (2 * SCORE_LIMIT);
      const knot = Math.min(Math.floor(position), knots - 2);
      inputs[to] = events[at];
      lowerKnots[to] = events[at] * knots + knot;
      shares[to] = position - knot;
      hours[to] = events[at + 2];
      weights[to] = events[at + 3];
    }
  });
  return { steps, inputs, lowerKnots, shares, hours, weights };
}
