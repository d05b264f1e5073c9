import { closeSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Caps, tryCommand } from '../command';
import { iso, observations, oru, series } from '../forms';
import type { Outcome } from './limits';

const MB = 1 << 20;
const TIME = Date.UTC(2024, 0);
const HEADER = 'patient,time,type,value\n';
const ROW = `a,${iso(TIME)},heart-rate,80\n`;

function* repeated(part: (index: number) => string, count: number): Generator<string> {
  for (let first = 0; first < count; first += 1000)
    yield Array.from({ length: Math.min(1000, count - first) }, (_, index) => part(first + index)).join('');
}

const filler = (megabytes: number): Iterable<string> => repeated(() => 'x'.repeat(1024), 1024 * megabytes);
const rowsOfOnePatient = (count: number): Iterable<string>[] => [
  [HEADER],
  repeated((index) => `a,${iso(TIME + 1000 * index)},heart-rate,80\n`, count),
];
const newestFirst = (count: number): Iterable<string>[] => [
  ['patient,time,type,value,recorded\n'],
  repeated((index) => `a,${iso(TIME - 1000 * index)},heart-rate,80,${iso(TIME)}\n`, count),
];
const attachment = (megabytes: number): Iterable<string>[] => [
  [oru(series('a', 1, TIME), 0), '\rOBX|2|ED|scan||^application^pdf^Base64^'],
  filler(megabytes),
];
const resource = (index: number): string => JSON.stringify(observations(series('a', 1, TIME - 1000 * index), index)[0]);
const bundle = (entries: number): Iterable<string>[] => [
  ['{"resourceType":"Bundle","entry":[\n'],
  repeated((index) => `${index > 0 ? ',' : ''}{"resource":${resource(index)}}`, entries),
  [']}'],
];
const hours = (count: number): Iterable<string>[] => [['HR|ICULOS\n'], repeated(() => '80|1\n', count)];

const CASES: [what: string, name: string, parts: () => Iterable<string>[]][] = [
  ['3 million events of one patient', 'a.csv', () => rowsOfOnePatient(3e6)],
  ['4 million', 'a.csv', () => rowsOfOnePatient(4e6)],
  ['A million that became known together, the newest first', 'a.csv', () => newestFirst(1e6)],
  ['A row of 1 MB', 'a.csv', () => [[HEADER, ROW, `a,${iso(TIME)},remark,`], filler(1)]],
  ['A row of 500 MB', 'a.csv', () => [[HEADER, ROW], filler(500)]],
  [
    'A quote that 50 MB of rows do not close',
    'a.csv',
    () => [[HEADER, '"'], repeated(() => ROW, (50 * MB) / ROW.length)],
  ],
  ['An HL7 message of 250 MB', 'a.hl7', () => attachment(250)],
  ['One of 1 GB', 'a.hl7', () => attachment(1024)],
  ['A Bundle of 200,000 resources', 'a.json', () => bundle(200_000)],
  ['One of 400,000', 'a.json', () => bundle(400_000)],
  ['A PhysioNet record of 500 MB', 'a.psv', () => hours(100 * MB)],
];

/** Replays a file at each limit of the readers, and one past it. */
export function tryFiles(folder: string, caps: Caps): Outcome[] {
  return CASES.map(([what, name, parts]) => {
    const path = join(folder, name);
    const file = openSync(path, 'w');
    for (const part of parts()) for (const text of part) writeFileSync(file, text);
    closeSync(file);
    const { status, stderr, seconds, megabytes } = tryCommand(['replay', path], caps);
    rmSync(path);
    return {
      what,
      answer: status === 0 ? 'Replayed' : /^vitalgate: /m.test(stderr) ? 'Refused' : 'FAILED',
      seconds,
      megabytes,
    };
  });
}
