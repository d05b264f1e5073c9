import { cpSync, readFileSync, renameSync } from 'node:fs';
import { launchBrowser } from '../../../infra/browser';
import { freePorts } from '../../../infra/servers';
import { loadTextService } from '../../../services/cli/text-stages';
import { Client } from '../../../shared/client';
import { frame } from '../../../shared/hl7/mllp';
import { chain } from '../../../shared/stage/chain';
import { openEncoder } from '../../../shared/text/encoder';
import { msh, obr, obx, pid, segment, sender } from '../../feeds';
import { startServe, streams } from '../../guarantees/live';
import { afterTest, connect, LOGS, publish, read, temporaryFolder, until } from '../../logs';
import { at, event, message, PATIENT, runStored } from '../../scoring';
import { emptied, neverStoring, start } from '../../shared/runner/summing-stage';
import { jsonLines } from '../cli/command';
import { tinyModels } from './models';

const { path, write, run, said } = tinyModels();
const models = { postopModel: path('postop'), screeningModel: path('screening'), triageModel: path('triage') };
const stagesOf = async (service, options = {}) =>
  (await loadTextService(service, { ...models, ...options }, (setting) => openEncoder(setting, {}))).stages;

function predict(kind, text, ...flags) {
  write('cases.csv', text);
  const result = run(['predict', kind, 'cases.csv', '--model', kind, ...flags]);
  return { ...result, lines: jsonLines(result.stdout) };
}

function replayed(stages, messages) {
  const outputs = { assessments: [], referrals: [], 'alerts.postop': [], 'alerts.screening': [] };
  const listeners = Object.fromEntries(
    Object.keys(outputs).map((topic) => [topic, (record) => outputs[topic].push(record)]),
  );
  messages.forEach(chain(stages, PATIENT, listeners));
  return outputs;
}

const statuses = (records) => records.map(({ status }) => status);
const booking = (text, hours, details = {}, planned = 48) =>
  event('operation-booked', { text, category: new Date(at(planned)).toISOString() }, hours, { id: 'b1', ...details });
const began = (text, hours) => event('operation-began', { text }, hours);
const move = (type, hours, stay) => event(type, {}, hours, { stay });
const POSTOP_HEADER = 'age,sex,preop_hb,asa,diagnosis,operation';

