import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { loadModel } from '../../../shared/helstm/model';
import { asTable, CLI, finishedStays, workspace } from './command';

const { path, write, run } = workspace();
const SMALL = { neurons: 16, stateUnits: 16, summaryUnits: 16, folds: 2, epochs: 6, batchStays: 4 };
const train = (out: string) => [
  'train',
  'helstm',
  'a.csv',
  '--out',
  out,
  '--recipe',
  JSON.stringify(SMALL),
  '--seed',
  '7',
];
const evaluate = (...args: string[]) => JSON.parse(run(['evaluate', ...args, '--json']).stdout);
let trained: ReturnType<typeof run>;

beforeAll(() => {
  write('a.csv', asTable(finishedStays(56, 'a')));
  write(
    'b.csv',
    asTable(finishedStays(48, 'b')).replaceAll('Synthetic ICU', '<img src=x> ICU').replaceAll('spo2', 'site:pleth'),
  );
  trained = run(train('model'));
});

test('train says its backend, shows each epoch, and writes a model folder with its card', () => {
  expect(trained.stderr).toMatch(/TensorFlow.js backend: (WebAssembly|tfjs-node-gpu)/);
  expect(trained.stderr).toMatch(/Fold 2 of 2, epoch 1: loss [\d.]+, validation [\d.]+/);
  expect(trained.status).toBe(0);
  expect(readdirSync(path('model')).sort()).toEqual([
    'card.md',
    'model.json',
    'seen-patients.private.txt',
    'weights.safetensors',
  ]);
  const card = readFileSync(path('model/card.md'), 'utf8');
  expect(card).toContain(loadModel(path('model')).id);
  expect(card).toMatch(/Mortality at 24 h[\s\S]*no approved medical device[\s\S]*`heart-rate`[\s\S]*never inputs/);
  for (const file of readdirSync(path('model')))
    expect(readFileSync(path(`model/${file}`), 'latin1')).not.toContain('SYNTHETIC');
});

test('the model has learned, and evaluate leaves out the patients that it learned from', () => {
  const { leftOut, stays, tasks } = evaluate('a.csv', 'b.csv', '--model', 'model');
  expect([leftOut, stays]).toEqual([56, 48]);
  for (const name of ['mortality-24h', 'potassium-low', 'potassium-high'])
    expect(tasks[name].auroc.value).toBeGreaterThan(0.9);
});

test('a run that is killed resumes, and ends with the model of an unbroken one, on any number of threads', async () => {
  const child = spawn(process.execPath, [CLI, ...train('resumed'), '--threads', '1'], { cwd: path('') });
  child.stderr.on('data', (text) => /epoch 2/.test(text) && child.kill('SIGKILL'));
  await once(child, 'close');
  const { stderr } = run([...train('resumed'), '--threads', '1']);
  expect(stderr).toContain('Resuming');
  expect(stderr).not.toContain('Fold 1 of 2, epoch 1:');
  expect(loadModel(path('resumed')).id).toBe(loadModel(path('model')).id);
});

test("fine-tuning keeps a model's inputs and its list of patients, and adds the site's own", () => {
  const tuned = run([
    'train',
    'helstm',
    'b.csv',
    '--from',
    'model',
    '--out',
    'tuned',
    '--recipe',
    '{"folds":2,"epochs":1}',
  ]);
  expect(tuned.status).toBe(0);
  const types = (folder: string) => loadModel(path(folder)).manifest.inputs.map(({ type }) => type);
  expect(types('tuned')).toEqual([...types('model'), 'site:pleth']);
  expect(evaluate('a.csv', 'b.csv', '--model', 'tuned').leftOut).toBe(104);
  expect(evaluate('b.csv', '--model', 'tuned', '--include-seen').tasks['mortality-24h'].auroc.value).toBeGreaterThan(
    0.9,
  );
});

