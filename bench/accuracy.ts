import { execFileSync } from 'node:child_process';
import type { Discrimination } from '../shared/evaluation/metrics';
import type { Results } from '../shared/evaluation/results';
import { table } from '../shared/table';
import { CLI } from './command';
import { physionetSet } from './corpus';
import { trainedModel } from './models';
import { runPeer } from './python';

const COLUMNS: [title: string, task: string, measure: keyof Discrimination][] = [
  ['48 h AUROC', 'mortality-48h', 'auroc'],
  ['AP', 'mortality-48h', 'ap'],
  ['24 h', 'mortality-24h', 'auroc'],
  ['12 h', 'mortality-12h', 'auroc'],
  ['K low', 'potassium-low', 'auroc'],
  ['K high', 'potassium-high', 'auroc'],
];

/** The default recipe beside boosted trees, both trained on PhysioNet 2012's set A and tested on its set B. */
export function run(data: string): Promise<void> {
  const [training, test] = ['a', 'b'].map((set) => physionetSet(data, set));
  const args = [CLI, 'evaluate', test, '--model', trainedModel(data, ['a'], {}), '--json'];
  const output = execFileSync(process.execPath, args, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
  const { tasks } = JSON.parse(output) as Results;
  const trees = runPeer('boosted_trees.py', ['lightgbm', 'scikit-learn'], [training, test]) as Record<
    string,
    Discrimination & { cases: number }
  >;

  const row = (name: string, cell: (task: string, measure: keyof Discrimination) => string): string[] => [
    name,
    ...COLUMNS.map(([, task, measure]) => cell(task, measure)),
  ];
  console.log(
    table([
      ['Trained on A, tested on B', ...COLUMNS.map(([title]) => title)],
      row('Vitalgate', (task, measure) => tasks[task][measure].value.toFixed(4)),
      row('LightGBM', (task, measure) => trees[task][measure].toFixed(4)),
      row('Difference', (task, measure) => (tasks[task][measure].value - trees[task][measure]).toFixed(4)),
      // The trees score every stay, and Vitalgate only adults with enough data.
      row('Cases, Vitalgate', (task) => String(tasks[task].cases)),
      row('Cases, LightGBM', (task) => String(trees[task].cases)),
    ]),
  );
  return Promise.resolve();
}