describe('train and predict', () => {
  test('say what was left out, and keep notes that state the diagnosis out of screening', () => {
    expect(said.postop).toMatch(/rare is not predicted: 3 had it.*\nRows left out for having no label: 27/);
    expect(readFileSync(path('postop/card.md'), 'utf8')).toMatch(/`preop_hb` +\| `hemoglobin`/);
    expect(said.screening).toContain('already states the diagnosis: 2.');
  });

  test('give no alerts to an outcome that they cannot predict, and take no id for a variable', () => {
    const rows = Array.from({ length: 120 }, (_, id) => [id, 40 + (id % 30), Math.floor(id / 30) % 2].join());
    write('noise.csv', ['case,age,icu', ...rows].join('\n'));
    const encoder = JSON.parse(readFileSync(path('postop/model.json'), 'utf8')).encoder.name;
    const flags = ['--label', 'icu', '--encoder', encoder, '--recipe', '{"folds": 2, "epochs": 1}', '--out', 'noise'];
    expect(run(['train', 'postop', 'noise.csv', ...flags]).stdout).toContain('icu is not predicted clearly better');
    expect(JSON.parse(readFileSync(path('noise/model.json'), 'utf8'))).toMatchObject({
      outcomes: [{ thresholds: { warning: 1 } }],
      variables: [{ column: 'age' }],
    });
  });

  test('score every row in order, and note what was missing, unknown or cut', () => {
    const rows = [
      '60,M,8,I,cancer,Lung resection',
      '60,male,8,i,cancer,Hernia repair',
      ',F,eight,IX,,Lung resection',
      `60,M,80,I,${'pain '.repeat(70)},x`,
    ];
    const { lines } = predict('postop', [POSTOP_HEADER, ...rows].join('\n'), '--explain');
    expect(lines[0].risks.icuAdmission).toBeGreaterThan(0.7);
    expect(lines[1].risks.icuAdmission).toBeLessThan(0.2);
    expect(lines.map(({ notes }) => notes)).toEqual([
      [],
      [],
      [
        'missing: age, diagnosis',
        expect.stringMatching(/"eight" is not a number/),
        expect.stringMatching(/"IX" is no category/),
      ],
      [
        expect.stringMatching(/"80" is no plausible hemoglobin in g\/dL/),
        'diagnosis: the encoder read only the first 62 of 70 tokens',
      ],
    ]);
    // A reason's effect is the fall in the risk without it.
    const { effect } = lines[0].reasons.icuAdmission.find(({ column }) => column === 'preop_hb');
    const [without] = predict(
      'postop',
      `Cases\n\nSEX;Age;preop_hb;asa;diagnosis;operation\r\n;;;;;\r\nM;60,0;NA;I;cancer;Lung resection`,
    ).lines;
    expect(lines[0].risks.icuAdmission - without.risks.icuAdmission).toBeCloseTo(effect, 6);
  });

  test('name a missing column, and a row that cannot be read', () => {
    expect(predict('postop', 'age,sex,asa,operation\n60,M,I,x').stderr).toMatch(
      /lacks the columns preop_hb, diagnosis/,
    );
    const { lines, status } = predict('postop', `${POSTOP_HEADER}\nyears,,g/dL,,,\n60,M,8,I,a,b,c\n６０,Ｍ,8,I,a,b`);
    expect([status, ...lines.map((line) => Object.keys(line)[0])]).toEqual([1, 'error', 'error', 'risks']);
    expect(lines[2].notes).toEqual([]);
    expect(run(['predict', 'triage', 'cases.csv']).stderr).toMatch(/no triage model is shipped/);
  });

  test("take their model from its own setting, and not from the HE-LSTM's", () => {
    write('cases.csv', 'text\n眼痛');
    const settings = { VITALGATE_MODEL: 'icu', VITALGATE_TRIAGE_MODEL: 'triage' };
    expect(jsonLines(run(['predict', 'triage', 'cases.csv'], settings).stdout)).toMatchObject([{ department: 'Eyes' }]);
  });

  test('triage ranks departments, and is unsure of what it does not know', () => {
    const { lines } = predict('triage', 'text\n眼痛\n皮疹, 3\nZebra quartz');
    expect(lines).toMatchObject([
      { department: 'Eyes', unsure: false },
      { department: 'Skin', unsure: false },
      { unsure: true },
    ]);
    expect(lines[0].alternatives.reduce((sum, { probability }) => sum + probability, 0)).toBeCloseTo(1, 9);
  });
});

