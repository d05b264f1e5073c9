import type { Floats } from '../../model/safetensors';
import { Random } from '../../random';
import { cosineSchedule } from '../../tensorflow/adamw';
import { dimensionsOf } from '../model';
import { Network } from '../network/network';
import { grownWeights, initialWeights } from '../network/weights';
import { type Input, Vocabulary } from '../vocabulary';
import { type Batch, Batcher } from './batch';
import { readCheckpoint, writeCheckpoint } from './checkpoint';
import type { Example } from './corpus';
import { Learner } from './learner';
import { drawQueries } from './queries';
import type { Recipe } from './recipe';

/** What all the networks of one run share. It is plain data, so that it can go to another thread. */
export interface Material {
  /** The open corpus file, and the kinds of event that its rows refer to. */
  corpusFile: number;
  kinds: Pick<Input, 'type' | 'category'>[];
  inputs: Input[];
  recipe: Recipe;
  /** A trained model's weights to start from. Its inputs are the first of `inputs`. */
  base?: Record<string, Floats>;
}

/** One network to train. */
export interface Job extends Material {
  seed: number;
  training: Example[];
  /** With none, training runs to `lastEpoch`. */
  validation: Example[];
  lastEpoch: number;
  /** Written after each epoch, and resumed from if it is there. */
  checkpointFile?: string;
}

export interface Fitted {
  /** What a model folder's weights file holds. */
  tensors: Record<string, Floats>;
  /** The epoch, from 1, that they come from. */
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

/** While the learning rate is high, the validation loss wanders by up to this factor and then falls again. */
const LOSS_NOISE = 1.02;
/** Chance patterns weaken with the root of the number of stays, so past this many the L1 pull is eased as much. */
const SHRINKAGE_STAYS = 4000;

/** Trains until the epochs are spent or the validation loss has clearly risen, and returns the best weights. */
export function fit(job: Job, listener: FitListener): Fitted {
  const { recipe, inputs, training, validation, checkpointFile } = job;
  const dimensions = dimensionsOf({ form: recipe, inputs });
  const fresh = initialWeights(dimensions, recipe, new Random(job.seed));
  const network = new Network(recipe, dimensions, job.base ? grownWeights(job.base, fresh) : fresh);
  const labelled = training.filter(({ died }) => died !== null).length;
  const learner = new Learner(network, {
    ...recipe,
    summaryShrinkage: recipe.summaryShrinkage / Math.sqrt(Math.max(labelled / SHRINKAGE_STAYS, 1)),
  });
  const batcher = new Batcher(job.corpusFile, job.kinds, new Vocabulary(inputs), dimensions);

  /** Runs `step` on each batch, and returns the mean of its losses. */
  function pass(
    examples: Example[],
    random: Random,
    perturbed: boolean,
    step: (batch: Batch, share: number) => number,
  ): number {
    let total = 0;
    for (let at = 0; at < examples.length; at += recipe.batchStays) {
      const stays = examples
        .slice(at, at + recipe.batchStays)
        .map((example) => ({ example, queries: drawQueries(example, recipe, random) }));
      total +=
        stays.length * step(batcher.build(stays, perturbed ? { ...recipe, random } : undefined), at / examples.length);
    }
    return total / examples.length;
  }

  const resumed = checkpointFile === undefined ? undefined : readCheckpoint(checkpointFile);
  if (resumed) learner.restore(resumed.learner);
  let best = resumed?.best ?? { epoch: 0, loss: Infinity, tensors: network.tensors() };
  for (let epoch = (resumed?.epoch ?? 0) + 1; epoch <= job.lastEpoch; epoch++) {
    const started = performance.now();
    // Each epoch has its own stream of numbers, so that a resumed run ends where an unbroken one would.
    const random = new Random(job.seed * 1000 + epoch);
    const trainingLoss = pass(draw(training, recipe, random), random, true, (batch, share) => {
      listener.onBatch((epoch - 1 + share) / job.lastEpoch);
      return learner.learn(batch, recipe.learningRate * cosineSchedule((epoch - 1 + share) / recipe.epochs));
    });
    const validationLoss =
      validation.length === 0
        ? null
        : Math.fround(
            pass(draw(validation, recipe, new Random(0)), new Random(0), false, (batch) => learner.assess(batch)),
          );
    if (validationLoss === null ? Number.isFinite(trainingLoss) : validationLoss < best.loss) {
      best = { epoch, loss: validationLoss ?? Infinity, tensors: network.tensors() };
    }
    const isOverfitting = epoch >= best.epoch + recipe.patience && !(Number(validationLoss) < LOSS_NOISE * best.loss);
    const reached = isOverfitting ? job.lastEpoch : epoch;
    if (checkpointFile !== undefined)
      writeCheckpoint(checkpointFile, { epoch: reached, learner: learner.save(), best });
    listener.onEpoch({ epoch, trainingLoss, validationLoss, seconds: (performance.now() - started) / 1000 });
    if (isOverfitting) break;
  }
  learner.dispose();
  return best;
}

/** An epoch's stays, in random order. Of those with no outcome, the ones with more potassium results are likelier. */
function draw(examples: Example[], { unlabelledRatio }: Recipe, random: Random): Example[] {
  const labelled = examples.filter(({ died }) => died !== null);
  const others = examples
    .filter(({ died }) => died === null)
    .map((example) => ({ example, ticket: random.uniform() ** (1 / (example.potassium.length + 0.1)) }))
    .sort((a, b) => b.ticket - a.ticket)
    .slice(0, labelled.length > 0 ? unlabelledRatio * labelled.length : Infinity);
  return random.shuffled([...labelled, ...others.map(({ example }) => example)]);
}
