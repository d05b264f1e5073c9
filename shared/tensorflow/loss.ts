import * as tf from '@tensorflow/tfjs';
import { crossEntropy, sigmoid } from '../evaluation/metrics';
import { withGradient } from './ops';

/** A loss and its slope, for one output and its target. */
interface Measure {
  loss(output: number, target: number): number;
  slope(output: number, target: number): number;
}

export const CROSS_ENTROPY: Measure = {
  loss: crossEntropy,
  slope: (logit, target) => sigmoid(logit) - target,
};

export const SQUARED_ERROR: Measure = {
  loss: (value, target) => (value - target) ** 2 / 2,
  slope: (value, target) => value - target,
};

/** The weighted sum of the tasks' mean losses. Outputs belong to the tasks in turn, and a NaN target is skipped. */
export function meanLoss(
  outputs: tf.Tensor,
  measure: Measure,
  targetOf: (at: number) => number,
  weights: number[],
): tf.Tensor {
  return withGradient([outputs], () => {
    const values = outputs.dataSync();
    const counts = weights.map(() => 0);
    for (let at = 0; at < values.length; at++) if (!Number.isNaN(targetOf(at))) counts[at % weights.length]++;
    const gradient = new Float32Array(values.length);
    let loss = 0;
    for (let at = 0; at < values.length; at++) {
      const target = targetOf(at);
      if (Number.isNaN(target)) continue;
      const weight = weights[at % weights.length] / counts[at % weights.length];
      loss += weight * measure.loss(values[at], target);
      gradient[at] = weight * measure.slope(values[at], target);
    }
    return { value: tf.scalar(loss), gradients: (dy) => [tf.mul(tf.tensor(gradient, outputs.shape), dy)] };
  });
}

/** The sum of the outcomes' mean cross-entropies. `logits` is [cases, outcomes]. */
export function labelLoss(logits: tf.Tensor, cases: readonly { labels: readonly number[] }[]): tf.Tensor {
  const targets = cases.flatMap(({ labels }) => labels);
  return meanLoss(
    logits,
    CROSS_ENTROPY,
    (at) => targets[at],
    cases[0].labels.map(() => 1),
  );
}
