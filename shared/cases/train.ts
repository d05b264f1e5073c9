import * as tf from '@tensorflow/tfjs';
import { z } from 'zod';
import { UserError } from '../errors';
import { type Parameters, withPrefix } from '../model/safetensors';
import type { Random } from '../random';
import type { Trainer } from '../tensorflow/fit';
import { termOf } from '../terminology/lookup';
import { type Inputs, type Labelled, readCase } from './case';
import type { Cohort } from './cohort';
import { logitsOf, type Outcome } from './model';
import { memberOf, type RiskNetwork } from './network';
import { type HeldOut, settleOutcome } from './outcomes';
import { BMI } from './record';
import { Wide } from './wide';

const share = z.number().min(0).max(0.95);

export const riskRecipeSchema = z.strictObject({
  /** Each fold is held out from a network of its own, to judge and calibrate. The model is the mean of those networks. */
  folds: z.int().min(2).max(20),
  /** The inverse strength of the linear model's penalty. Zero leaves it and the forests out, as the papers do. */
  wideFreedom: z.number().min(0),
  /** The size of each outcome's forest. */
  trees: z.int().min(0).max(1000),
  /** In training, the share of values that is hidden, and the share of cases that keep only what standard feeds give. */
  valueDropout: share,
  feedOnlyShare: share,
  /** The warning threshold has the best F-score in which recall counts this many times as much as precision. */
  recallWeight: z.number().positive(),
});

export type RiskRecipe = z.infer<typeof riskRecipeSchema>;

export interface Trained {
  tensors: Parameters;
  outcomes: Outcome[];
  /** Each row's predictions by the models that did not see it: as it is, and with only what standard feeds give. */
  heldOut: HeldOut[];
  feedOnly: HeldOut[];
}

/** Rows of one group share a fold, and each fold gets its share of the rarest outcome. */
export function foldsOf(
  { groups, labels }: Pick<Cohort, 'groups' | 'labels'>,
  folds: number,
  random: Random,
): number[] {
  const positives = labels[0].map((_, k) => labels.filter((row) => row[k] === 1).length);
  const rarest = positives.indexOf(Math.min(...positives));
  const hasOutcome = new Set(groups.filter((_, row) => labels[row][rarest] === 1));
  const dealt = random
    .shuffled([...new Set(groups)])
    .sort((a, b) => Number(hasOutcome.has(a)) - Number(hasOutcome.has(b)));
  if (dealt.length < folds) throw new UserError(`${folds} folds need as many groups, and the data has ${dealt.length}`);
  const foldOf = new Map(dealt.map((group, at) => [group, at % folds]));
  return groups.map((group) => foldOf.get(group) ?? 0);
}

/** Cross-validates a network with the wide model beside it, and calibrates their blend on what each fold held out. */
export function trainRisks(cohort: Cohort, network: RiskNetwork, recipe: RiskRecipe, trainer: Trainer): Trained {
  const { inputs, rows, labels, groups } = cohort;
  const { random } = trainer;
  const folds = foldsOf(cohort, recipe.folds, random);
  const cases: Labelled[] = rows.map((row, at) => ({ ...readCase(inputs, network, row), labels: labels[at] }));
  network.prepare(cases);

  const fromFeeds = feedOnly(inputs);
  function perturb(each: Labelled): Labelled {
    const { values } = random.uniform() < recipe.feedOnlyShare ? fromFeeds(each) : each;
    return { ...each, values: values.map((value) => (random.uniform() < recipe.valueDropout ? null : value)) };
  }
  const wide = new Wide(inputs);
  // Each case stands twice, so the penalty must be twice as strong.
  const fitWide = (some: Labelled[]): Parameters =>
    wide.fit(
      [...some, ...some.map(perturb)],
      Math.max(recipe.wideFreedom / 2, 1e-9),
      recipe.wideFreedom > 0 ? recipe.trees : 0,
      random,
    );

  const tensors = withPrefix('wide.', fitWide(cases));
  const [heldOut, heldOutFromFeeds]: HeldOut[][] = [[], []];
  for (let fold = 0; fold < recipe.folds; fold++) {
    const training = cases.filter((_, at) => folds[at] !== fold);
    const held = [...cases.keys()].filter((at) => folds[at] === fold);
    const member = memberOf(network.fit(training, perturb, inFold(trainer, `Fold ${fold + 1} of ${recipe.folds}`)));
    const foldWide = fitWide(training);
    for (const [results, view] of [
      [heldOut, held.map((at) => cases[at])],
      [heldOutFromFeeds, held.map((at) => fromFeeds(cases[at]))],
    ] as const) {
      logitsOf(network, member, view).forEach((deep, at) => {
        results[held[at]] = {
          group: groups[held[at]],
          labels: view[at].labels,
          deep,
          wide: wide.logits(view[at], foldWide),
        };
      });
    }
    tf.dispose(member.weights);
    Object.assign(tensors, withPrefix(`${fold}.`, member.parameters));
  }
  const outcomes = cohort.outcomes.map((name, k) => ({ name, ...settleOutcome(heldOut, k, recipe) }));
  return { tensors, outcomes, heldOut, feedOnly: heldOutFromFeeds };
}

/** Returns the function that hides the variables which are no concept, and so reach us only from a site that sends them. */
function feedOnly({ variables }: Inputs): (each: Labelled) => Labelled {
  const isStandard = variables.map(({ type }) => termOf(type) !== null || type === BMI);
  return (each) => ({ ...each, values: each.values.map((value, at) => (isStandard[at] ? value : null)) });
}

function inFold({ random, onBatch, onEpoch }: Trainer, fold: string): Trainer {
  return {
    random,
    onBatch: (title, done) => onBatch?.(`${fold}, ${title}`, done),
    onEpoch: (title, report) => onEpoch?.(`${fold}, ${title}`, report),
  };
}
