import { cpSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { SHIPPED_MODEL } from '../../../shared/helstm/model';
import { asTable, finishedStays, jsonLines, workspace } from './command';

const { path, write, run } = workspace();
const read = (name: string) => jsonLines(readFileSync(path(name), 'utf8'));
const HEADER = 'patient,time,type,value,unit\n';

beforeAll(() => {
  write('icu.csv', asTable(finishedStays(8, 'a')));
  write('one.csv', `${HEADER}p,2024-01-01T10:00:00Z,potassium,5.8,mmol/L\n`);
});

test('writes scores and alerts with the fields that scripts rely on', () => {
  const { status, stdout, stderr } = run(['replay', 'icu.csv', '--scores', 'S', '--alerts', 'A', '--vectors']);
  expect([status, stdout]).toEqual([0, '']);
  expect(stderr).toMatch(/Replayed [\d,]+ events of 8 patients/);
  const [iso, risk] = [expect.stringMatching(/^2024-01-0\dT\d\d:\d\d:\d\d\.000Z$/), expect.any(Number)];
  const scores = read('S').filter(({ patient }) => patient === 'aSYNTHETIC-02');
  expect(scores[0]).toMatchObject({ status: 'too_little_data', mortality: null, hours: 0 });
  expect(scores.at(-2)).toMatchObject({
    stay: 'SYNTHETIC-STAY-02',
    time: iso,
    known: iso,
    hours: 29,
    mortality: risk,
    potassiumLow: risk,
    potassiumHigh: risk,
  });
  expect(scores.at(-2).vector).toHaveLength(64);
  expect(read('A').find(({ kind }) => kind === 'mortality')).toMatchObject({
    ...{ id: expect.any(String), revision: 1, patient: 'aSYNTHETIC-02', stay: 'SYNTHETIC-STAY-02', status: 'raised' },
    ...{ severity: 'warning', time: iso, known: iso, model: scores[0].model, reasons: expect.any(Array) },
  });
  expect(jsonLines(run(['replay', 'icu.csv']).stdout)).toEqual(read('A'));
});

test('a bad row is rejected with its file, line and reason, and the rest goes on', () => {
  const rows = [
    'p,2024-01-01T10:00:00Z,heart-rate,9999,',
    'p,yesterday,sodium,140,',
    'p,2024-01-01T11:00:00Z,potassium,6.3,mEq/L',
  ];
  write('bad.csv', HEADER + rows.join('\n'));
  const { status, stdout, stderr } = run(['replay', 'bad.csv', '--rejects', 'R']);
  expect(status).toBe(0);
  expect(stderr).toContain('3 rows read, 1 used, 0 skipped, 2 rejected');
  expect(read('R')).toMatchObject([
    { file: 'bad.csv', line: 2, reason: expect.stringContaining('9999') },
    { file: 'bad.csv', line: 3, reason: expect.stringMatching(/^time: .*yesterday/i) },
  ]);
  expect(jsonLines(stdout)).toMatchObject([{ basis: 'measured', direction: 'high', severity: 'critical' }]);
});

describe('ends with one clear line', () => {
  function damaged(name: string, file: string, change: (bytes: Buffer) => Buffer | string) {
    cpSync(SHIPPED_MODEL, path(name), { recursive: true });
    write(`${name}/${file}`, change(readFileSync(path(`${name}/${file}`))));
    return ['one.csv', '--model', name];
  }
  const edited = (from: string, to: string) => (bytes: Buffer) => bytes.toString().replace(from, to);

  test.each([
    ['a missing path', () => ['nowhere'], /nowhere/],
    ['an unknown format', () => (write('poem.txt', 'no events here'), ['poem.txt']), /no known format/],
    ['a missing model', () => ['one.csv', '--model', 'nowhere'], /cannot read the model nowhere/],
    ['cut weights', () => damaged('cut', 'weights.safetensors', (bytes) => bytes.subarray(0, 999)), /checksum/],
    ['a cut manifest', () => damaged('half', 'model.json', (bytes) => bytes.subarray(0, 99)), /not valid JSON/],
    [
      'a manifest that does not fit',
      () => damaged('wide', 'model.json', edited('"neurons":64', '"neurons":80')),
      /does not fit/,
    ],
    ['a newer format', () => damaged('new', 'model.json', edited('"format": 1', '"format": 2')), /has format 2/],
    ['an output in a missing folder', () => ['one.csv', '--scores', 'nowhere/S'], /nowhere\/S/],
    ['an output that is the input', () => ['one.csv', '--alerts', 'one.csv'], /also an input/],
  ])('on %s', (_, args, cause) => {
    const { status, stderr } = run(['replay', ...args()]);
    expect(status).toBe(1);
    expect(stderr).toMatch(/^vitalgate: .*\n$/);
    expect(stderr).toMatch(cause);
  });
});

describe('a patient whose rows lie in two files', () => {
  beforeAll(() => {
    mkdirSync(path('split'));
    write('split/high.csv', 'patient,time,type,value\np,2024-03-01T08:00Z,potassium,6.5\n');
    write('split/normal.csv', 'patient,time,type,value\np,2024-03-01T09:00Z,potassium,4\n');
  });

  test('is one patient, whether the folder or its files are named', () => {
    const { stdout } = run(['replay', 'split/normal.csv', 'split/high.csv', './split/high.csv']);
    expect(jsonLines(stdout).map(({ status }) => status)).toEqual(['raised', 'resolved']);
    expect(stdout).toBe(run(['replay', 'split']).stdout);
  });

  test('loses neither to an output of the same name', () => {
    expect(run(['replay', 'split', '--alerts', 'split/high.csv']).stderr).toContain('also an input');
    expect(readFileSync(path('split/high.csv'), 'utf8')).toContain('6.5');
  });
});

test('two releases of a database stay apart, and no output replaces a table of outcomes', () => {
  for (const folder of ['m1', 'm2', 'set']) mkdirSync(path(folder));
  for (const id of [1, 2])
    write(`m${id}/labevents.csv`, `subject_id,itemid,charttime,valuenum\n${id},50971,2150-01-02 06:00:00,6.5\n`);
  expect(jsonLines(run(['replay', 'm1', 'm2']).stdout).map(({ patient }) => patient)).toEqual(['1', '2']);
  expect(jsonLines(run(['replay', 'm1', 'm1/labevents.csv']).stdout)).toHaveLength(1);

  write('set/1.txt', 'Time,Parameter,Value\n00:00,RecordID,1\n');
  write('Outcomes-a.txt', 'RecordID,In-hospital_death\n1,0\n');
  expect(run(['replay', 'set', '--scores', 'Outcomes-a.txt']).stderr).toContain('also an input');
});

test('a flag beats a variable, which beats the configuration file, and each is checked', () => {
  const alerts = (args: string[], env = {}) =>
    jsonLines(run(['replay', 'one.csv', '--config', 'site.json', ...args], env).stdout).length;
  write('site.json', '{ "criticalHigh": 5.5, "httpPort": 8000 }');
  const variable = { VITALGATE_CRITICAL_HIGH: '6' };
  expect([alerts([]), alerts([], variable), alerts(['--critical-high', '5.6'], variable)]).toEqual([1, 0, 1]);
  expect(run(['replay', 'one.csv'], { VITALGATE_CRITICAL_HIGH: 'six' }).stderr).toMatch(
    /VITALGATE_CRITICAL_HIGH is invalid/,
  );
  write('site.json', '{ "criticalHihg": 5.5 }');
  expect(run(['replay', 'one.csv', '--config', 'site.json']).stderr).toMatch(/"criticalHihg" is not a setting/);
});

test('settings that are meant for serve never publish history to the live system', () => {
  expect(run(['replay', 'one.csv'], { VITALGATE_DATA: 'live' }).stderr).toContain('Replayed 1 event of');
  expect(existsSync(path('live'))).toBe(false);
});