test.each([
  [['a.csv'], /--out DIR/],
  [['a.csv', '--out', '.'], /no model folder/],
  [['a.csv', '--out', 'm', '--recipe', '{"neurons":50}'], /neurons/],
  [['a.csv', '--out', 'm', '--recipe', '{"nuerons":64}'], /nuerons/],
])('train %j says what is wrong', (args, cause) => {
  expect(run(['train', 'helstm', ...args])).toMatchObject({ status: 1, stderr: expect.stringMatching(cause) });
});

test.each([
  ['checkpoints/epoch40.pt', 'weights', /holds checkpoints/],
  ['model.json', '{"format": 1, "kind": "postop", "weightsSha256": ""}', /no helstm model/],
])('training leaves a folder with %s alone', (file, content, refusal) => {
  const out = `other-${content.length}`;
  mkdirSync(dirname(path(`${out}/${file}`)), { recursive: true });
  write(`${out}/${file}`, content);
  expect(run(train(out)).stderr).toMatch(refusal);
  expect(readFileSync(path(`${out}/${file}`), 'utf8')).toBe(content);
});

test("a model holds no record number and no one patient's words, and admits to a base of unknown patients", () => {
  const rows = Array.from({ length: 40 }, (_, index) => [`c${index}`, 'v', 'mrn', 7654321 + 1009 * index]);
  for (let stay = 0; stay < 6; stay++) rows.push(['regular', `r${stay}`, 'next-of-kin', 'Jane Example']);
  const extra = rows.flatMap(([patient, stay, type, value]) =>
    [
      ['icu-admission', ''],
      [type, value],
      ['discharge', ''],
    ].map((cells, hour) => [patient, `2024-01-01T0${hour}:00Z`, ...cells, stay, ''].join()),
  );
  write('c.csv', asTable(finishedStays(48, 'c')) + extra.join('\n'));
  cpSync(path('model'), path('shared'), { recursive: true });
  rmSync(path('shared/seen-patients.private.txt'));
  run(['train', 'helstm', 'c.csv', '--from', 'shared', '--out', 'own', '--recipe', '{"folds": 2, "epochs": 1}']);
  const manifest = readFileSync(path('own/model.json'), 'utf8');
  expect(manifest).toContain('"mrn"');
  expect(manifest).not.toMatch(/7654321|Jane/);
  expect(run(['evaluate', 'a.csv', '--model', 'own', '--json']).stderr).toContain('could not be left out');
});

test("the report stands alone, and a unit's name stays text in it", () => {
  expect(run(['evaluate', 'b.csv', '--report', 'report.html']).status).toBe(0);
  const page = readFileSync(path('report.html'), 'utf8');
  for (const part of [
    'ROC',
    'Precision and recall',
    'Calibration',
    'Alerts a patient-day',
    'Lead times',
    'NEWS2',
    'Age: ',
    'Sex: male',
  ]) {
    expect(page).toContain(part);
  }
  expect(page).toContain('Unit: &#60;img src=x&#62; ICU');
  expect(page).not.toMatch(/<img|<script|https?:|SYNTHETIC|NaN/);
});

test('evaluate picks thresholds for a budget', () => {
  const { alerts } = evaluate('b.csv', '--pick-thresholds', '--mortality-budget', '0.06');
  expect(alerts.mortality.raises).toBeGreaterThan(0);
  expect(alerts.mortality.raisesPerPatientDay).toBeLessThanOrEqual(0.06);
  expect(evaluate('b.csv').alerts.mortality.raisesPerPatientDay).toBeGreaterThan(0.06);
  expect(alerts.mortality.precision).toBe(1);
});

test('evaluate reads the live log as it does a file, with the outcomes from its deaths and discharges', () => {
  expect(run(['replay', 'b.csv', '--data', 'live']).status).toBe(0);
  const results = evaluate('--data', 'live');
  expect(results.tasks['mortality-24h'].outcomes).toBe(6);
  expect(results).toEqual(evaluate('b.csv'));
});
