import { closeSync, openSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { UserError } from '../../shared/errors';
import type { History, HistoryOptions, Rejection } from '../../shared/history/history';
import { openHistories } from '../../shared/history/open';
import type { HistoryCommandOptions } from './history-options';

const REJECTIONS_SHOWN = 5;
const WRITE_AT_LENGTH = 1 << 16;

/** Opens the histories for `work`, writes their rejected rows to --rejects, and prints what became of every row. */
export async function readHistories(
  paths: readonly string[],
  options: HistoryCommandOptions & Pick<HistoryOptions, 'onReject'>,
  work: (histories: History[]) => Promise<void>,
  { mayBeFruitless = false, outputs = [] }: { mayBeFruitless?: boolean; outputs?: (string | undefined)[] } = {},
): Promise<void> {
  const first: Rejection[] = [];
  let unwritten = '';
  const flush = (): void => {
    if (rejects !== undefined) writeFileSync(rejects, unwritten);
    unwritten = '';
  };
  const onReject = (rejection: Rejection): void => {
    options.onReject?.(rejection);
    if (first.length < REJECTIONS_SHOWN) first.push(rejection);
    if (rejects !== undefined) unwritten += `${JSON.stringify(rejection)}\n`;
    if (unwritten.length >= WRITE_AT_LENGTH) flush();
  };

  const histories = await openHistories(paths, { ...options, onReject });
  const inputs = (): string[] => histories.flatMap((history) => history.files()).concat(options.mappings ?? []);
  for (const output of [...outputs, options.rejects]) if (output !== undefined) refuseToOverwrite(output, inputs);
  const rejects = options.rejects === undefined ? undefined : openSync(options.rejects, 'w', 0o600);
  try {
    await work(histories);
  } finally {
    flush();
    if (rejects !== undefined) closeSync(rejects);
  }

  for (const history of histories) console.error(summary(history));
  if (first.length > 0) {
    console.error(`The first rejected rows (${options.rejects ?? '--rejects FILE'} lists all):`);
    for (const { file, line, reason } of first) console.error(`  ${file}:${line}: ${reason}`);
  }
  const fruitless = histories.find(({ tally }) => tally.used === 0 && tally.rejected > 0);
  if (fruitless && !mayBeFruitless) throw new UserError(`no row of ${fruitless.name} could be used`);
}

/** Stops a command from writing its output over one of its inputs. */
function refuseToOverwrite(output: string, inputs: () => string[]): void {
  if (statSync(output, { throwIfNoEntry: false })?.isFile() !== true) return;
  const target = realpathSync(output);
  if (inputs().some((input) => realpathSync(input) === target)) {
    throw new UserError(`${output} is also an input; name another file to write`);
  }
}

/** `toLocaleString` takes longer to start than a small replay takes to run. */
export const grouped = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ',');

export const counted = (count: number, thing: string): string => `${grouped(count)} ${thing}${count === 1 ? '' : 's'}`;

function summary({ name, format, tally, notes }: History): string {
  const rules = Object.entries(tally.skipped).sort(([, a], [, b]) => b - a);
  const skipped = rules.reduce((sum, [, count]) => sum + count, 0);
  return [
    `${name} (${format}): ${counted(tally.read, 'row')} read, ${grouped(tally.used)} used, ` +
      `${grouped(skipped)} skipped, ${grouped(tally.rejected)} rejected`,
    ...rules.map(([rule, count]) => `  skipped ${grouped(count)}: ${rule}`),
    ...[...notes].map((note) => `  ${note}`),
  ].join('\n');
}
