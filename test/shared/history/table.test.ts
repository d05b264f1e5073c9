import fc from 'fast-check';
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { clinicalEvent } from '../../../shared/events/event';
import { Row } from '../../../shared/history/csv/scanner';
import { sortByPatient } from '../../../shared/history/sort/sorter';
import { fixedTime } from '../../../shared/history/times';
import { holds } from '../../property';
import { folderOf, readAll } from './reading';

const HEADER = 'patient,time,type,value';
const read = (lines, options, name = 'events.csv') => readAll(join(folderOf({ [name]: lines }), name), options);
const CLEAN = [HEADER, 'a,2024-03-01T08:00:00Z,potassium,6.5', 'a,2024-03-01T09:00:00Z,heart-rate,80'];

test('rows in any order become messages in the order in which they were known', async () => {
  const { patients, of } = await read([
    `${HEADER},unit,stay,id,status,recorded`,
    'b,2024-03-01T08:00Z,sex,F',
    'a,2024-03-01T06:00Z,2823-3,>6.5,mEq/L,v1,k1,Corrected,2024-03-01T07:10Z',
    'a,2024-03-01T07:00Z,heart-rate,80',
    'a,2024-03-01T06:00Z,sodium,140,,,,,2024-03-01T07:10Z',
  ]);
  expect(patients.map(({ patient, messages }) => [patient, messages.map(({ events }) => events.length)])).toEqual([
    ['a', [1, 2]],
    ['b', [1]],
  ]);
  expect(of('potassium')).toEqual([[6.5, '2024-03-01T06:00', '2024-03-01T07:10']]);
  expect(patients[0].messages[1].events[0]).toMatchObject({
    stay: 'v1',
    id: 'k1',
    status: 'corrected',
    value: { bound: 'above' },
  });
});

test.each([
  ['gzipped', CLEAN, 'events.csv.gz'],
  ['with a byte-order mark and CRLF', `\uFEFF${CLEAN.join('\r\n')}`],
  ['with a title, empty rows and capitals', ['Export', '', HEADER.toUpperCase(), CLEAN[1], ',,,', '', CLEAN[2]]],
  ['with semicolons and decimal commas', CLEAN.map((line) => line.replaceAll(',', ';').replace('6.5', '6,5'))],
  ['with tabs', CLEAN.map((line) => line.replaceAll(',', '\t'))],
  ['quoted and padded', CLEAN.map((line) => `"${line.replaceAll(',', '", "')}"`)],
  [
    'with other time spellings',
    [HEADER, 'a,2024/3/1 9:00 +01,potassium,6.5', 'a,2024-03-01 04:00:00.000-0500,heart-rate,80'],
  ],
  ['typed at full width', [HEADER, CLEAN[1].replace('potassium,6.5', 'Ｋ,６．５'), CLEAN[2]]],
  ['with no offsets', CLEAN.map((line) => line.replace('Z', ''))],
])('a table %s reads as a clean one', async (_, lines, name = 'events.csv') => {
  expect((await read(lines, {}, name)).events).toEqual((await read(CLEAN)).events);
});

test('no row vanishes between two stray quotes, and a text may still have several lines', async () => {
  const row = (type, value) => `a,2024-03-01T08:00:00Z,${type},${value}`;
  const lines = [
    row('remark', '"see chart'),
    row('potassium', 7.2),
    row('length', '70"'),
    row('note', '"a, b,\nc, d, e, f"'),
  ];
  const { values, tally } = await read([HEADER, ...lines]);
  expect([values('potassium'), tally]).toMatchObject([[7.2], { read: 4, rejected: 1 }]);
});

test('each bad row is rejected with its line, and the rest goes on', async () => {
  const { rejections, tally, values, of } = await read([
    ...CLEAN,
    'a,2024-03-01T10:00:00Z,note,"two\nlines"',
    'a,2024-03-01T10:00:00Z,note,"never closed',
    'a,2024-02-30T10:00:00Z,heart-rate,80',
    ',2024-03-01T10:00:00Z,heart-rate,80',
    'a,2024-03-01T11:00:00Z,potassium,6,8',
    'a,01/03/2024 10:00,potassium,7',
    'a,2024-03-01T10:00:00,heart-rate,80',
    'a,2024-03-01T12:00:00Z,heart-rate,"81"',
  ]);
  expect(rejections.map(({ line, reason }) => `${line} ${reason.split(':')[0]}`)).toEqual([
    '6 row',
    '7 time',
    '8 patient',
    '9 row',
    '10 time',
    '11 time',
  ]);
  expect(tally).toEqual({ read: 10, used: 4, rejected: 6, skipped: {} });
  expect(values('heart-rate')).toEqual([80, 81]);
  expect(of('unreadable-potassium').map(([, time]) => time)).toEqual(['2024-03-01T11:00', '2024-03-01T12:00']);
});

