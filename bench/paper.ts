import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../schemas';
import { startBackend } from '../shared/tensorflow/backend';
import { physionetCorpus } from './corpus';
import { COMPARISON, GATE_ABLATION, SWEEPS, type Trial } from './paper/experiments';
import { sweepPlot } from './paper/plot';
import { readSize } from './paper/size';
import { type Study, studyOf } from './paper/study';
import { comparisonTable, gateTable, sizeTable, sweepTable } from './paper/tables';
import type { Result } from './paper/train';
import { BENCH_CACHE } from './python';

const RESULTS = join(BENCH_CACHE, 'paper');
const DOCS = join(PACKAGE_ROOT, 'docs');

/** The HE-LSTM paper's experiments on PhysioNet 2012. Renews the tables and plots of docs/paper.md. */
export async function run(data: string): Promise<void> {
  const size = readSize(process.env.PAPER_SIZE);
  await startBackend();
  const { corpus, census } = await physionetCorpus(data, ['a', 'b']);
  const study = studyOf(corpus, census, size);
  const results = (trial: Trial): Result => resultOf(trial, study);

  const tables = new Map([
    ['size', sizeTable(study)],
    ['comparison', comparisonTable(COMPARISON, results)],
    ['gates', gateTable(GATE_ABLATION, results)],
  ]);
  for (const [name, sweep] of Object.entries(SWEEPS)) {
    tables.set(name, sweepTable(sweep, results));
    writeFileSync(join(DOCS, `paper-${name}.svg`), sweepPlot(sweep, results));
  }
  corpus.close();

  let page = readFileSync(join(DOCS, 'paper.md'), 'utf8');
  for (const [name, table] of tables) {
    page = page.replace(new RegExp(`(?<=<!-- table: ${name} -->\n\n)(\\|.*\n)+`), `${table}\n`);
  }
  writeFileSync(join(DOCS, 'paper.md'), page);
  console.log([...tables.values()].join('\n\n'));
}

/** Runs a trial, unless it has already been run at this size. */
function resultOf({ settings, run }: Trial, study: Study): Result {
  const key = createHash('sha256').update(JSON.stringify([settings, study.size, study.parts.test.length]));
  const file = join(RESULTS, `${key.digest('hex').slice(0, 16)}.json`);
  if (!existsSync(file)) {
    const started = performance.now();
    const result = run(study);
    mkdirSync(RESULTS, { recursive: true });
    writeFileSync(file, JSON.stringify({ settings, result }));
    console.error(`${((performance.now() - started) / 1000).toFixed(0)} s for ${JSON.stringify(settings)}`);
  }
  return (JSON.parse(readFileSync(file, 'utf8')) as { result: Result }).result;
}
