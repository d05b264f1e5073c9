import * as tf from '@tensorflow/tfjs';
import { BackendWasm, setThreadsCount } from '@tensorflow/tfjs-backend-wasm';
import assert from 'node:assert';
import { createRequire } from 'node:module';
import util from 'node:util';
import { replaceKernels } from './kernels';

let chosen: Promise<string> | undefined;

/** Starts tfjs-node-gpu where it loads, and else the WebAssembly backend. Returns which, in words. */
export function startBackend(): Promise<string> {
  return (chosen ??= choose());
}

async function choose(): Promise<string> {
  // This also silences the advice to install tfjs-node, and skips checks that cost time at every operation.
  tf.enableProdMode();
  try {
    // The binding calls two functions that Node 23 removed.
    Object.assign(util, { isArray: Array.isArray, isNullOrUndefined: (value: unknown) => value == null });
    createRequire(__filename)('@tensorflow/tfjs-node-gpu');
    await tf.setBackend('tensorflow');
    const { isUsingGpuDevice } = tf.backend() as { isUsingGpuDevice?: boolean };
    return `tfjs-node-gpu, on the ${isUsingGpuDevice ? 'GPU' : 'CPU'}`;
  } catch {
    setThreadsCount(1);
    await tf.setBackend('wasm');
    const backend = tf.backend();
    assert(backend instanceof BackendWasm);
    await replaceKernels(backend);
    return 'WebAssembly, as tfjs-node-gpu did not load';
  }
}
