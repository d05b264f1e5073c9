// Logistic regression on sparse, hashed features. Beside a deep network, it remembers the exact words and values that
// went with an outcome, which a network trained on a few thousand rows blurs.
import { crossEntropy, sigmoid, softmax } from '../evaluation/metrics';
import { minimise } from './lbfgs';
import type { Floats } from './safetensors';

/** A row's features, by bucket. */
export type Features = Map<number, number>;

export interface Regression {
  buckets: number;
  /** Each row's target for each output. With `exclusive` they sum to one, and without it NaN is skipped. */
  targets: readonly (readonly number[])[];
  exclusive: boolean;
  /** The inverse strength of the L2 penalty. */
  freedom: number;
}

/** Returns the weights, [buckets, outputs]. */
export function fitLinear(rows: readonly Features[], { buckets, targets, exclusive, freedom }: Regression): Floats {
  const outputs = targets[0].length;
  const places = new Map<number, number>();
  for (const row of rows)
    for (const bucket of row.keys()) if (!places.has(bucket)) places.set(bucket, places.size * outputs);
  const packed = rows.map((row) => ({
    at: Int32Array.from(row.keys(), (bucket) => places.get(bucket) ?? 0),
    values: Float64Array.from(row.values()),
  }));

  const logits = new Float64Array(outputs);
  const best = minimise(places.size * outputs, (weights, gradient) => {
    let loss = 0;
    for (let at = 0; at < weights.length; at++) {
      gradient[at] = weights[at] / freedom;
      loss += (gradient[at] * weights[at]) / 2;
    }
    packed.forEach(({ at, values }, row) => {
      logits.fill(0);
      for (let n = 0; n < at.length; n++) for (let k = 0; k < outputs; k++) logits[k] += values[n] * weights[at[n] + k];
      const shares = exclusive ? softmax(logits) : Array.from(logits, sigmoid);
      targets[row].forEach((target, k) => {
        if (Number.isNaN(target)) return;
        loss += exclusive ? -target * Math.log(shares[k] + 1e-300) : crossEntropy(logits[k], target);
        for (let n = 0; n < at.length; n++) gradient[at[n] + k] += values[n] * (shares[k] - target);
      });
    });
    return loss;
  });

  const values = new Float32Array(buckets * outputs);
  for (const [bucket, at] of places) values.set(best.subarray(at, at + outputs), bucket * outputs);
  return { shape: [buckets, outputs], values };
}

export function linearLogits(row: Features, { shape: [, outputs], values }: Floats): number[] {
  const logits = new Array<number>(outputs).fill(0);
  for (const [bucket, value] of row)
    for (let k = 0; k < outputs; k++) logits[k] += value * values[bucket * outputs + k];
  return logits;
}
