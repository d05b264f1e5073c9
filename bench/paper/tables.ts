import { interval } from '../../shared/evaluation/tables';
import { table } from '../../shared/table';
import type { Sweep, Trial } from './experiments';
import { TASKS } from './figures';
import type { Study } from './study';
import type { Result } from './train';

export type Results = (trial: Trial) => Result;

/** The four figures that the paper gives for a model. */
export const MEASURES = TASKS.flatMap((task) =>
  (['auroc', 'ap'] as const).map((measure) => ({
    title: `${task === 'mortality' ? 'Mortality' : 'Potassium'} ${measure.toUpperCase()}`,
    of: (result: Result) => result[task].best[measure],
  })),
);

export function sizeTable({ size, parts }: Study): string {
  const numbers = {
    'Training stays': parts.training.length,
    Validation: parts.validation.length,
    Test: parts.test.length,
    'Deaths in the test': parts.test.filter(({ died }) => died).length,
    Neurons: size.neurons,
    Embedding: size.embedding,
    'Stays a batch': size.batchStays,
    'Most epochs': size.epochs,
  };
  return table([Object.keys(numbers), Object.values(numbers).map((number) => number.toLocaleString('en'))]);
}

export function comparisonTable(trials: Record<string, Trial>, results: Results): string {
  return resultTable(
    'Model',
    Object.entries(trials).map(([name, trial]) => [name, results(trial)]),
  );
}

export function sweepTable({ setting, values, models }: Sweep, results: Results): string {
  const rows = Object.entries(models).flatMap(([name, trials]) =>
    trials.map((trial, at): [string, Result] => [`${name}, ${values[at]}`, results(trial)]),
  );
  return resultTable(setting, rows);
}

/** With the cross-entropy, and after the first epoch too, as the paper judges how fast each gate learns. */
export function gateTable(trials: Record<string, Trial>, results: Results): string {
  const rows = TASKS.flatMap((task) =>
    Object.entries(trials).map(([name, trial]) => {
      const { best, first } = results(trial)[task];
      const early = [first?.auroc.value, first?.ap.value, first?.crossEntropy].map((value) => value?.toFixed(3) ?? '');
      return [`${name}, ${task}`, interval(best.auroc), interval(best.ap), best.crossEntropy.toFixed(3), ...early];
    }),
  );
  return table([['Gate and task', 'AUROC', 'AP', 'Loss', 'AUROC, epoch 1', 'AP, epoch 1', 'Loss, epoch 1'], ...rows]);
}

function resultTable(heading: string, rows: [name: string, result: Result][]): string {
  return table([
    [heading, ...MEASURES.map(({ title }) => title), 'Best epochs'],
    ...rows.map(([name, result]) => [
      name,
      ...MEASURES.map(({ of }) => interval(of(result))),
      TASKS.map((task) => result[task].epoch).join(', '),
    ]),
  ]);
}
