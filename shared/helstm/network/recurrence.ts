import type * as tf from '@tensorflow/tfjs';

/** One stay's events, and the points at which its state is read. */
export interface Sequence {
  /** [events, EVENT_FLOATS] */
  events: Float32Array;
  /** For each query, how many events precede it. They never fall. */
  cuts: number[];
}

/** From the filter e [inputs, neurons] and the sequences to h at each of their queries, [queries, neurons]. */
export type Recurrence = (filter: tf.Tensor, sequences: Sequence[]) => tf.Tensor;
