// The heads that the screening and triage papers compare theirs with.
import * as tf from '@tensorflow/tfjs';
import { dense, maskOf, meanPool, newDense, type Padded } from '../../shared/tensorflow/layers';
import { bidirectional, LSTM, newBidirectional } from '../../shared/tensorflow/recurrent';
import type { Head } from '../../shared/triage/network';

const WINDOWS = [2, 3, 4];

const maxPool = (padded: Padded): tf.Tensor =>
  tf.max(
    tf.add(
      padded.states,
      tf.expandDims(
        maskOf(padded, () => 0, -1e9),
        2,
      ),
    ),
    1,
  );

export const LINEAR_HEAD: Head = {
  parameters: (width, _, outputs, random) => newDense('output', width, outputs, random),
  logits: (tokens, weights, dropout) => dense(dropout(meanPool(tokens)), weights, 'output'),
};

export const CNN_HEAD: Head = {
  parameters: (width, units, outputs, random) =>
    WINDOWS.reduce(
      (all, size) => ({ ...all, ...newDense(`window${size}`, size * width, units, random) }),
      newDense('output', WINDOWS.length * units, outputs, random),
    ),
  logits(tokens, weights, dropout) {
    const inside = tf.mul(
      tokens.states,
      tf.expandDims(
        maskOf(tokens, () => 1),
        2,
      ),
    );
    const padded = tf.pad(inside, [
      [0, 0],
      [0, Math.max(...WINDOWS)],
      [0, 0],
    ]);
    const pooled = WINDOWS.map((size) => {
      const shifts = Array.from({ length: size }, (_, shift) => tf.slice(padded, [0, shift, 0], inside.shape));
      return maxPool({ ...tokens, states: tf.relu(dense(tf.concat(shifts, 2), weights, `window${size}`)) });
    });
    return dense(dropout(tf.concat(pooled, 1)), weights, 'output');
  },
};

/** With `keepsInput`, each token stands beside its context, as in an RCNN. */
export function lstmHead(keepsInput: boolean): Head {
  return {
    parameters: (width, units, outputs, random) => ({
      ...newBidirectional(LSTM, 'lstm', width, units, random),
      ...newDense('output', 2 * units + (keepsInput ? width : 0), outputs, random),
    }),
    logits(tokens, weights, dropout) {
      const { states } = bidirectional(LSTM, tokens, weights, 'lstm');
      return dense(
        dropout(maxPool({ ...tokens, states: keepsInput ? tf.relu(tf.concat([tokens.states, states], 2)) : states })),
        weights,
        'output',
      );
    },
  };
}
