import type { Thresholds } from '../alerts/bands';
import { bootstrap, byFallingRisk, calibration, type Case, crossEntropy, logit } from '../evaluation/metrics';
import { blend, type Outcome } from './model';
import type { RiskRecipe } from './train';

/** The logits, by outcome, of the network and the wide model that did not see a row. */
export interface HeldOut {
  group: number;
  labels: number[];
  deep: number[];
  wide: number[];
}

export type Blend = Parameters<typeof blend>[0];

export const DEEP_ALONE: Blend = { wideShare: 0, slope: 1, intercept: 0 };
export const WIDE_ALONE: Blend = { wideShare: 1, slope: 1, intercept: 0 };

const WIDE_SHARES = [0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8];
/** An alert stays open until the risk has fallen well below what raised it. */
const RESOLVE_SHARE = 0.7;
const NEVER: Thresholds = { resolve: 1, warning: 1, critical: 1 };
export const RESAMPLES = 500;

/** The predictions of the outcome numbered `k`, for the rows that have its label. */
export function predictionsOf(heldOut: readonly HeldOut[], k: number, mixture: Blend): Case[] {
  return heldOut
    .filter(({ labels }) => !Number.isNaN(labels[k]))
    .map(({ group, labels, deep, wide }) => ({
      group,
      risk: blend(mixture, deep[k], wide[k]),
      outcome: labels[k] === 1,
    }));
}

/** Chooses an outcome's blend, calibration and thresholds. */
export function settleOutcome(heldOut: readonly HeldOut[], k: number, recipe: RiskRecipe): Omit<Outcome, 'name'> {
  const candidates = (recipe.wideFreedom > 0 ? WIDE_SHARES : [0]).map((wideShare) => {
    const fitted = calibration(predictionsOf(heldOut, k, { ...DEEP_ALONE, wideShare }), 1);
    // A negative slope would turn the ranking upside down on the word of a few cases.
    const mixture = { wideShare, slope: rounded(Math.max(fitted.slope, 0.1)), intercept: rounded(fitted.intercept) };
    const predictions = predictionsOf(heldOut, k, mixture);
    const loss = predictions.reduce((sum, { risk, outcome }) => sum + crossEntropy(logit(risk), Number(outcome)), 0);
    return { mixture, predictions, loss };
  });
  const [{ mixture, predictions }] = candidates.sort((a, b) => a.loss - b.loss);
  // The best F-score of a guess is that of alerting on everyone.
  const beatsChance = bootstrap(predictions, RESAMPLES, 1).auroc.low > 0.5;
  return { ...mixture, thresholds: beatsChance ? thresholdsFor(predictions, recipe.recallWeight) : NEVER };
}

/** Nothing is critical by default, as these risks call for a plan and not for a run to the bedside. */
function thresholdsFor(predictions: Case[], recallWeight: number): Thresholds {
  const positives = predictions.filter(({ outcome }) => outcome).length;
  let [hits, best, warning] = [0, 0, 1];
  byFallingRisk(predictions).forEach(({ risk, outcome }, at) => {
    hits += Number(outcome);
    const score = hits / (recallWeight ** 2 * positives + at + 1);
    if (score > best) [best, warning] = [score, risk];
  });
  return { resolve: rounded(RESOLVE_SHARE * warning), warning: rounded(warning), critical: 1 };
}

/** What a threshold catches. */
export function atThreshold(
  predictions: readonly Case[],
  threshold: number,
): Record<'precision' | 'recall' | 'f1', number> {
  const flagged = predictions.filter(({ risk }) => risk >= threshold);
  const [hits, positives] = [flagged, predictions].map((some) => some.filter(({ outcome }) => outcome).length);
  return { precision: hits / flagged.length, recall: hits / positives, f1: (2 * hits) / (flagged.length + positives) };
}

const rounded = (value: number): number => Number(value.toPrecision(4));
