import { z } from 'zod';

const width = z.int().min(0).max(1024).multipleOf(16);

/** The shape of an HE-LSTM. Each addition to the paper's cell can be switched off. */
export const formSchema = z.strictObject({
  neurons: width.min(16),
  embedding: z.int().min(1).max(512),
  /** Points of the piecewise-linear value embedding. Two make it linear, as in the paper. */
  knots: z.int().min(2).max(64),
  /** `sparse` can reach exactly zero, `sigmoid` is the paper's, and `none` leaves it out. */
  filter: z.enum(['sparse', 'sigmoid', 'none']),
  /** Whether the phase gate's open share r is `learned` or `fixed`, or the gate is left out. */
  phase: z.enum(['learned', 'fixed', 'none']),
  /** How many of the most frequent inputs have running summaries in the readout. */
  summarised: z.int().min(0).max(1024),
  /** The readout's hidden units that read h, and those that read the summaries. */
  stateUnits: width.min(16),
  summaryUnits: width,
  /** Without it the readout is linear, as in the paper. */
  rectified: z.boolean(),
  /** Events of a summarised input that come closer than this share the weight of one. */
  paceHours: z.number().min(0),
});

export type Form = z.infer<typeof formSchema>;
