import { z } from 'zod';

const sizeSchema = z.strictObject({
  /** How many of the stays of sets A and B are split 7:1:2. */
  stays: z.int().min(10).default(8000),
  neurons: z.int().min(16).multipleOf(16).default(32),
  embedding: z.int().min(1).default(32),
  batchStays: z.int().min(1).default(16),
  epochs: z.int().min(1).default(4),
  /** Training stops after this many epochs that lower neither task's validation loss. */
  patience: z.int().min(1).default(2),
  /** For the first weights and the order of batches. The split does not depend on it. */
  seed: z.int().default(1),
});

/** How large the experiments are. */
export type Size = z.infer<typeof sizeSchema>;

/** The default size, with the changes in the JSON object `changes`. */
export function readSize(changes = '{}'): Size {
  return sizeSchema.parse(JSON.parse(changes));
}
