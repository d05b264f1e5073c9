import * as tf from '@tensorflow/tfjs';
import { sigmoid } from '../../evaluation/metrics';
import { withGradient } from '../../tensorflow/ops';
import { FIRST_FORECAST } from '../network/weights';
import type { Batch } from './batch';
import type { Recipe } from './recipe';

/** A loss and its slope, for one output and its target. */
interface Measure {
  loss(output: number, target: number): number;
  slope(output: number, target: number): number;
}

const CROSS_ENTROPY: Measure = {
  loss: (logit, target) => Math.max(logit, 0) - logit * target + Math.log1p(Math.exp(-Math.abs(logit))),
  slope: (logit, target) => sigmoid(logit) - target,
};

const SQUARED_ERROR: Measure = {
  loss: (value, target) => (value - target) ** 2 / 2,
  slope: (value, target) => value - target,
};

/** Each risk's mean cross-entropy, over the heads and the queries that have its target. `logits` is [queries, heads, 4]. */
export function riskLoss(
  logits: tf.Tensor,
  { targets, queries }: Batch,
  { potassiumWeight }: Pick<Recipe, 'potassiumWeight'>,
): tf.Tensor {
  const [width, perQuery] = [targets.length / queries, logits.size / queries];
  const targetOf = (at: number): number => targets[Math.floor(at / perQuery) * width + (at % FIRST_FORECAST)];
  return meanLoss(logits, CROSS_ENTROPY, targetOf, [1, potassiumWeight, potassiumWeight, 0]);
}

/** The mean squared error of the forecasts in `outputs`, which is [queries, outputs]. */
export function forecastLoss(outputs: tf.Tensor, { targets, queries }: Batch, { forecastWeight }: Recipe): tf.Tensor {
  const width = targets.length / queries;
  return meanLoss(outputs, SQUARED_ERROR, (at) => (at % width < FIRST_FORECAST ? NaN : targets[at]), [forecastWeight]);
}

/** The weighted sum of the tasks' mean losses. Outputs belong to the tasks in turn, and a NaN target is skipped. */
function meanLoss(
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
