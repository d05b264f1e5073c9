import type * as tf from '@tensorflow/tfjs';
import { CROSS_ENTROPY, meanLoss, SQUARED_ERROR } from '../../tensorflow/loss';
import { FIRST_FORECAST } from '../network/weights';
import type { Batch } from './batch';
import type { Recipe } from './recipe';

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
