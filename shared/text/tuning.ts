import { z } from 'zod';

/** The settings that every model on a text encoder has. */
export const tuningSchema = z.strictObject({
  /** At most this many of the encoder's layers are used, from the lowest up. */
  layers: z.int().min(1),
  /** The top so many of those are fine-tuned. The others, and the embeddings, are frozen. */
  tunedLayers: z.int().min(0),
  epochs: z.int().min(1),
  batch: z.int().min(1),
  /** The highest learning rates: of the encoder's layers, and of those above them. */
  encoderRate: z.number().positive(),
  rate: z.number().positive(),
  dropout: z.number().min(0).max(0.95),
  weightDecay: z.number().min(0),
});
