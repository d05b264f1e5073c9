import type { Floats } from '../../model/safetensors';
import { Random } from '../../random';
import { cosineSchedule } from '../../tensorflow/adamw';
import type { Table } from '../kernel';
import { dimensionsOf } from '../model';
import { Network } from '../network/network';
import { initialWeights, type WeightName } from '../network/weights';
import { type Input, Vocabulary } from '../vocabulary';
import { Batcher } from './batch';
import type { CorpusData, Example } from './corpus';
import { Learner } from './learner';
import { drawQueries } from './queries';
import type { Recipe } from './recipe';

export type Weights = Record<WeightName, Floats>;

/** One network to train. It is plain data, so that it can go to another thread. */
export interface Job {
  corpus: CorpusData;
  /** The kinds of event that the corpus's rows refer to. */
  kinds: Pick<Input, 'type' | 'category'>[];
  inputs: Input[];
  recipe: Recipe;
  seed: number;
  training: Example[];
  /** With none, every epoch is run. */
  validation: Example[];
  /** The weights to start from, in place of random ones. */
  start?: Weights;
}

export interface Fitted {
  weights: Weights;
  tables: Record<Table, Floats>;
  /** The epoch, from 1, that the weights come from. */
  epoch: number;
}

export interface EpochReport {
  epoch: number;
  trainingLoss: number;
  validationLoss: number | null;
  seconds: number;
}

export interface FitListener {
  /** `done` runs from 0 to 1. */
  onBatch(done: number): void;
  onEpoch(report: EpochReport): void;
}

/** Trains until the epochs are spent or the validation loss stops falling, and returns the best weights. */
export function fit(job: Job, listener: FitListener): Fitted {
  const { recipe, inputs, training, validation } = job;
  const dimensions = dimensionsOf({ form: recipe, inputs });
  const network = new Network(
    recipe,
    dimensions,
    job.start ?? initialWeights(dimensions, recipe, new Random(job.seed)),
  );
  const learner = new Learner(network, recipe);
  const batcher = new Batcher(job.corpus, job.kinds, new Vocabulary(inputs), dimensions);

  /** Runs `step` on each batch, and returns the mean of its losses. */
  function pass(
    examples: Example[],
    random: Random,
    step: (stays: Parameters<Batcher['build']>[0], done: number) => number,
  ): number {
    let total = 0;
    for (let at = 0; at < examples.length; at += recipe.batchStays) {
      const stays = examples
        .slice(at, at + recipe.batchStays)
        .map((example) => ({ example, queries: drawQueries(example, recipe, random) }));
      total += step(stays, at / examples.length) * stays.length;
    }
    return total / examples.length;
  }

  let best = { loss: Infinity, fitted: { weights: network.values(), tables: network.tables(), epoch: 0 } };
  for (let epoch = 1; epoch <= recipe.epochs && epoch <= best.fitted.epoch + recipe.patience; epoch++) {
    const started = performance.now();
    const random = new Random(job.seed * 1000 + epoch);
    const trainingLoss = pass(random.shuffled(training), random, (stays, share) => {
      const done = (epoch - 1 + share) / recipe.epochs;
      listener.onBatch(done);
      return learner.learn(
        batcher.build(stays, { ...recipe, random }),
        recipe.learningRate * cosineSchedule(done),
        random,
      );
    });
    const validationLoss =
      validation.length === 0 ? null : pass(validation, new Random(0), (stays) => learner.assess(batcher.build(stays)));
    if (validationLoss === null || validationLoss < best.loss) {
      best = {
        loss: validationLoss ?? Infinity,
        fitted: { weights: network.values(), tables: network.tables(), epoch },
      };
    }
    listener.onEpoch({ epoch, trainingLoss, validationLoss, seconds: (performance.now() - started) / 1000 });
  }
  learner.dispose();
  return best.fitted;
}