describe('postop', () => {
  const before = message(0, event('hemoglobin', 8, 0, { id: 'hb' }), event('age', 60, 0));
  const booked = message(1, booking('Lung resection', 1), event('diagnosis', { text: 'cancer' }, 1));

  test('scores a booking, again only when a value changes, and not on what follows the start', async () => {
    const later = [
      message(2, event('sodium', 140, 2), event('hemoglobin', 8, 2)),
      booked,
      message(3, event('hemoglobin', 9, 3)),
      message(50, event('hemoglobin', 15, 50)),
    ];
    const { assessments, 'alerts.postop': alerts } = replayed(await stagesOf('postop'), [
      before,
      booked,
      ...later,
      message(60, event('discharge', {}, 60)),
    ]);
    expect(assessments.map(({ status, known }) => [status, known])).toEqual([
      ['assessed', at(1)],
      ['assessed', at(3)],
      ['ended', at(60)],
    ]);
    expect(statuses(alerts)).toEqual(['raised', 'resolved']);
    expect(alerts[0].summary).toMatch(/^The risk of ICU admission after "Lung resection" is \d+%/);
    expect(alerts[0].reasons).toEqual(
      expect.arrayContaining([expect.objectContaining({ type: 'hemoglobin', value: 8, unit: 'g/dL' })]),
    );
  });

  test.each([
    ['a cancellation', message(2, booking(null, 2, { status: 'withdrawn' })), ['raised', 'retracted']],
    ['a change to a small operation', message(2, booking('Hernia repair', 2)), ['raised', 'retracted']],
    ['a second, small operation', message(2, booking('Hernia repair', 2, { id: 'b2' }, 300)), ['raised']],
    ["the end of the clinic's visit", message(2, event('discharge', {}, 2)), ['raised']],
    ['its start', message(48, event('operation-began', { text: 'Lung resection' }, 48)), ['raised']],
    ['a week', message(220, event('hemoglobin', 8, 220)), ['raised', 'resolved']],
    [
      'a week, by data that the model does not read',
      message(220, event('heart-rate', 80, 220)),
      ['raised', 'resolved'],
    ],
    ['a correction that keeps its time', message(2, booking('Hernia repair', 1)), ['raised', 'retracted']],
    ['another operation that day', message(30, began('Hernia repair', 30)), ['raised']],
    ['another operation in its place', message(49, began('Hernia repair', 49)), ['raised', 'resolved']],
    ['a change to another large operation', message(2, booking('Lung resection 2', 2)), ['raised', 'escalated']],
    [
      "another visit's discharge",
      [
        message(40, move('admission', 40, 'ward')),
        message(60, move('admission', 45, 'x-ray'), move('discharge', 60, 'x-ray')),
      ],
      ['raised'],
    ],
    [
      'the late end of an earlier visit',
      [message(60, move('admission', 1, 'clinic'), move('admission', 40, 'ward'), move('discharge', 60, 'clinic'))],
      ['raised'],
    ],
    [
      'a discharge beside visits that never ended',
      [
        message(
          90,
          move('admission', -2000, 'old'),
          move('admission', 1, 'clinic'),
          move('admission', 49, 'ward'),
          move('discharge', 90, 'ward'),
        ),
      ],
      ['raised', 'resolved'],
    ],
    [
      'paperwork that follows the discharge',
      [
        message(60, move('admission', 40, 'ward'), move('discharge', 60, 'ward')),
        message(84, booking('Lung resection', 84)),
      ],
      ['raised', 'resolved'],
    ],
  ])('after %s', async (_, next, expected) => {
    const { 'alerts.postop': alerts } = replayed(await stagesOf('postop'), [before, booked, next].flat());
    expect(statuses(alerts)).toEqual(expected);
  });

  test.each([
    ['with no date ends with the next operation', { text: 'Lung resection' }, [at(1), at(90)]],
    [
      'for a later stage outlasts the first',
      { text: 'Lung resection', category: new Date(at(900)).toISOString() },
      [at(1)],
    ],
  ])('a booking %s', async (_, value, expected) => {
    const first = message(48, began(value.category ? 'Lung resection' : 'Hernia repair', 48));
    const messages = [
      before,
      message(1, event('operation-booked', value, 1)),
      first,
      message(90, event('discharge', {}, 90)),
    ];
    expect(replayed(await stagesOf('postop'), messages)['alerts.postop'].map(({ known }) => known)).toEqual(expected);
  });

  test('a date of issue that lies ahead ends nothing', async () => {
    const { assessments } = replayed(await stagesOf('postop'), [
      before,
      booked,
      message(2, event('sodium', 140, 2, { issued: at(9000) })),
    ]);
    expect(statuses(assessments)).toEqual(['assessed']);
  });

  test('old operations neither alert nor hide a booking', async () => {
    const old = Array.from({ length: 20 }, (_, index) => began('Lung resection', -2000 - 50 * index));
    const { 'alerts.postop': alerts } = replayed(await stagesOf('postop'), [before, message(0, ...old), booked]);
    expect(alerts).toMatchObject([{ status: 'raised', known: at(1) }]);
  });

  test('a diagnosis that is stated again after the operation still counts', async () => {
    const stated = (hours) => message(hours, event('diagnosis', { text: 'cancer' }, hours, { id: 'd' }));
    const messages = [before, stated(0), message(1, booking('Lung resection', 1)), stated(120)];
    expect(statuses(replayed(await stagesOf('postop'), messages).assessments)).toEqual(['assessed']);
  });

  test('new thresholds take over at the next message', async () => {
    const [[first], [second]] = [
      await stagesOf('postop'),
      await stagesOf('postop', { postopThresholds: { resolve: 1, warning: 1, critical: 1 } }),
    ];
    const outputs = [];
    second
      .open(PATIENT, runStored(first, [before, booked], () => 'save').stored)
      .step(message(2, event('sodium', 140, 2)), (each) => outputs.push(each));
    expect(outputs).toMatchObject([{ risks: [{ band: 'low' }] }]);
  });
});

