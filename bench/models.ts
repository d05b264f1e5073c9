import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { loadModel, SHIPPED_MODEL } from '../shared/helstm/model';
import { CLI } from './command';
import { physionetSet } from './corpus';
import { BENCH_CACHE } from './python';

/** Trains on the given sets with changes to the default recipe, unless that was done since the shipped model changed. */
export function trainedModel(data: string, sets: string[], changes: Record<string, number>): string {
  const folder = join(BENCH_CACHE, [loadModel().id, ...sets, ...Object.entries(changes).flat()].join('-'));
  if (existsSync(join(folder, 'card.md'))) return folder;
  const paths = sets.map((set) => physionetSet(data, set));
  const args = [CLI, 'train', 'helstm', ...paths, '--out', folder, '--recipe', JSON.stringify(changes)];
  execFileSync(process.execPath, args, { stdio: ['ignore', 'ignore', 'inherit'] });
  return folder;
}

/** A really trained model of this width, so that its gates open as a shipped one's would. */
export function modelOfWidth(data: string, neurons: number): string {
  return loadModel().manifest.form.neurons === neurons
    ? SHIPPED_MODEL
    : trainedModel(data, ['a'], { neurons, folds: 2, epochs: 4 });
}
