import * as tf from '@tensorflow/tfjs';
import type { Floats } from '../model/safetensors';

export function floatsOf(tensor: tf.Tensor): Floats {
  return { shape: tensor.shape, values: tensor.dataSync<'float32'>() };
}

/** Computes a tensor's numbers, and frees every tensor on the way. Were they returned from `tidy`, it would walk each. */
export function valuesOf(compute: () => tf.Tensor): Float32Array {
  const tensor = tf.tidy(compute);
  const values = tensor.dataSync<'float32'>();
  tensor.dispose();
  return values;
}

interface Differentiable {
  value: tf.Tensor;
  /** Tensors that `gradients` needs. All others are gone by the time that it runs. */
  keep?: tf.Tensor[];
  /** From the gradient by `value` to those by the inputs. */
  gradients: (dy: tf.Tensor, kept: tf.Tensor[]) => tf.Tensor[];
}

/** `tf.customGrad`, for any number of inputs. */
export function withGradient(inputs: tf.Tensor[], compute: () => Differentiable): tf.Tensor {
  return tf.customGrad((...given) => {
    const { value, keep = [], gradients } = compute();
    (given.at(-1) as tf.GradSaveFunc)(keep);
    return { value, gradFunc: gradients };
  })(...inputs);
}

/** The rows of a matrix at `indices`. The WebAssembly backend lacks what `gather`'s own gradient needs. */
export function rows(table: tf.Tensor, indices: Int32Array): tf.Tensor {
  return withGradient([table], () => ({
    value: tf.gather(table, tf.tensor1d(indices, 'int32')),
    gradients: (dy) => [tf.scatterND(tf.tensor2d(indices, [indices.length, 1], 'int32'), dy, table.shape)],
  }));
}
