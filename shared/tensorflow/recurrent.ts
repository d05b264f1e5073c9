import * as tf from '@tensorflow/tfjs';
import type { Parameters } from '../model/safetensors';
import type { Random } from '../random';
import { dense, newDense, type Padded, type Weights } from './layers';
import { rows } from './ops';

/** One step, from the input's and the state's sums for each gate. The first part of a state is the output. */
interface Cell {
  gates: number;
  step: (input: tf.Tensor, recurrent: tf.Tensor, state: tf.Tensor[]) => tf.Tensor[];
}

export const LSTM: Cell = {
  gates: 4,
  step(input, recurrent, [, c]) {
    const [i, f, g, o] = tf.split(tf.add(input, recurrent), 4, 1);
    const next = tf.add(tf.mul(tf.sigmoid(f), c), tf.mul(tf.sigmoid(i), tf.tanh(g)));
    return [tf.mul(tf.sigmoid(o), tf.tanh(next)), next];
  },
};

export const GRU: Cell = {
  gates: 3,
  step(input, recurrent, [h]) {
    const [xReset, xKeep, xNew] = tf.split(input, 3, 1);
    const [hReset, hKeep, hNew] = tf.split(recurrent, 3, 1);
    const proposed = tf.tanh(tf.add(xNew, tf.mul(tf.sigmoid(tf.add(xReset, hReset)), hNew)));
    return [tf.add(proposed, tf.mul(tf.sigmoid(tf.add(xKeep, hKeep)), tf.sub(h, proposed)))];
  },
};

export function newBidirectional(cell: Cell, name: string, inputs: number, units: number, random: Random): Parameters {
  const direction = (prefix: string): Parameters => ({
    ...newDense(`${prefix}.input`, inputs, cell.gates * units, random),
    ...newDense(`${prefix}.state`, units, cell.gates * units, random, 0.5),
  });
  return { ...direction(`${name}.forward`), ...direction(`${name}.backward`) };
}

/** Reads each sequence forwards and backwards. The result is twice as wide as the cell. */
export function bidirectional(cell: Cell, { states, lengths }: Padded, weights: Weights, name: string): Padded {
  const [count, longest] = states.shape;

  function run(sequences: tf.Tensor, prefix: string): tf.Tensor {
    const zeros = tf.zeros([count, weights[`${prefix}.state.weight`].shape[1] ?? 0]);
    let state = [zeros, zeros];
    const outputs = tf.unstack(dense(sequences, weights, `${prefix}.input`), 1).map((input) => {
      state = cell.step(input, dense(state[0], weights, `${prefix}.state`), state);
      return state[0];
    });
    return tf.stack(outputs, 1);
  }

  // Each sequence is turned round within its own length, so that padding comes last in both directions.
  const order = new Int32Array(count * longest).map((_, at) => {
    const [length, step] = [lengths[Math.floor(at / longest)], at % longest];
    return step < length ? at - step + (length - 1 - step) : at;
  });
  const reverse = (x: tf.Tensor): tf.Tensor => tf.reshape(rows(tf.reshape(x, [order.length, -1]), order), x.shape);
  const both = [run(states, `${name}.forward`), reverse(run(reverse(states), `${name}.backward`))];
  return { states: tf.concat(both, 2), lengths };
}
