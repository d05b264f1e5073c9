import type { Labelled } from '../cases/case';
import type { Random } from '../random';

/** The rate falls by a fifth each epoch from the tenth. */
export function paperSchedule(epochs: number): number {
  return 0.8 ** Math.max(Math.floor(epochs) - 8, 0);
}

export interface Sampling {
  /** One epoch's cases, in random order. */
  draw: () => Labelled[];
  /** Added to a logit that was learned on such draws, it gives the risk at the real prevalence. */
  correction: number;
}

/** Each epoch has all of the rarer class and as many of the other, drawn anew. A case with any outcome is positive. */
export function undersampling(cases: readonly Labelled[], isOn: boolean, random: Random): Sampling {
  const classes = [true, false].map((wanted) => cases.filter(({ labels }) => labels.includes(1) === wanted));
  const [positives, negatives] = classes.map(({ length }) => length);
  const most = isOn && positives * negatives > 0 ? Math.min(positives, negatives) : Infinity;
  return {
    draw: () => random.shuffled(classes.flatMap((some) => random.shuffled(some).slice(0, most))),
    correction: most === Infinity ? 0 : Math.log(positives / negatives),
  };
}
