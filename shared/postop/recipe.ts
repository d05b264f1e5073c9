import { z } from 'zod';
import { riskRecipeSchema } from '../cases/train';
import { tuningSchema } from '../text/tuning';

export const postopRecipeSchema = riskRecipeSchema.extend({
  ...tuningSchema.omit({ tunedLayers: true, encoderRate: true }).shape,
  /** The paper's d. */
  width: z.int().min(1).max(512),
  /** At most this many bins for each number. */
  bins: z.int().min(2).max(64),
  /** Whether each whole text is a token, and how many of the diagnosis's entities are. */
  coarse: z.boolean(),
  entities: z.int().min(0).max(32),
  /** Units of the feed-forward layer. */
  hidden: z.int().min(1).max(1024),
  /** How many times faster the shared vocabulary learns. */
  vocabularyPace: z.number().positive(),
  textDropout: z.number().min(0).max(0.95),
});

export type PostopRecipe = z.infer<typeof postopRecipeSchema>;

export const POSTOP_RECIPE: PostopRecipe = {
  folds: 5,
  wideFreedom: 2.5,
  trees: 100,
  valueDropout: 0.05,
  feedOnlyShare: 0.1,
  recallWeight: 1,
  layers: 12,
  width: 32,
  bins: 4,
  coarse: true,
  entities: 3,
  hidden: 32,
  epochs: 8,
  batch: 64,
  rate: 0.002,
  vocabularyPace: 1,
  dropout: 0.5,
  textDropout: 0.2,
  weightDecay: 0.1,
};
