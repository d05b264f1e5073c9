import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { decodeTensors, encodeTensors, type Floats } from '../../model/safetensors';

type Tensors = Record<string, Floats>;

/** Where one network's training stands after an epoch. */
export interface Checkpoint {
  epoch: number;
  learner: Tensors;
  best: { epoch: number; loss: number; tensors: Tensors };
}

function prefixed(prefix: string, tensors: Tensors): Tensors {
  return Object.fromEntries(Object.entries(tensors).map(([name, tensor]) => [prefix + name, tensor]));
}

function under(prefix: string, tensors: Tensors): Tensors {
  const entries = Object.entries(tensors).filter(([name]) => name.startsWith(prefix));
  return Object.fromEntries(entries.map(([name, tensor]) => [name.slice(prefix.length), tensor]));
}

/** The file is replaced in one step, so that a kill leaves a whole one. */
export function writeCheckpoint(file: string, { epoch, learner, best }: Checkpoint): void {
  const progress = { shape: [3], values: Float32Array.of(epoch, best.epoch, best.loss) };
  writeFileSync(
    `${file}.new`,
    encodeTensors({ progress, ...prefixed('now.', learner), ...prefixed('best.', best.tensors) }),
  );
  renameSync(`${file}.new`, file);
}

export function readCheckpoint(file: string): Checkpoint | undefined {
  if (!existsSync(file)) return undefined;
  const tensors = decodeTensors(readFileSync(file));
  const [epoch, bestEpoch, loss] = tensors.progress.values;
  return { epoch, learner: under('now.', tensors), best: { epoch: bestEpoch, loss, tensors: under('best.', tensors) } };
}
