import * as tf from '@tensorflow/tfjs';
import type { Case } from '../../shared/evaluation/metrics';
import { dimensionsOf } from '../../shared/helstm/model';
import { Network } from '../../shared/helstm/network/network';
import { FIRST_FORECAST, type Weights } from '../../shared/helstm/network/weights';
import type { Batch } from '../../shared/helstm/training/batch';
import { fit } from '../../shared/helstm/training/fit';
import { Learner } from '../../shared/helstm/training/learner';
import { riskLoss } from '../../shared/helstm/training/loss';
import type { Recipe } from '../../shared/helstm/training/recipe';
import { Random } from '../../shared/random';
import { AdamW } from '../../shared/tensorflow/adamw';
import { valuesOf } from '../../shared/tensorflow/ops';
import { plainForm } from './cells';
import { type EncoderMaker, normalWeight } from './encoder';
import { casesOf, crossEntropy, type Figures, figuresOf, type Task, TASKS } from './figures';
import { lastEvents } from './sequences';
import { batchesOf, type Study } from './study';

const LEARNING_RATE = 0.001;
const ADAM = { pace: 1, decay: 0, shrinkage: 0 };

/** Each task's figures on the test part, at the epoch with the least validation loss and after the first. */
export type Result = Record<Task, { epoch: number; best: Figures; first?: Figures }>;

/** Trains as the paper does, on the last `history` events before each query. Each task stops early for itself. */
export function trainEncoder(study: Study, makeEncoder: EncoderMaker, history: number): Result {
  const { neurons, embedding, epochs, patience, seed } = study.size;
  const widths = { inputs: study.material.inputs.length, embedding, neurons };
  const [training, validation, test] = (['training', 'validation', 'test'] as const).map((part) =>
    batchesOf(study, part, plainForm(widths)),
  );
  const random = new Random(seed);
  const { encode, width, weights: encoderWeights } = makeEncoder(widths, random);
  const wp = normalWeight([width, FIRST_FORECAST], width ** -0.5, random);
  const bp = tf.tidy(() => tf.variable(tf.fill([FIRST_FORECAST], -2)));
  const weights = [...encoderWeights, wp, bp];
  const optimiser = new AdamW(Object.fromEntries(weights.entries()), () => ADAM);

  function logitsOf({ sequences }: Batch, isTraining: boolean): tf.Tensor {
    const recent = sequences.flatMap((sequence) => lastEvents(sequence, history));
    return tf.add(tf.matMul(encode(recent, isTraining), wp), bp);
  }
  const predict = (batch: Batch): Float32Array => valuesOf(() => logitsOf(batch, false));

  const snapshots: tf.Tensor[][] = [];
  const best = { mortality: { epoch: 1, loss: Infinity }, potassium: { epoch: 1, loss: Infinity } };
  for (let epoch = 1; epoch <= epochs && TASKS.some((task) => epoch <= best[task].epoch + patience); epoch++) {
    for (const batch of random.shuffled(training)) {
      optimiser.minimise(
        () => riskLoss(logitsOf(batch, true), batch, { potassiumWeight: 1 }).asScalar(),
        LEARNING_RATE,
      );
    }
    snapshots.push(weights.map((weight) => tf.clone(weight)));
    const cases = casesOf(validation, predict);
    for (const task of TASKS) {
      const loss = crossEntropy(cases[task]);
      if (loss < best[task].loss) best[task] = { epoch, loss };
    }
  }

  const tested: Record<Task, Case[]>[] = [];
  for (const epoch of new Set([1, best.mortality.epoch, best.potassium.epoch])) {
    weights.forEach((weight, index) => weight.assign(snapshots[epoch - 1][index]));
    tested[epoch] = casesOf(test, predict);
  }
  optimiser.dispose();
  tf.dispose([weights, snapshots]);
  return resultOf((task) => {
    const { epoch } = best[task];
    return { epoch, best: figuresOf(tested[epoch][task]), first: figuresOf(tested[1][task]) };
  });
}

/** Trains as `vitalgate train helstm` does, and asks the same questions. */
export function trainRecipe(study: Study, recipe: Recipe): Result {
  const { material, parts, size } = study;
  const { tensors, epoch } = fit(
    {
      ...material,
      recipe,
      seed: size.seed,
      training: parts.training,
      validation: parts.validation,
      lastEpoch: recipe.epochs,
    },
    { onBatch: () => undefined, onEpoch: () => undefined },
  );
  const dimensions = dimensionsOf({ form: recipe, inputs: material.inputs });
  const learner = new Learner(new Network(recipe, dimensions, tensors as Weights), recipe);
  const cases = casesOf(batchesOf(study, 'test', dimensions), (batch) => learner.predict(batch));
  learner.dispose();
  return resultOf((task) => ({ epoch, best: figuresOf(cases[task]) }));
}

function resultOf(of: (task: Task) => Result[Task]): Result {
  return { mortality: of('mortality'), potassium: of('potassium') };
}