describe('a referral and a screening alert', () => {
  const admitted = message(0, move('admission', 0, 'v'), event('hemoglobin', 8, 0));
  const stated = (hours) =>
    message(
      hours,
      event('diagnosis', { text: '眼痛' }, hours, { id: 'd', stay: 'v' }),
      event('admission-note', { text: '主诉：上腹痛。' }, hours, { id: 'n', stay: 'v' }),
    );
  const discharged = message(80, move('discharge', 80, 'v'));

  test.each([
    ['outlast an update that states them again', [stated(1), stated(72)], ['assessed']],
    ['are not opened again after the discharge', [stated(1), discharged, stated(90)], ['assessed', 'ended']],
    ['are not opened by what is written up after it', [discharged, stated(90)], []],
    ['end with any data long after', [stated(1), message(2400, event('heart-rate', 80, 2400))], ['assessed', 'ended']],
  ])('%s', async (_, later, expected) => {
    const stages = [...(await stagesOf('triage')), ...(await stagesOf('screening'))];
    const { referrals, assessments } = replayed(stages, [admitted, ...later]);
    expect([statuses(referrals), statuses(assessments)]).toEqual([expected, expected]);
  });
});

test('a referral keeps its diagnoses however often they are stated', async () => {
  const stated = (hours) =>
    message(hours, ...['a', 'b', 'c'].map((text) => event('diagnosis', { text }, 0, { id: text, issued: at(hours) })));
  expect(replayed(await stagesOf('triage'), [0, 1, 2].map(stated)).referrals).toMatchObject([{ text: 'a; b; c' }]);
});

const COURSE = [
  message(0, event('admission', {}, 0), event('hemoglobin', 15, 0), event('diagnosis', { text: '眼痛' }, 0)),
  message(1, event('admission-note', { text: '主诉：上腹痛。现病史：3天。' }, 1), booking('Lung resection', 1)),
  message(2, event('hemoglobin', 8, 2), event('diagnosis', { text: '胃炎' }, 2)),
  message(3, event('sodium', 140, 3)),
  message(4, event('hemoglobin', 7.5, 4)),
  message(70, event('discharge', {}, 70)),
];

describe.each(Object.keys(LOGS))('on the %s transport', (kind) => {
  test.each(['postop', 'screening', 'triage'])(
    '%s publishes what replay does, through restarts with its snapshot, an old one or none',
    async (service) => {
      const log = await connect(await LOGS[kind](), 'serve');
      const stages = await stagesOf(service);
      const alterations = [undefined, neverStoring, undefined, emptied, neverStoring, emptied];
      for (const [index, each] of COURSE.entries()) {
        await log.transport.publish('clinical-events', PATIENT, Buffer.from('not Avro'));
        await publish(log, [each]);
        const expected = replayed(stages, COURSE.slice(0, index + 1));
        const running = stages.map((stage) => start(log, { stage, alter: alterations[index] }));
        await read(log, 'dead-letters', index + 1);
        for (const { output } of stages) await read(log, output, expected[output].length);
        await Promise.all(running.map(({ stop }) => stop()));
      }
      const expected = replayed(stages, COURSE);
      for (const { output } of stages) {
        expect(statuses(expected[output]).at(-1)).toMatch(/ended|resolved/);
        expect(streams(await read(log, output))).toEqual(streams(expected[output]));
      }
    },
  );
});

test('on Kafka, HL7 bookings, notes and diagnoses become alerts and referrals with the risks of predict', async () => {
  const [mllpPort] = await freePorts(1);
  const server = await startServe({ ...(await LOGS.kafka()), ...models, without: [], mllpPort, helstmThreads: 1 });
  const person = pid({ 7: '19640101', 8: 'M' });
  const { socket } = sender(mllpPort);
  afterTest(() => socket.destroy());
  for (const segments of [
    [msh(), person, obr(), obx({ 3: '718-7^Hb^LN', 5: '80', 6: 'g/L' })],
    [msh({ 9: 'SIU^S12' }), 'SCH|P1|F1', person, 'DG1|1||C34^cancer', 'RGS|1', 'AIS|1||L1^Lung resection|202403050800'],
    [
      msh({ 9: 'MDM^T02' }),
      person,
      segment('TXA', { 2: 'HP', 12: 'D1' }),
      'OBX|1|TX|||主诉：上腹痛。',
      'OBX|2|TX|||现病史：3天。',
    ],
    [msh({ 9: 'ADT^A04' }), pid({ 3: '200' }), 'PV1|1|E|ED', 'DG1|1||^眼痛|||A'],
  ])
    socket.write(frame(segments.join('\r')));

  const [[postop], [screening]] = [await read(server, 'alerts.postop', 1), await read(server, 'alerts.screening', 1)];
  expect(postop.risk).toBeCloseTo(
    predict('postop', `${POSTOP_HEADER}\n60,M,8,,cancer,Lung resection`).lines[0].risks.icuAdmission,
    6,
  );
  expect(screening.risk).toBeCloseTo(
    predict('screening', 'age,hemoglobin,note\n60,8,主诉：上腹痛。现病史：3天。').lines[0].risks.cancer,
    6,
  );
  expect(screening.reasons.map(({ type }) => type)).toEqual(expect.arrayContaining(['admission-note', 'hemoglobin']));
  const referral = (await read(server, 'referrals', 2)).find(({ patient }) => patient === '200');
  expect(referral).toMatchObject({ department: 'Eyes', unit: 'ED', unsure: false });
  expect((await new Client(server.url).triage('眼痛')).alternatives).toEqual(referral.alternatives);
  await expect(new Client(server.url).triage(' ')).rejects.toMatchObject({ status: 400 });
});

