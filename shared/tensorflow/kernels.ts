// The WebAssembly backend is ten times slower at a product that is batched or transposed, as those of attention and of
// every gradient are. These kernels take the place of its own, and work in its memory.
import * as tf from '@tensorflow/tfjs';
import type { BackendWasm } from '@tensorflow/tfjs-backend-wasm';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../../schemas';

type Elementwise = (from: number, to: number, bytes: number) => void;

interface Exports {
  scratchFloats: () => number;
  multiply: (...addressesAndSizes: number[]) => void;
  exp: Elementwise;
  erf: Elementwise;
}

declare const WebAssembly: {
  instantiate: (bytes: Buffer, imports: object) => Promise<{ instance: { exports: Exports } }>;
};

const FLOAT_BYTES = 4;

export async function replaceKernels(backend: BackendWasm): Promise<void> {
  const { memory } = (backend.wasm as unknown as { asm: { memory: { buffer: ArrayBuffer } } }).asm;
  const code = readFileSync(join(PACKAGE_ROOT, 'dist', 'tensorflow.wasm'));
  const wasm = (await WebAssembly.instantiate(code, { env: { memory } })).instance.exports;
  const addressOf = ({ dataId }: tf.TensorInfo): number => backend.getMemoryOffset(dataId);
  const scratch = addressOf(backend.makeOutput([wasm.scratchFloats()], 'float32'));

  function replace(kernelName: string, kernelFunc: tf.KernelFunc): void {
    tf.unregisterKernel(kernelName, 'wasm');
    tf.registerKernel({ kernelName, backendName: 'wasm', kernelFunc });
  }

  // No tensor ever changes, so a copy can share its numbers. Every gradient makes many.
  const share: tf.KernelFunc = ({ inputs }) => {
    const { dataId, shape, dtype } = inputs.x as tf.TensorInfo;
    backend.incRef(dataId);
    return { dataId, shape, dtype };
  };
  const { kernelFunc: cast } = tf.getKernel(tf.Cast, 'wasm');
  replace(tf.Identity, share);
  replace(tf.Cast, (job) => (job.inputs.x?.dtype === job.attrs?.dtype ? share(job) : cast(job)));

  replace(tf.BatchMatMul, ({ inputs, attrs }) => {
    const { a, b } = inputs as Record<'a' | 'b', tf.TensorInfo>;
    const { transposeA, transposeB } = attrs as unknown as tf.BatchMatMulAttrs;
    const [rows, depth] = transposeA ? a.shape.slice(-2).reverse() : a.shape.slice(-2);
    const [inner, columns] = transposeB ? b.shape.slice(-2).reverse() : b.shape.slice(-2);
    const batch = a.shape.slice(0, -2);
    if (inner !== depth || !tf.util.arraysEqual(batch, b.shape.slice(0, -2))) {
      throw new Error(`cannot multiply [${a.shape.join()}] by [${b.shape.join()}]`);
    }
    const c = backend.makeOutput([...batch, rows, columns], 'float32');
    for (let index = 0, count = tf.util.sizeFromShape(batch); index < count; index++) {
      const at = (tensor: tf.TensorInfo, floats: number): number => addressOf(tensor) + index * floats * FLOAT_BYTES;
      const matrices = [at(a, rows * depth), at(b, depth * columns), at(c, rows * columns)];
      wasm.multiply(...matrices, rows, columns, depth, Number(transposeA), Number(transposeB), scratch);
    }
    return c;
  });

  for (const [name, apply] of [
    [tf.Exp, wasm.exp],
    [tf.Erf, wasm.erf],
  ] as const) {
    replace(name, ({ inputs }) => {
      const { x } = inputs as Record<'x', tf.TensorInfo>;
      const y = backend.makeOutput(x.shape, 'float32');
      const bytes = tf.util.sizeFromShape(x.shape) * FLOAT_BYTES;
      const [whole, rest] = [bytes - (bytes % 16), bytes % 16];
      apply(addressOf(x), addressOf(y), whole);
      // The last few numbers go through the scratch space, as a whole vector would write past the tensor's end.
      apply(addressOf(x) + whole, scratch, 16);
      new Uint8Array(memory.buffer).copyWithin(addressOf(y) + whole, scratch, scratch + rest);
      return y;
    });
  }
}
