import { copyFileSync, createWriteStream, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip, gunzipSync } from 'node:zlib';
import { table } from '../shared/table';
import { command, countOf, withFolder } from './command';

// prettier-ignore
const TABLES = [
  'PATIENTS', 'ADMISSIONS', 'ICUSTAYS', 'TRANSFERS', 'CHARTEVENTS', 'LABEVENTS', 'OUTPUTEVENTS', 'INPUTEVENTS_CV',
  'INPUTEVENTS_MV', 'PROCEDUREEVENTS_MV', 'PRESCRIPTIONS',
];

/** `replay` on the MIMIC-III demo, grown to BENCH_MIMIC_ROWS unsorted rows (50 million) by copying its patients. */
export async function run(data: string): Promise<void> {
  const finished = await withFolder(async (folder) => {
    await grow(join(data, 'mimic3-demo'), folder, Number(process.env.BENCH_MIMIC_ROWS ?? 50e6));
    return command('replay', folder);
  });
  const rows = countOf('rows read', finished);
  const figures = [rows, finished.seconds, rows / finished.seconds, finished.megabytes];
  console.log(
    table([
      ['Replay', 'Rows', 'Seconds', 'Rows a second', 'Peak MB'],
      ['MIMIC-III, gzipped and unsorted', ...figures.map((figure) => Math.round(figure).toLocaleString('en'))],
    ]),
  );
}

async function grow(source: string, folder: string, rows: number): Promise<void> {
  for (const name of ['D_ITEMS.csv.gz', 'D_LABITEMS.csv.gz']) copyFileSync(join(source, name), join(folder, name));
  const tables = TABLES.map((name) =>
    gunzipSync(readFileSync(join(source, `${name}.csv.gz`)))
      .toString()
      .trimEnd()
      .split('\n'),
  );
  const copies = Math.ceil(rows / tables.reduce((sum, lines) => sum + lines.length - 1, 0));
  for (const [index, lines] of tables.entries()) {
    const file = createWriteStream(join(folder, `${TABLES[index]}.csv.gz`));
    await pipeline(scattered(lines, copies), createGzip({ level: 1 }), file);
  }
}

/** Each row once for each copy of its patient, with neighbours that share neither patient nor time. */
function* scattered([header, ...lines]: string[], copies: number): Generator<string> {
  yield `${header}\n`;
  // `subject_id` is the second column. A copy's number goes in front of its digits.
  const shuffled = lines
    .map((line, index) => ({ line, cut: line.indexOf(',') + 1, rank: Math.imul(index, 0x9e3779b1) >>> 0 }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ line, cut }) => [line.slice(0, cut), line.slice(cut)]);
  for (let pass = 0; pass < copies; pass++) {
    for (let start = 0; start < shuffled.length; start += 5000) {
      yield shuffled
        .slice(start, start + 5000)
        .map(([before, after], index) => `${before}${1000 + ((pass + index) % copies)}${after}\n`)
        .join('');
    }
  }
}
