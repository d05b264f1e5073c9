import * as tf from '@tensorflow/tfjs';
import type { Sequence } from '../../shared/helstm/network/recurrence';
import type { Random } from '../../shared/random';

/** What the models differ in: how a history becomes a vector. The same logistic regression reads them all. */
export interface Encoder {
  weights: tf.Variable[];
  width: number;
  /** [queries, width] */
  encode: (sequences: Sequence[], training: boolean) => tf.Tensor;
}

export interface Widths {
  inputs: number;
  embedding: number;
  neurons: number;
}

export type EncoderMaker = (widths: Widths, random: Random) => Encoder;

export function normalWeight(shape: number[], deviation: number, random: Random): tf.Variable {
  const values = Float32Array.from({ length: tf.util.sizeFromShape(shape) }, () => deviation * random.normal());
  return tf.tidy(() => tf.variable(tf.tensor(values, shape)));
}
