import { z } from 'zod';
import { formSchema } from '../form';

const share = z.number().min(0).max(0.95);

export const recipeSchema = formSchema.extend({
  epochs: z.int().min(1),
  /** Training stops once the validation loss is clearly above its best of this many epochs ago or more. */
  patience: z.int().min(1),
  batchStays: z.int().min(1),
  learningRate: z.number().positive(),
  weightDecay: z.number().min(0),
  /** How many times faster the readout learns than the cell. */
  readoutPace: z.number().positive(),
  /** The L1 pull on the summaries' weights, which lets each unit ignore most of them. */
  summaryShrinkage: z.number().min(0),
  /** The periods start at exp(U(least, greatest)) hours. */
  logPeriods: z.tuple([z.number(), z.number()]),
  /** The phase gate's r, or where it starts. */
  openShare: z.number().gt(0).lt(1),
  /** The phase gate's α in training. Above zero, closed phases are computed too. */
  leak: z.number().min(0),
  /** The weight in the loss of the filter's mean over events. */
  filterPenalty: z.number().min(0),
  /** The weights in the loss of each potassium outcome, and of forecasting the next values. */
  potassiumWeight: z.number().min(0),
  forecastWeight: z.number().min(0),
  /** Potassium targets are softened over about this many mmol/L around each limit, as a result is no more exact. */
  potassiumBlur: z.number().min(0),
  /** The share of the mortality points that also train on the next potassium sample, however far off it is. */
  earlyPotassiumShare: z.number().min(0).max(1),
  /** After a week, the share of a potassium risk that rests on the last result alone, as other signs drift by then. */
  lateShare: z.number().min(0).max(1),
  /** The shares dropped at random: of events, of a stay's types, and of the summaries' features. */
  eventDropout: share,
  typeDropout: share,
  featureDropout: share,
  /** Stays with no outcome teach potassium and forecasts. An epoch draws at most this many for each stay with one. */
  unlabelledRatio: z.number().min(0),
  /** At how many points of a stay mortality is trained. */
  mortalityPoints: z.int().min(1),
  /** `hospital` is death in hospital, from any point. `paper` is the outcome 24 hours after the last event used. */
  label: z.enum(['hospital', 'paper']),
  /** A type or category is an input if this many stays have it. The most frequent are kept, up to `mostInputs`. */
  leastStays: z.int().min(1),
  mostInputs: z.int().min(1),
  /** Patients are split into this many folds. Each is held out from a network of its own, to judge and calibrate the recipe. */
  folds: z.int().min(2).max(20),
  /** `fused` is the SIMD kernel. `plain` is TensorFlow.js throughout, which can run on a GPU. */
  recurrence: z.enum(['fused', 'plain']),
});

/** Every setting of training. */
export type Recipe = z.infer<typeof recipeSchema>;

export const DEFAULT_RECIPE: Recipe = {
  neurons: 64,
  embedding: 32,
  knots: 12,
  filter: 'sparse',
  phase: 'learned',
  summarised: 96,
  stateUnits: 32,
  summaryUnits: 96,
  rectified: true,
  paceHours: 0.5,
  epochs: 10,
  patience: 3,
  batchStays: 32,
  learningRate: 0.003,
  weightDecay: 0.3,
  logPeriods: [1, 4],
  openShare: 0.6,
  leak: 0,
  filterPenalty: 0.25,
  potassiumWeight: 1.5,
  forecastWeight: 1,
  eventDropout: 0.05,
  typeDropout: 0.08,
  featureDropout: 0.5,
  readoutPace: 3,
  summaryShrinkage: 0.055,
  earlyPotassiumShare: 0.15,
  potassiumBlur: 0.1,
  lateShare: 0.75,
  unlabelledRatio: 0.4,
  mortalityPoints: 8,
  label: 'hospital',
  leastStays: 5,
  mostInputs: 4096,
  folds: 4,
  recurrence: 'fused',
};

/** What changes when training starts from a trained model, which should not forget what it knows. */
export const FINE_TUNING: Partial<Recipe> = { learningRate: 0.0005, summaryShrinkage: 0.02 };
