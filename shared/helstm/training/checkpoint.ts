import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { decodeTensors, encodeTensors, type Floats, underPrefix, withPrefix } from '../../model/safetensors';

type Tensors = Record<string, Floats>;

/** Where one network's training stands after an epoch. */
export interface Checkpoint {
  epoch: number;
  learner: Tensors;
  best: { epoch: number; loss: number; tensors: Tensors };
}

/** The file is replaced in one step, so that a kill leaves a whole one. */
export function writeCheckpoint(file: string, { epoch, learner, best }: Checkpoint): void {
  const progress = { shape: [3], values: Float32Array.of(epoch, best.epoch, best.loss) };
  writeFileSync(
    `${file}.new`,
    encodeTensors({ progress, ...withPrefix('now.', learner), ...withPrefix('best.', best.tensors) }),
  );
  renameSync(`${file}.new`, file);
}

export function readCheckpoint(file: string): Checkpoint | undefined {
  if (!existsSync(file)) return undefined;
  const tensors = decodeTensors(readFileSync(file));
  const [epoch, bestEpoch, loss] = tensors.progress.values;
  return {
    epoch,
    learner: underPrefix('now.', tensors),
    best: { epoch: bestEpoch, loss, tensors: underPrefix('best.', tensors) },
  };
}
