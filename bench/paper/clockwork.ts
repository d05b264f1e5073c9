// The clockwork RNN of Koutník et al. (2014): a tanh network in modules. Module m runs at every 2^m-th event, and
// reads only itself and the slower ones.
import * as tf from '@tensorflow/tfjs';
import { EVENT_FLOATS } from '../../shared/helstm/layout';
import type { Sequence } from '../../shared/helstm/network/recurrence';
import { withGradient } from '../../shared/tensorflow/ops';
import { type EncoderMaker, normalWeight } from './encoder';

const MODULES = 8;

export const clockwork: EncoderMaker = ({ inputs, embedding, neurons }, random) => {
  const C = normalWeight([inputs, embedding], 0.5, random);
  const Vn = normalWeight([inputs, embedding], 0.5, random);
  const Wx = normalWeight([embedding, neurons], 0.1, random);
  const Wh = normalWeight([neurons, neurons], 0.1, random);
  const b = normalWeight([neurons], 0, random);
  return {
    weights: [C, Vn, Wx, Wh, b],
    width: neurons,
    encode: (sequences) => recur([tf.add(tf.matMul(C, Wx), b), tf.matMul(Vn, Wx), Wh], sequences),
  };
};

/** A neuron's sum is byType[s] + byValue[s]·v + Wh·h. The first two are [inputs, neurons]. Returns [queries, neurons]. */
function recur(tables: [byType: tf.Tensor, byValue: tf.Tensor, Wh: tf.Tensor], sequences: Sequence[]): tf.Tensor {
  // `| 0` keeps the indices of the hot loops integers.
  const neurons = tables[2].shape[0] | 0;
  const moduleNeurons = (neurons / MODULES) | 0;
  const [byType, byValue, Wh] = tables.map((table) => table.dataSync());
  /** The modules that run at a step are the first few: one more than the step has trailing zero bits. */
  const running = (step: number): number => moduleNeurons * Math.min(32 - Math.clz32(step & -step), MODULES);

  /** h before the first event and after each, [events + 1, neurons]. */
  function forward({ events }: Sequence): Float32Array {
    const steps = events.length / EVENT_FLOATS;
    const h = new Float32Array((steps + 1) * neurons);
    for (let step = 1; step <= steps; step++) {
      const before = (step - 1) * neurons;
      const row = (events[(step - 1) * EVENT_FLOATS] | 0) * neurons;
      const value = events[(step - 1) * EVENT_FLOATS + 1];
      h.copyWithin(before + neurons, before, before + neurons);
      for (let n = running(step) - 1; n >= 0; n--) {
        let sum = byType[row + n] + byValue[row + n] * value;
        for (let from = n - (n % moduleNeurons); from < neurons; from++)
          sum += Wh[n * neurons + from] * h[before + from];
        h[before + neurons + n] = Math.tanh(sum);
      }
    }
    return h;
  }

  const histories = sequences.map(forward);
  const read = sequences.flatMap(({ cuts }, stay) =>
    cuts.flatMap((cut) => [...histories[stay].subarray(cut * neurons, (cut + 1) * neurons)]),
  );

  function gradients(dy: tf.Tensor): tf.Tensor[] {
    const dRead = dy.dataSync();
    const sums = tables.map(({ size }) => new Float32Array(size));
    const [dByType, dByValue, dWh] = sums;
    const dSum = new Float32Array(neurons);
    let firstQuery = 0;
    sequences.forEach(({ events, cuts }, stay) => {
      const h = histories[stay];
      const dh = new Float32Array(neurons);
      let query = cuts.length - 1;
      for (let step = events.length / EVENT_FLOATS; step >= 1; step--) {
        for (; query >= 0 && cuts[query] === step; query--) {
          for (let n = 0; n < neurons; n++) dh[n] += dRead[(firstQuery + query) * neurons + n];
        }
        const before = (step - 1) * neurons;
        const row = (events[(step - 1) * EVENT_FLOATS] | 0) * neurons;
        const value = events[(step - 1) * EVENT_FLOATS + 1];
        const count = running(step);
        for (let n = 0; n < count; n++) dSum[n] = dh[n] * (1 - h[before + neurons + n] ** 2);
        dh.fill(0, 0, count);
        for (let n = 0; n < count; n++) {
          const slope = dSum[n];
          dByType[row + n] += slope;
          dByValue[row + n] += slope * value;
          for (let from = n - (n % moduleNeurons); from < neurons; from++) {
            dWh[n * neurons + from] += slope * h[before + from];
            dh[from] += slope * Wh[n * neurons + from];
          }
        }
      }
      firstQuery += cuts.length;
    });
    return tables.map(({ shape }, index) => tf.tensor(sums[index], shape));
  }

  return withGradient(tables, () => ({ value: tf.tensor(read, [read.length / neurons, neurons]), gradients }));
}
