import { spawnSync } from 'node:child_process';
import { copyFileSync, createWriteStream, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip, gunzipSync } from 'node:zlib';
import { table } from '../shared/table';
import { CLI } from './models';

// prettier-ignore
const TABLES = [
  'PATIENTS', 'ADMISSIONS', 'ICUSTAYS', 'TRANSFERS', 'CHARTEVENTS', 'LABEVENTS', 'OUTPUTEVENTS', 'INPUTEVENTS_CV',
  'INPUTEVENTS_MV', 'PROCEDUREEVENTS_MV', 'PRESCRIPTIONS',
];
const REPORT_USAGE =
  'data:text/javascript,process.on("exit",()=>console.error("usage",JSON.stringify(process.resourceUsage())))';

/** `replay` on the MIMIC-III demo, grown to BENCH_MIMIC_ROWS unsorted rows (50 million) by copying its patients. */
export async function run(data: string): Promise<void> {
  const source = join(data, 'mimic3-demo');
  const folder = mkdtempSync(join(tmpdir(), 'vitalgate-bench-'));
  try {
    await grow(source, folder, Number(process.env.BENCH_MIMIC_ROWS ?? 50e6));
    const started = performance.now();
    const command = ['--import', REPORT_USAGE, CLI, 'replay', folder, '--alerts', join(folder, '.alerts')];
    const { stderr, status } = spawnSync(process.execPath, command, { encoding: 'utf8' });
    const seconds = (performance.now() - started) / 1000;
    if (status !== 0) throw new Error(stderr);

    const rows = Number(/([\d,]+) rows read/.exec(stderr)?.[1].replaceAll(',', ''));
    const usage = JSON.parse(/^usage (.*)/m.exec(stderr)?.[1] ?? '') as NodeJS.ResourceUsage;
    const figures = [
      rows,
      seconds,
      (usage.userCPUTime + usage.systemCPUTime) / 1e6,
      rows / seconds,
      usage.maxRSS / 1024,
    ];
    console.log(
      table([
        ['Replay', 'Rows', 'Seconds', 'CPU seconds', 'Rows a second', 'Peak MB'],
        ['MIMIC-III, gzipped and unsorted', ...figures.map((figure) => Math.round(figure).toLocaleString('en'))],
      ]),
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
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
