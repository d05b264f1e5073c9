import { createHash } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../../shared/errors';
import type { Example } from '../../../shared/helstm/training/corpus';
import type { Fitted, Job, Material } from '../../../shared/helstm/training/fit';
import { fitAll } from '../../../shared/helstm/training/threads';
import { bar, Progress } from '../progress';
import { CHECKPOINTS, RUN_DIGITS } from './output-folder';

export interface Run {
  material: Material;
  examples: Example[];
  /** Each patient's fold. */
  folds: number[];
  seed: number;
  threads: number;
  out: string;
}

export interface Networks {
  /** For each fold, the network that did not see it. */
  heldOut: Fitted[];
  final: Fitted;
}

export function removeCheckpoints(out: string): void {
  rmSync(join(out, CHECKPOINTS), { recursive: true, force: true });
}

/** Trains a network for each fold, which stops early, and then one on all patients for as long as those found best. */
export async function trainNetworks({ material, examples, folds, seed, threads, out }: Run): Promise<Networks> {
  const { recipe, inputs, base } = material;
  // A checkpoint is resumed only by a run with the same data and settings.
  const digest = createHash('sha256').update(JSON.stringify([recipe, inputs, seed]));
  for (const example of examples) digest.update(JSON.stringify(example));
  for (const { values } of Object.values(base ?? {})) digest.update(values);
  const folder = join(out, CHECKPOINTS, digest.digest('hex').slice(0, RUN_DIGITS));
  if (mkdirSync(folder, { recursive: true }) === undefined)
    console.error('Resuming from the checkpoints of an earlier run.');

  const job = (fold: number, lastEpoch: number): Job => ({
    ...material,
    seed: seed * 100 + fold,
    training: examples.filter(({ patient }) => folds[patient] !== fold),
    validation: examples.filter(({ patient }) => folds[patient] === fold),
    lastEpoch,
    checkpointFile: join(folder, `${fold}.safetensors`),
  });

  let backend = '';
  const progress = new Progress();
  const done = new Array<number>(recipe.folds + 1).fill(0);
  async function run(jobs: Job[], first: number): Promise<Fitted[]> {
    const fitted = await fitAll(jobs, threads, (index, message) => {
      const fold = first + index;
      if ('done' in message || 'fitted' in message) {
        done[fold] = 'done' in message ? message.done : 1;
        progress.show(() => `Training ${bar(done.reduce((a, b) => a + b) / done.length)}`);
        return;
      }
      progress.clear();
      if ('report' in message) {
        const { epoch, trainingLoss, validationLoss, seconds } = message.report;
        const name = fold < recipe.folds ? `Fold ${fold + 1} of ${recipe.folds}` : 'All patients';
        const validation = validationLoss === null ? '' : `, validation ${validationLoss.toFixed(4)}`;
        console.error(
          `${name}, epoch ${epoch}: loss ${trainingLoss.toFixed(4)}${validation} (${seconds.toFixed(1)} s)`,
        );
      } else if (backend === '') console.error(`TensorFlow.js backend: ${(backend = message.backend)}`);
    });
    progress.clear();
    if (fitted.some(({ epoch }) => epoch === 0))
      throw new UserError('training diverged; lower learningRate in --recipe');
    return fitted;
  }

  const foldJobs = Array.from({ length: recipe.folds }, (_, fold) => job(fold, recipe.epochs));
  const heldOut = await run(foldJobs, 0);
  const epochs = heldOut.map(({ epoch }) => epoch).sort((a, b) => a - b)[Math.floor(recipe.folds / 2)];
  const [final] = await run([job(recipe.folds, epochs)], recipe.folds);
  return { heldOut, final };
}