test("FHIR resources reach the patient's page, where their text stays text", async () => {
  const server = await startServe({ data: temporaryFolder(), ...models, without: [] });
  const subject = { reference: 'Patient/p7' };
  const resources = [
    { resourceType: 'Condition', id: 'c', subject, code: { text: '皮疹 <img src=x>' } },
    {
      resourceType: 'Appointment',
      id: 'a',
      status: 'booked',
      serviceType: [{ text: 'Lung resection' }],
      participant: [{ actor: subject }],
    },
    {
      resourceType: 'DocumentReference',
      id: 'd',
      subject,
      type: { text: 'Admission note' },
      content: [{ attachment: { data: btoa('CC: pain') } }],
    },
  ];
  const body = JSON.stringify({
    resourceType: 'Bundle',
    type: 'collection',
    entry: resources.map((resource) => ({ resource })),
  });
  expect(
    (await fetch(`${server.url}/fhir`, { method: 'POST', body, headers: { 'content-type': 'application/fhir+json' } }))
      .ok,
  ).toBe(true);
  await Promise.all([read(server, 'assessments', 2), read(server, 'referrals', 1)]);

  const browser = await launchBrowser();
  afterTest(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`${server.url}/#patient=p7`);
  for (const text of ['Risk of ICU admission', 'Risk of cancer', 'Skin', '皮疹 <img src=x>'])
    await page.getByText(text).first().waitFor();
  expect(await page.locator('.heat-map tbody th').allTextContents()).toEqual(
    expect.arrayContaining(['Operation', 'Diagnosis']),
  );
  expect(await page.locator('main img').count()).toBe(0);
}, 600_000);

test('without its encoder, postop says so and the other services run', async () => {
  cpSync(JSON.parse(readFileSync(path('postop/model.json'), 'utf8')).encoder.name, path('encoder'), {
    recursive: true,
  });
  run([
    'train',
    'postop',
    'postop.csv',
    '--out',
    'orphan',
    '--encoder',
    path('encoder'),
    '--label',
    'icu',
    '--text',
    'operation',
    '--recipe',
    '{"folds": 2, "epochs": 1}',
  ]);
  renameSync(path('encoder'), path('moved'));

  const server = await startServe({
    data: temporaryFolder(),
    postopModel: path('orphan'),
    without: [],
    encoderCache: temporaryFolder(),
  });
  await publish(server, [message(0, event('potassium', 7, 0), booking('Lung resection', 0))]);
  await read(server, 'alerts.potassium', 1);
  await until(async () =>
    (await new Client(server.url).status()).problems.includes(
      'The service postop is not running: its encoder cannot be fetched.',
    ),
  );
  await until(async () => (await fetch(`${server.url}/readyz`)).ok);
  expect(
    jsonLines(run(['predict', 'postop', 'postop.csv', '--model', 'orphan', '--encoder', 'moved']).stdout),
  ).toHaveLength(240);
});

test('replay writes postoperative alerts, and the events behind them make no ICU stay', () => {
  write('events.csv', 'patient,time,type,value\np,2024-03-01T08:00:00Z,Operation booked,Lung resection');
  const { stdout } = run([
    'replay',
    'events.csv',
    '--postop-model',
    'postop',
    '--postop-thresholds',
    '0,0,1',
    '--scores',
    '-',
  ]);
  expect(jsonLines(stdout)).toMatchObject([{ kind: 'postop', status: 'raised' }]);
});
