import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { ClinicalMessage } from '../../schemas/records';
import { command, countOf, withFolder } from '../command';
import { FORMATS, staysOf, writeHistory } from './histories';
import { Sheet } from './sheet';

const SIZES = [1, 400, 4000];
const DEMO_BEDS = [12, 120, 1200];

/** Each reader and each command for ICU history, on one stay, a unit's half-year and ten times that. */
export async function run(): Promise<void> {
  const sheet = new Sheet(['Stays of 550 events', ...SIZES.map(String)]);
  for (const size of SIZES) await withFolder((folder) => measure(staysOf(size), folder, sheet));
  sheet.print();

  const demos = new Sheet(['Beds', ...DEMO_BEDS.map(String)]);
  const atOnce = ['--http-port', '0', '--hour-seconds', '0', '--exit-at-end'];
  for (const beds of DEMO_BEDS)
    demos.addRun('`demo`, with no pauses', command('demo', '--beds', String(beds), ...atOnce));
  demos.print();
}

async function measure(stays: ClinicalMessage[][], folder: string, sheet: Sheet): Promise<void> {
  const [events, data, out] = ['table', 'data', 'out'].map((name) => join(folder, name));
  for (const format of FORMATS) {
    const path = join(folder, format);
    await writeHistory(format, stays, path);
    const replayed = command('replay', path, '--scores', '-');
    if (!(countOf('events of', replayed) > 400 * stays.length)) throw new Error(replayed.stderr);
    sheet.addRun(`\`replay\` of \`${format}\``, replayed);
    if (path !== events) rmSync(path, { recursive: true });
  }
  sheet.addRun('`inspect`', command('inspect', events));
  sheet.addRun('`evaluate --report`', command('evaluate', events, '--report', `${out}.html`));
  sheet.addRun('`replay --data`', command('replay', events, '--data', data));
  sheet.addRun('`replay --data --speed`', command('replay', events, '--data', `${data}-paced`, '--speed', '1e9'));
  sheet.addRun('`tail`', command('tail', 'clinical-events', '--data', data, '--from-beginning', '--exit-at-end'));
  sheet.addRun('`evaluate --data`', command('evaluate', '--data', data));
  if (stays.length === 1) return;
  const recipe = JSON.stringify({ folds: 2, epochs: 1 });
  sheet.addRun(
    '`train helstm`, two folds, one epoch',
    command('train', 'helstm', events, '--out', out, '--recipe', recipe),
  );
}
