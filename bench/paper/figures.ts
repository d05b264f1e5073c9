import { bootstrap, type Case, type Estimate, sigmoid } from '../../shared/evaluation/metrics';
import type { LabelledBatch } from './study';

const RESAMPLES = 500;

export const TASKS = ['mortality', 'potassium'] as const;
export type Task = (typeof TASKS)[number];

export interface Figures {
  auroc: Estimate;
  ap: Estimate;
  crossEntropy: number;
}

/** Each task's cases, from the logits [queries, 4] of each batch. Abnormal potassium is low or high. */
export function casesOf(
  batches: LabelledBatch[],
  predict: (batch: LabelledBatch) => Float32Array,
): Record<Task, Case[]> {
  const cases: Record<Task, Case[]> = { mortality: [], potassium: [] };
  for (const batch of batches) {
    const { targets, patients, queries } = batch;
    const logits = predict(batch);
    patients.forEach((group, query) => {
      const [death, low, high] = logits.subarray((query * logits.length) / queries);
      const [died, isLow, isHigh] = targets.subarray((query * targets.length) / queries);
      if (!Number.isNaN(died)) cases.mortality.push({ group, risk: sigmoid(death), outcome: died === 1 });
      if (Number.isNaN(isLow)) return;
      // The two exclude each other, so their risks add. Nothing keeps separate outputs from adding up to more than one.
      const risk = Math.min(sigmoid(low) + sigmoid(high), 1 - 1e-6);
      cases.potassium.push({ group, risk, outcome: isLow + isHigh > 0 });
    });
  }
  return cases;
}

export function crossEntropy(cases: Case[]): number {
  return cases.reduce((sum, { risk, outcome }) => sum - Math.log(outcome ? risk : 1 - risk), 0) / cases.length;
}

export function figuresOf(cases: Case[]): Figures {
  return { ...bootstrap(cases, RESAMPLES, 1), crossEntropy: crossEntropy(cases) };
}
