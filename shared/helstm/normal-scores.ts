import { logit } from '../evaluation/metrics';
import { SCORE_LIMIT } from './layout';
import type { Input } from './vocabulary';

const SCORE_STEP = 0.25;

/** The normal quantile function, held within the limit. */
function normalScore(share: number): number {
  const x = logit(share);
  // Solves x = 1.5976·z + 0.070566·z³, a known fit of Φ to within 0.0002.
  let z = x / 1.5976;
  for (let round = 0; round < 20; round++) z -= (1.5976 * z + 0.070566 * z ** 3 - x) / (1.5976 + 0.211698 * z * z);
  return Math.min(Math.max(z, -SCORE_LIMIT), SCORE_LIMIT);
}

/** Distinct values, about a step of score apart, each with the normal score of its middle rank. */
export function normalScores(sample: number[]): Pick<Input, 'values' | 'scores'> {
  const sorted = Float64Array.from(sample).sort();
  const values: number[] = [];
  const scores: number[] = [];
  for (let from = 0, to = 0; from < sorted.length; from = to) {
    while (to < sorted.length && sorted[to] === sorted[from]) to++;
    const score = normalScore((from + to) / 2 / sorted.length);
    const step = score - (scores.at(-1) ?? -Infinity);
    if (step >= SCORE_STEP || (to === sorted.length && step > 0.01)) {
      values.push(sorted[from]);
      scores.push(Number(score.toFixed(3)));
    }
  }
  return { values, scores };
}
