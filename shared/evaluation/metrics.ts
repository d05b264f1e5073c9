import { Random } from '../random';

/** One prediction with its outcome. Cases of one `group`, a patient, are resampled together. */
export interface Case {
  group: number;
  risk: number;
  outcome: boolean;
}

export interface Estimate {
  value: number;
  /** The 95% bootstrap interval. */
  low: number;
  high: number;
}

export interface Discrimination {
  auroc: number;
  ap: number;
}

export interface Calibration {
  /** Of the logistic regression of the outcome on the risk's logit: 1 and 0 when calibrated. */
  slope: number;
  intercept: number;
}

export function byFallingRisk(cases: readonly Case[]): Case[] {
  return cases.toSorted((a, b) => b.risk - a.risk);
}

/** AUROC and average precision of cases sorted by falling risk, each group counted `counts` times. Ties share a step. */
export function discrimination(sorted: readonly Case[], counts?: Uint32Array): Discrimination {
  let [positives, negatives, area, precisions] = [0, 0, 0, 0];
  for (let at = 0; at < sorted.length;) {
    let [hits, misses] = [0, 0];
    for (const { risk } = sorted[at]; at < sorted.length && !(sorted[at].risk < risk); at++) {
      const count = counts ? counts[sorted[at].group] : 1;
      if (sorted[at].outcome) hits += count;
      else misses += count;
    }
    area += misses * (positives + hits / 2);
    positives += hits;
    negatives += misses;
    if (hits > 0) precisions += (hits * positives) / (positives + negatives);
  }
  return { auroc: area / (positives * negatives), ap: precisions / positives };
}

/** AUROC and AP with intervals from resampling patients. */
export function bootstrap(
  cases: readonly Case[],
  resamples: number,
  seed: number,
): Record<keyof Discrimination, Estimate> {
  const groups = new Map<number, number>();
  for (const { group } of cases) if (!groups.has(group)) groups.set(group, groups.size);
  const sorted = byFallingRisk(cases).map((each) => ({ ...each, group: groups.get(each.group) ?? 0 }));
  const random = new Random(seed);
  const counts = new Uint32Array(groups.size);
  const samples = Array.from({ length: resamples }, () => {
    counts.fill(0);
    for (let draw = 0; draw < counts.length; draw++) counts[random.below(counts.length)]++;
    return discrimination(sorted, counts);
  }).filter(({ auroc }) => !Number.isNaN(auroc));

  const whole = discrimination(sorted);
  const estimate = (name: keyof Discrimination): Estimate => {
    const values = samples.map((sample) => sample[name]);
    return { value: whole[name], low: quantile(values, 0.025), high: quantile(values, 0.975) };
  };
  return { auroc: estimate('auroc'), ap: estimate('ap') };
}

/** NaN for no values. */
export function quantile(values: readonly number[], share: number): number {
  const sorted = Float64Array.from(values).sort();
  const position = share * (sorted.length - 1);
  const below = Math.floor(position);
  return sorted[below] + (position - below) * (sorted[Math.ceil(position)] - sorted[below]);
}

export function sigmoid(logit: number): number {
  return 1 / (1 + Math.exp(-logit));
}

export function softmax(logits: ArrayLike<number>): number[] {
  const greatest = Math.max(...Array.from(logits));
  const powers = Array.from(logits, (each) => Math.exp(each - greatest));
  const sum = powers.reduce((a, b) => a + b);
  return powers.map((power) => power / sum);
}

export function crossEntropy(logit: number, target: number): number {
  return Math.max(logit, 0) - logit * target + Math.log1p(Math.exp(-Math.abs(logit)));
}

export function logit(risk: number): number {
  const held = Math.min(Math.max(risk, 1e-9), 1 - 1e-9);
  return Math.log(held / (1 - held));
}

/** Fits by Newton's method. `prior` pulls towards a slope of 1 and an intercept of 0, so that few cases do no harm. */
export function calibration(cases: readonly Case[], prior = 1e-6): Calibration {
  const logits = cases.map(({ risk }) => logit(risk));
  let [slope, intercept] = [0, 0];
  for (let round = 0; round < 50; round++) {
    let [ss, si, ii] = [prior, 0, prior];
    let [dSlope, dIntercept] = [prior * (1 - slope), -prior * intercept];
    logits.forEach((x, at) => {
      const p = sigmoid(slope * x + intercept);
      const error = Number(cases[at].outcome) - p;
      const variance = p * (1 - p);
      dSlope += error * x;
      dIntercept += error;
      ss += variance * x * x;
      si += variance * x;
      ii += variance;
    });
    const determinant = ss * ii - si * si;
    slope += (ii * dSlope - si * dIntercept) / determinant;
    intercept += (ss * dIntercept - si * dSlope) / determinant;
    if (Math.abs(dSlope) + Math.abs(dIntercept) < 1e-8) break;
  }
  return { slope, intercept };
}
