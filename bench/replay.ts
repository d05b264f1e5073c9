import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { openHistory } from '../shared/history/open';
import { table } from '../shared/table';
import { command, countOf, withFolder } from './command';
import { physionetSet } from './corpus';

/** The whole `replay` command, start-up included, from files to files of scores and alerts. */
export async function run(data: string): Promise<void> {
  const rows = await withFolder((folder) => measure(data, folder));
  console.log(table([['Replay', 'Events', 'Seconds', 'Events a second', 'Peak MB'], ...rows]));
}

async function measure(data: string, folder: string): Promise<string[][]> {
  const setB = physionetSet(data, 'b');
  const plain = join(folder, 'events.csv');
  const alerts = ['--alerts', join(folder, 'alerts')];
  const both = [...alerts, '--scores', join(folder, 'scores')];
  const first = await writeAsTable(setB, plain);
  const cases: [string, string[]][] = [
    ['Set B to alerts', [setB, ...alerts]],
    ['Set B to scores and alerts', [setB, ...both]],
    ['Sets A and B to scores and alerts', [physionetSet(data, 'a'), setB, ...both]],
    ['Set B as one plain table', [plain, ...both]],
    ['One patient', [join(setB, `${first}.txt`), ...both]],
  ];
  return cases.map(([name, args]) => {
    const finished = command('replay', ...args);
    const { seconds, megabytes } = finished;
    const events = countOf('events? of', finished);
    const whole = (value: number): string => Math.round(value).toLocaleString('en');
    return [name, whole(events), seconds.toFixed(2), whole(events / seconds), whole(megabytes)];
  });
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
