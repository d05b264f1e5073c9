import * as tf from '@tensorflow/tfjs';
import { z } from 'zod';
import { UserError } from '../errors';
import { fitLinear, linearLogits } from '../model/linear';
import { type Parameters, withPrefix } from '../model/safetensors';
import { fit, type Trainer } from '../tensorflow/fit';
import { weightsOf } from '../tensorflow/layers';
import { byLength } from '../text/batches';
import { type Ids, isEncoderWeight } from '../text/encoder';
import { rarityOf } from '../text/ngrams';
import { tuningSchema } from '../text/tuning';
import { blended, BUCKETS, featuresOf, ngramsOf, type TriageManifest } from './model';
import type { Referred } from './names';
import type { TriageNetwork } from './network';

export const triageRecipeSchema = tuningSchema.extend({
  /** Of each direction of the BiGRU. */
  units: z.int().min(1).max(1024),
  /** The share of the texts that is held out, to judge and calibrate. */
  validation: z.number().min(0.02).max(0.5),
  /** The inverse strength of the linear model's penalty. Zero leaves that model out, as the paper does. */
  wideFreedom: z.number().min(0),
  /** The share of each target that is spread over all departments. */
  smoothing: z.number().min(0).max(0.5),
  sureFrom: z.number().min(0).max(1),
});

export type TriageRecipe = z.infer<typeof triageRecipeSchema>;

export const TRIAGE_RECIPE: TriageRecipe = {
  layers: 12,
  tunedLayers: 4,
  units: 128,
  epochs: 3,
  batch: 32,
  encoderRate: 1e-4,
  rate: 1e-3,
  dropout: 0.1,
  weightDecay: 0.01,
  validation: 0.1,
  wideFreedom: 20,
  smoothing: 0.05,
  sureFrom: 0.6,
};

const LEAST_TEXTS = 40;
const BLEND_STEPS = Array.from({ length: 31 }, (_, step) => step / 20);

interface Example {
  ids: Ids;
  ngrams: Set<number>;
  department: number;
}

/** Each held-out text's department, and the probabilities that the model and its two parts gave. */
export type HeldOut = Record<'whole' | 'deep' | 'wide', number[]> & { department: number };

export function trainTriage(
  names: readonly Referred[],
  network: TriageNetwork,
  recipe: TriageRecipe,
  trainer: Trainer,
): { manifest: TriageManifest; tensors: Parameters; heldOut: HeldOut[] } {
  const { encoder, head } = network;
  const { random } = trainer;
  const departments = [...new Set(names.map(({ department }) => department))].sort();
  const texts = random.shuffled([...new Set(names.map(({ text }) => text))]);
  if (departments.length < 2 || texts.length < LEAST_TEXTS) {
    throw new UserError(
      `training needs 2 departments and ${LEAST_TEXTS} different texts, and has ${departments.length} and ${texts.length}`,
    );
  }
  // A text that stands twice must not be on both sides.
  const held = new Set(texts.slice(0, Math.ceil(recipe.validation * texts.length)));
  const [validation, training] = [true, false].map((isHeld) =>
    names
      .filter(({ text }) => held.has(text) === isHeld)
      .map(({ text, department }): Example => ({
        ids: encoder.idsOf(text),
        ngrams: ngramsOf(text),
        department: departments.indexOf(department),
      })),
  );
  const targetsOf = (examples: Example[], smoothing: number): number[][] =>
    examples.map(({ department }) =>
      departments.map((_, at) => (at === department ? 1 - smoothing : 0) + smoothing / departments.length),
    );

  const deep = fit<Example>(
    {
      ...recipe,
      title: 'Triage',
      parameters: { ...encoder.tunable(), ...head.parameters(encoder.width, recipe.units, departments.length, random) },
      batches: () => byLength(training, ({ ids }) => ids.length, recipe.batch, random),
      rate: (name) => (isEncoderWeight(name) ? recipe.encoderRate : recipe.rate),
      loss(weights, batch, dropout) {
        const logits = network.forward(
          batch.map(({ ids }) => ids),
          weights,
          dropout,
          recipe.dropout,
        );
        return tf.losses.softmaxCrossEntropy(targetsOf(batch, recipe.smoothing), logits);
      },
    },
    trainer,
  );
  function fitWide(examples: Example[]): Parameters {
    const rarity = rarityOf(
      examples.map(({ ngrams }) => ngrams),
      BUCKETS,
    );
    const regression = {
      buckets: BUCKETS,
      targets: targetsOf(examples, 0),
      exclusive: true,
      freedom: Math.max(recipe.wideFreedom, 1e-9),
    };
    return {
      rarity,
      weights: fitLinear(
        examples.map(({ ngrams }) => featuresOf(ngrams, rarity)),
        regression,
      ),
    };
  }

  const deepLogits = tf.tidy(() =>
    network.logits(
      validation.map(({ ids }) => ids),
      weightsOf(deep),
    ),
  );
  const wide = fitWide(training);
  const wideLogits = validation.map(({ ngrams }) => linearLogits(featuresOf(ngrams, wide.rarity), wide.weights));
  const probabilities = (blend: TriageManifest['blend'], at: number): number[] =>
    blended(blend, deepLogits[at], wideLogits[at]);
  const [blend] = BLEND_STEPS.flatMap((forDeep) => BLEND_STEPS.map((forWide) => ({ deep: forDeep, wide: forWide })))
    .map((each) => ({
      each,
      loss: validation.reduce((sum, { department }, at) => sum - Math.log(probabilities(each, at)[department]), 0),
    }))
    .sort((a, b) => a.loss - b.loss)
    .map(({ each }) => each);

  return {
    manifest: { encoder: encoder.setting, blend, sureFrom: recipe.sureFrom, departments },
    tensors: { ...withPrefix('deep.', deep), ...withPrefix('wide.', fitWide([...training, ...validation])) },
    heldOut: validation.map(({ department }, at) => ({
      department,
      whole: probabilities(blend, at),
      deep: probabilities({ deep: 1, wide: 0 }, at),
      wide: probabilities({ deep: 0, wide: 1 }, at),
    })),
  };
}
