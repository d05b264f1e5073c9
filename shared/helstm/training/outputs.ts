import type { Direction, Risk } from '../../../schemas/records';
import { type Budget, pickThresholds } from '../../evaluation/budget';
import { calibration, logit, sigmoid } from '../../evaluation/metrics';
import type { ObservedStay } from '../../evaluation/observe';
import { casesOf, mortalityAt, PAPER_TASK, potassiumTask, type Task } from '../../evaluation/tasks';
import { isAbnormal, POTASSIUM_LEAD_HOURS } from '../../evaluation/truth';
import { POTASSIUM } from '../../events/event';
import { type Manifest, type Output, RISKS } from '../model';
import { type Input, Vocabulary } from '../vocabulary';
import type { Example } from './corpus';
import type { Recipe } from './recipe';

/** With fewer of either outcome in validation, a risk could be neither calibrated nor judged, so it is not served. */
const LEAST_OUTCOMES = 5;
/** How many cases' worth of trust goes to the network's own calibration. */
const CALIBRATION_PRIOR = 1;

const RAW: Output = { slope: 1, intercept: 0, thresholds: { resolve: 1, warning: 1, critical: 1 } };

/** Outputs that are not yet calibrated. Each potassium risk has its regression on the result before. */
export function rawOutputs(examples: readonly Example[], inputs: Input[], { lateShare }: Recipe): Record<Risk, Output> {
  const vocabulary = new Vocabulary(inputs);
  const input = vocabulary.indexOf(POTASSIUM, null, 0);
  function lateOutput(direction: Direction): Output {
    if (input < 0 || lateShare === 0) return RAW;
    const sign = direction === 'low' ? -1 : 1;
    const cases = examples.flatMap(({ patient, potassium }) =>
      potassium.slice(1).flatMap(({ hours, value }, at) => {
        const risk = sigmoid(sign * vocabulary.scoreOf(input, potassium[at].value));
        return hours - potassium[at].hours < POTASSIUM_LEAD_HOURS
          ? []
          : { group: patient, risk, outcome: isAbnormal(direction, value) };
      }),
    );
    const { slope, intercept } = calibration(cases, CALIBRATION_PRIOR);
    return {
      ...RAW,
      late: { share: lateShare, slope: sign * Number(slope.toFixed(4)), intercept: Number(intercept.toFixed(4)) },
    };
  }
  return { mortality: RAW, potassiumLow: lateOutput('low'), potassiumHigh: lateOutput('high') };
}

function calibrationTasks(risk: Risk, label: Recipe['label']): Task[] {
  if (risk !== 'mortality') return [potassiumTask(risk === 'potassiumLow' ? 'low' : 'high')];
  return label === 'paper' ? [PAPER_TASK] : [12, 24, 48].map(mortalityAt);
}

/**
 * Calibrates each risk, and picks its thresholds for the budget, on those `judged` among validation stays that were
 * scored with the `raw` outputs. All the stays' traces are left holding the calibrated risks.
 */
export function settleOutputs(
  raw: Record<Risk, Output>,
  stays: ObservedStay[],
  judged: ObservedStay[],
  label: Recipe['label'],
  budget: Budget,
): Manifest['outputs'] {
  const outputs: Manifest['outputs'] = { ...raw };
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
    for (const { trace } of stays) trace[risk] = trace[risk].map((each) => sigmoid(slope * logit(each) + intercept));
    outputs[risk] = { ...raw[risk], slope, intercept, thresholds: pickThresholds(risk, judged, budget[risk]) };
  }
  return outputs;
}
