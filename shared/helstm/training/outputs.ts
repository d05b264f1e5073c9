import type { Risk } from '../../../schemas/records';
import { type Budget, pickThresholds } from '../../evaluation/budget';
import { calibration, logit, sigmoid } from '../../evaluation/metrics';
import type { ObservedStay } from '../../evaluation/observe';
import { casesOf, mortalityAt, PAPER_TASK, potassiumTask, type Task } from '../../evaluation/tasks';
import { type Manifest, type Output, RISKS } from '../model';
import type { Recipe } from './recipe';

/** With fewer of either outcome in validation, a risk could be neither calibrated nor judged, so it is not served. */
const LEAST_OUTCOMES = 5;
/** How many cases' worth of trust goes to the network's own calibration. */
const CALIBRATION_PRIOR = 1;

const RAW: Output = { slope: 1, intercept: 0, thresholds: { resolve: 1, warning: 1, critical: 1 } };
export const RAW_OUTPUTS: Manifest['outputs'] = { mortality: RAW, potassiumLow: RAW, potassiumHigh: RAW };

function calibrationTasks(risk: Risk, label: Recipe['label']): Task[] {
  if (risk !== 'mortality') return [potassiumTask(risk === 'potassiumLow' ? 'low' : 'high')];
  return label === 'paper' ? [PAPER_TASK] : [12, 24, 48].map(mortalityAt);
}

/**
 * Calibrates each risk, and picks its thresholds for the budget, on those `judged` among validation stays that were
 * scored with `RAW_OUTPUTS`. All the stays' traces are left holding the calibrated risks.
 */
export function settleOutputs(
  stays: ObservedStay[],
  judged: ObservedStay[],
  label: Recipe['label'],
  budget: Budget,
): Manifest['outputs'] {
  const outputs = { ...RAW_OUTPUTS };
  for (const risk of RISKS) {
    const cases = calibrationTasks(risk, label).flatMap((task) => casesOf(task, judged).cases);
    const patientsWith = (wanted: boolean): number =>
      new Set(cases.filter(({ outcome }) => outcome === wanted).map(({ group }) => group)).size;
    if (Math.min(patientsWith(true), patientsWith(false)) < LEAST_OUTCOMES) {
      outputs[risk] = null;
      for (const { trace } of stays) trace[risk].fill(NaN);
      continue;
    }
    const fitted = calibration(cases, CALIBRATION_PRIOR);
    // A negative slope would turn the network's ranking upside down on the word of a few cases.
    const slope = Number(Math.max(fitted.slope, 0.1).toFixed(4));
    const intercept = Number(fitted.intercept.toFixed(4));
    for (const { trace } of stays) trace[risk] = trace[risk].map((raw) => sigmoid(slope * logit(raw) + intercept));
    outputs[risk] = { slope, intercept, thresholds: pickThresholds(risk, judged, budget[risk]) };
  }
  return outputs;
}
