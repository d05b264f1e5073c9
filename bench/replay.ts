import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openHistory } from '../shared/history/open';
import { table } from '../shared/table';
import { physionetSet } from './corpus';
import { CLI } from './models';

const REPORT_MEMORY =
  'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))';

/** The whole `replay` command, start-up included, from files to files of scores and alerts. */
export async function run(data: string): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'vitalgate-bench-'));
  const setB = physionetSet(data, 'b');
  const plain = join(folder, 'events.csv');
  const alerts = ['--alerts', join(folder, 'alerts')];
  const both = [...alerts, '--scores', join(folder, 'scores')];
  try {
    const first = await writeAsTable(setB, plain);
    const cases: [string, string[]][] = [
      ['Set B to alerts', [setB, ...alerts]],
      ['Set B to scores and alerts', [setB, ...both]],
      ['Sets A and B to scores and alerts', [physionetSet(data, 'a'), setB, ...both]],
      ['Set B as one plain table', [plain, ...both]],
      ['One patient', [join(setB, `${first}.txt`), ...both]],
    ];
    const rows = cases.map(([name, args]) => {
      const started = performance.now();
      const { stderr, status } = spawnSync(process.execPath, ['--import', REPORT_MEMORY, CLI, 'replay', ...args], {
        encoding: 'utf8',
      });
      const seconds = (performance.now() - started) / 1000;
      if (status !== 0) throw new Error(stderr);
      const events = Number(/Replayed ([\d,]+)/.exec(stderr)?.[1].replaceAll(',', ''));
      const megabytes = Number(/peak (\d+)/.exec(stderr)?.[1]) / 1024;
      return [
        name,
        events.toLocaleString('en'),
        seconds.toFixed(2),
        Math.round(events / seconds).toLocaleString('en'),
        megabytes.toFixed(0),
      ];
    });
    console.log(table([['Replay', 'Events', 'Seconds', 'Events a second', 'Peak MB'], ...rows]));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Returns the first patient. */
async function writeAsTable(source: string, file: string): Promise<string> {
  const patients: string[] = [];
  appendFileSync(file, 'patient,time,type,value,stay\n');
  for await (const { patient, messages } of (await openHistory(source, {})).patients()) {
    patients.push(patient);
    const rows = messages.flatMap(({ events }) =>
      events.map(({ time, type, value, stay }) => [
        patient,
        new Date(time).toISOString(),
        type,
        value.number ?? value.category,
        stay,
      ]),
    );
    appendFileSync(file, rows.map((row) => `${row.join(',')}\n`).join(''));
  }
  return patients[0];
}
