import * as tf from '@tensorflow/tfjs';
import { z } from 'zod';
import type { Parameters } from '../model/safetensors';
import { fit, type Trainer } from '../tensorflow/fit';
import { filled, newDense } from '../tensorflow/layers';
import { withGradient } from '../tensorflow/ops';
import { LSTM, newBidirectional } from '../tensorflow/recurrent';
import { byLength } from '../text/batches';
import { type Encoder, isEncoderWeight } from '../text/encoder';
import { tuningSchema } from '../text/tuning';
import { entityFigures, type Sentence } from './bio';
import { pathLoss } from './crf';
import { type Passage, Tagger } from './tagger';

export const taggerRecipeSchema = tuningSchema.extend({ units: z.int().min(1).max(1024) });
export type TaggerRecipe = z.infer<typeof taggerRecipeSchema>;

export const TAGGER_RECIPE: TaggerRecipe = {
  layers: 12,
  tunedLayers: 6,
  units: 128,
  epochs: 4,
  batch: 24,
  encoderRate: 1.8e-4,
  rate: 2e-3,
  dropout: 0.2,
  weightDecay: 0.01,
};

type Example = Passage & { gold: number[] };

/** Keeps the epoch with the best entity F1 on `validation`. */
export function fitTagger(
  encoder: Encoder,
  tags: string[],
  { training, validation }: Record<'training' | 'validation', Sentence[]>,
  recipe: TaggerRecipe,
  trainer: Trainer,
): Parameters {
  const { random } = trainer;
  const tagger = new Tagger(encoder, tags);
  const examples = training.flatMap((sentence) => {
    const gold = sentence.tags.map((tag) => tags.indexOf(tag));
    return tagger.passagesOf(sentence.words).map((passage) => {
      const own = gold.splice(0, passage.starts.length);
      // A passage may begin inside an entity.
      own[0] = tags.indexOf(tags[own[0]].replace(/^I/, 'B'));
      return { ...passage, gold: own };
    });
  });
  return fit<Example>(
    {
      ...recipe,
      title: 'Tagger',
      parameters: {
        ...encoder.tunable(),
        ...newBidirectional(LSTM, 'lstm', encoder.width, recipe.units, random),
        ...newDense('emissions', 2 * recipe.units, tags.length, random),
        transitions: filled([tags.length + 1, tags.length + 1], () => 0),
      },
      batches: () => byLength(examples, ({ ids }) => ids.length, recipe.batch, random),
      rate: (name) => (isEncoderWeight(name) ? recipe.encoderRate : recipe.rate),
      loss: (weights, batch, dropout) =>
        crfLoss(tagger.emissions(batch, weights, dropout, recipe.dropout), tagger.transitions(weights), batch),
      judge: (weights) =>
        entityFigures(
          validation.map((each) => each.tags),
          tagger.tag(
            validation.map(({ words }) => words),
            weights,
          ),
        ).f1,
    },
    trainer,
  );
}

/** The mean over passages of −log P(gold). */
function crfLoss(emissions: tf.Tensor, transitions: tf.Tensor, batch: Example[]): tf.Tensor {
  return withGradient([emissions, transitions], () => {
    const [scores, moves] = [emissions.dataSync(), transitions.dataSync()];
    const [dScores, dMoves] = [new Float32Array(scores.length), new Float32Array(moves.length)];
    const floats = scores.length / batch.length;
    const losses = batch.map(({ gold }, row) =>
      pathLoss(scores.subarray(row * floats), moves, gold, dScores.subarray(row * floats), dMoves),
    );
    return {
      value: tf.mean(losses),
      gradients: (dy) =>
        [tf.tensor(dScores, emissions.shape), tf.tensor(dMoves, transitions.shape)].map((sum) =>
          tf.mul(sum, tf.div(dy, batch.length)),
        ),
    };
  });
}
