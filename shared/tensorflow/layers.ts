// The layers of the text models. A layer's weights are found by name, as in a Hugging Face checkpoint.
import * as tf from '@tensorflow/tfjs';
import type { Floats, Parameters } from '../model/safetensors';
import type { Random } from '../random';

export type Weights = Record<string, tf.Tensor>;

/** Zeroes a share of the numbers and scales the others up, or does nothing outside training. */
export type Dropout = (x: tf.Tensor, share: number) => tf.Tensor;

export const NO_DROPOUT: Dropout = (x) => x;

export function dropoutWith(random: Random): Dropout {
  return (x, share) => {
    const dropped = Math.round(share * 256);
    if (dropped === 0) return x;
    const scales = new Float32Array(256).fill(256 / (256 - dropped), dropped);
    const mask = new Float32Array(x.size);
    for (let at = 0, bits = 0; at < mask.length; at++, bits >>>= 8) {
      if (at % 4 === 0) bits = random.bits();
      mask[at] = scales[bits & 255];
    }
    return tf.mul(x, tf.tensor(mask, x.shape));
  };
}

export function weightsOf(parameters: Parameters): Weights {
  return Object.fromEntries(
    Object.entries(parameters).map(([name, { shape, values }]) => [name, tf.tensor(values, shape)]),
  );
}

export function filled(shape: number[], value: (index: number) => number): Floats {
  return { shape, values: new Float32Array(tf.util.sizeFromShape(shape)).map((_, index) => value(index)) };
}

export function newDense(name: string, inputs: number, outputs: number, random: Random, gain = 1): Parameters {
  return {
    [`${name}.weight`]: filled([outputs, inputs], () => (gain * random.normal()) / Math.sqrt(inputs)),
    [`${name}.bias`]: filled([outputs], () => 0),
  };
}

/** x·Wᵀ + b, over the last axis. */
export function dense(x: tf.Tensor, weights: Weights, name: string): tf.Tensor {
  const [outputs, inputs] = weights[`${name}.weight`].shape;
  const y = tf.matMul(tf.reshape(x, [-1, inputs]), weights[`${name}.weight`], false, true);
  return tf.reshape(tf.add(y, weights[`${name}.bias`]), [...x.shape.slice(0, -1), outputs]);
}

export function newLayerNorm(name: string, width: number): Parameters {
  return { [`${name}.weight`]: filled([width], () => 1), [`${name}.bias`]: filled([width], () => 0) };
}

export function layerNorm(x: tf.Tensor, weights: Weights, name: string, epsilon = 1e-5): tf.Tensor {
  const meanOf = (values: tf.Tensor): tf.Tensor => tf.mul(tf.sum(values, -1, true), 1 / x.shape[x.rank - 1]);
  const centred = tf.sub(x, meanOf(x));
  const scaled = tf.mul(centred, tf.rsqrt(tf.add(meanOf(tf.square(centred)), epsilon)));
  return tf.add(tf.mul(scaled, weights[`${name}.weight`]), weights[`${name}.bias`]);
}

/** softmax(Q·Kᵀ/√d + bias), over the last two axes. */
export function attention(queries: tf.Tensor, keys: tf.Tensor, bias?: tf.Tensor): tf.Tensor {
  const scores = tf.mul(tf.matMul(queries, keys, false, true), keys.shape[keys.rank - 1] ** -0.5);
  return tf.softmax(bias ? tf.add(scores, bias) : scores);
}

/** Sequences of several lengths in one tensor. */
export interface Padded {
  /** [sequences, longest, width] */
  states: tf.Tensor;
  lengths: number[];
}

/** [sequences, longest], with `inside(length)` at each position of a sequence and `outside` past its end. */
export function maskOf({ states, lengths }: Padded, inside: (length: number) => number, outside = 0): tf.Tensor {
  const [count, longest] = states.shape;
  const mask = new Float32Array(count * longest).fill(outside);
  lengths.forEach((length, row) => mask.fill(inside(length), row * longest, row * longest + length));
  return tf.tensor(mask, [count, longest]);
}

/** [sequences, width] */
export function meanPool(padded: Padded): tf.Tensor {
  const shares = tf.expandDims(
    maskOf(padded, (length) => 1 / length),
    1,
  );
  return tf.squeeze(tf.matMul(shares, padded.states), [1]);
}