test('a reading dated a year after it was recorded is rejected', async () => {
  const { tally, events } = await read([`${HEADER},recorded`, 'a,2025-03-01T08:00Z,heart-rate,80,2024-03-01T08:00Z']);
  expect([tally.rejected, events]).toEqual([1, []]);
});

test('a zone places times without an offset, but for the hour that comes twice', async () => {
  const rows = ['2024-01-01 12:00:00', '2024-07-01 12:00', '2024-10-27 02:30:00'].map((time) => `a,${time},hr,80`);
  const { of, rejections } = await read([HEADER, ...rows], { timeZone: 'Europe/Berlin' });
  expect(of('heart-rate').map(([, time]) => time)).toEqual(['2024-01-01T11:00', '2024-07-01T10:00']);
  expect(rejections[0].reason).toMatch(/came twice/);
});

test('what cannot be read at all ends in one clear line', async () => {
  await expect(readAll('/no/such/path')).rejects.toThrow(/does not exist/);
  await expect(read(['a,b', '1,2'])).rejects.toThrow(/no known format/);
  await expect(read(['patient_id,time,type,value'])).rejects.toThrow(/lacks the column patient$/);
  await expect(read('')).rejects.toThrow(/it is empty/);
  await expect(read(CLEAN, { timeZone: 'Mars' })).rejects.toThrow(/no time zone/);
  await expect(read([`${HEADER},units`])).rejects.toThrow(/name it "unit"/);
  const file = join(folderOf({ 'cut.csv.gz': CLEAN }), 'cut.csv.gz');
  writeFileSync(file, readFileSync(file).subarray(0, -10));
  await expect(readAll(file)).rejects.toThrow(/cannot read .*cut.csv.gz/);
});

test('a file is found at any depth, and read once however many links lead to it', async () => {
  const folder = folderOf({ 'a/b/c/d/e/f/g/h/events.csv': CLEAN });
  symlinkSync(folder, join(folder, 'a/loop'));
  symlinkSync(join(folder, 'a/b'), join(folder, 'latest'));
  expect((await readAll(folder)).tally).toMatchObject({ read: 2, used: 2 });
});

test('the scanner finds the same rows wherever the text is cut', () => {
  const rowsOf = (pieces) => {
    const row = new Row('f', ',', 1);
    return pieces.flatMap((piece, index) => {
      const rows = [];
      row.append(piece);
      while (row.advance(index === pieces.length - 1)) {
        rows.push([row.line, row.fault, ...Array.from({ length: row.size }, (_, at) => row.text(at))]);
      }
      return rows;
    });
  };
  const text = fc.string({ unit: fc.constantFrom(...'a ,"\r\n'), maxLength: 30 });
  holds(
    fc.property(text, text, (a, b) => void expect(rowsOf([a, b, ''])).toEqual(rowsOf([a + b]))),
    { seed: 1, numRuns: 2000 },
  );
});

test('the fast path for times agrees with Date', () => {
  const seconds = fc.integer({ min: -6e9, max: 1e10 });
  holds(
    fc.property(seconds, (second) => fixedTime(new Date(second * 1000).toISOString(), 0) === second * 1000),
    { seed: 1, numRuns: 2000 },
  );
});

test('the sort on disk gives what the sort in memory gives, and leaves no files', async () => {
  const sorted = async (memoryBytes) => {
    const patients = [];
    const fill = async (sorter) => {
      for (let row = 0; row < 3000; row++) {
        const details = row % 5 === 0 ? { id: `é${row}`, stay: 's', status: 'corrected', issued: row } : {};
        const event = clinicalEvent(`t${row % 7}`, { number: row / 10, text: row % 3 ? null : '😀x' }, row, details);
        sorter.add(`p${(row * 31) % 17}`, (row * 7919) % 100, event);
        await sorter.pause();
      }
    };
    for await (const patient of sortByPatient(fill, memoryBytes)) patients.push(patient);
    return patients;
  };
  const scratch = () => readdirSync(tmpdir()).filter((name) => name.startsWith(`vitalgate-${process.pid}-`));
  const inMemory = await sorted(1 << 20);
  expect(inMemory.flatMap(({ messages }) => messages.flatMap(({ events }) => events))).toHaveLength(3000);
  expect(inMemory[0].messages[0].events[0]).toEqual(
    clinicalEvent('t0', { number: 0, text: '😀x' }, 0, { id: 'é0', stay: 's', status: 'corrected', issued: 0 }),
  );
  expect(await sorted(8192)).toEqual(inMemory);
  expect(scratch()).toEqual([]);
});
