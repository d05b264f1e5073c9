import { table } from '../table';
import type { HeldOut } from './train';

/** The mean over the true departments of each one's F1. */
export function macroF1<Name>(truths: readonly Name[], choices: readonly Name[]): number {
  const scores = [...new Set(truths)].map((name) => {
    const hits = truths.filter((truth, at) => truth === name && choices[at] === name).length;
    return (2 * hits) / [...truths, ...choices].filter((each) => each === name).length;
  });
  return scores.reduce((a, b) => a + b) / scores.length;
}

const likeliest = (probabilities: number[]): number => probabilities.indexOf(Math.max(...probabilities));

export function f1Of(heldOut: readonly HeldOut[], part: 'whole' | 'deep' | 'wide'): number {
  return macroF1(
    heldOut.map(({ department }) => department),
    heldOut.map((each) => likeliest(each[part])),
  );
}

export function triageFigures(heldOut: readonly HeldOut[], sureFrom: number): string {
  const row = (title: string, some: readonly HeldOut[]): string[] => {
    const mean = (of: (each: HeldOut) => number): string =>
      some.length === 0 ? '' : (some.reduce((sum, each) => sum + of(each), 0) / some.length).toFixed(3);
    return [
      title,
      String(some.length),
      mean(({ whole }) => Math.max(...whole)),
      mean(({ whole, department }) => Number(likeliest(whole) === department)),
    ];
  };
  const isSure = ({ whole }: HeldOut): boolean => Math.max(...whole) >= sureFrom;
  return [
    table([
      ['Macro F1', 'The network alone', 'The linear model alone'],
      (['whole', 'deep', 'wide'] as const).map((part) => f1Of(heldOut, part).toFixed(3)),
    ]),
    table([
      ['Texts', 'Count', 'Mean probability of the first department', 'Share that it is right'],
      row('All', heldOut),
      row('Sure', heldOut.filter(isSure)),
      row(
        'Unsure',
        heldOut.filter((each) => !isSure(each)),
      ),
    ]),
  ].join('\n\n');
}
