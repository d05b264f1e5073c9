import { z } from 'zod';
import { riskRecipeSchema } from '../cases/train';
import { tuningSchema } from '../text/tuning';

export const screeningRecipeSchema = riskRecipeSchema.extend({
  ...tuningSchema.shape,
  /** The autoencoder's z is at least this wide, and at least twice its input. Zero fuses the input itself. */
  codeWidth: z.int().min(0).max(4096),
  /** The λ of its L1 penalty. */
  sparsity: z.number().min(0),
  /** Units of the first of the three dense layers. The second has half as many. */
  hidden: z.int().min(2).max(4096),
  /** The epochs of each stage: the autoencoder, the encoder, and then everything. `epochs` settles the dense layers first. */
  autoencoderEpochs: z.int().min(0),
  encoderEpochs: z.int().min(0),
  jointEpochs: z.int().min(0),
  jointRate: z.number().positive(),
  undersample: z.boolean(),
});

export type ScreeningRecipe = z.infer<typeof screeningRecipeSchema>;

export const SCREENING_RECIPE: ScreeningRecipe = {
  folds: 5,
  wideFreedom: 4,
  trees: 0,
  valueDropout: 0.05,
  feedOnlyShare: 0.05,
  recallWeight: 2,
  layers: 12,
  tunedLayers: 2,
  codeWidth: 256,
  sparsity: 1e-5,
  hidden: 64,
  autoencoderEpochs: 15,
  encoderEpochs: 2,
  epochs: 16,
  jointEpochs: 1,
  batch: 32,
  encoderRate: 1e-4,
  rate: 1e-3,
  jointRate: 1e-5,
  dropout: 0.3,
  weightDecay: 0.1,
  undersample: true,
};
