import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePorts } from '../../infra/servers';
import { openHistory } from '../../shared/history/open';
import { frame } from '../../shared/hl7/mllp';
import { bundle, loinc, msh, obr, observation, obx, pid, segment, sender } from '../feeds';
import { LOGS, read, temporaryFolder, until } from '../logs';
import { replayed, startServe } from './live';

const START = Date.UTC(2024, 2, 1, 6);
const iso = (hours) => new Date(START + hours * 3_600_000).toISOString();
const dtm = (hours) => `${iso(hours).replace(/\D/g, '').slice(0, 12)}+0000`;

/** A day in intensive care after two hours on a ward. Each panel is [hour taken, hour known, results]. */
const PANELS = Array.from({ length: 12 }, (_, index) => {
  const hour = 3 + 2 * index;
  const vitals = [
    ['8867-4', 80 + 4 * index, '/min'],
    ['8480-6', 125 - 4 * index, 'mm[Hg]'],
    ['9269-2', 15 - index, ''],
  ];
  const labs = [
    ['2823-3', 4 + index / 4, 'mmol/L'],
    ['2160-0', 90 + 20 * index, 'umol/L'],
  ];
  return [
    [hour, hour, vitals],
    [hour - 0.5, hour + 0.5, labs],
  ];
}).flat();

const person = pid({ 7: '19500101', 8: 'F' });
const adt = (trigger, hour, unit) =>
  [msh({ 7: dtm(hour), 9: `ADT^${trigger}` }), person, segment('PV1', { 3: unit, 19: 'V1' })].join('\r');
const HL7 = [
  adt('A01', 0, 'Ward'),
  adt('A02', 2, 'MICU'),
  ...PANELS.map(([taken, known, results], index) =>
    [
      msh({ 7: dtm(known) }),
      person,
      obr({ 3: `F${index}`, 7: dtm(taken) }),
      ...results.map(([code, value, unit]) => obx({ 3: `${code}^^LN`, 5: value, 6: unit })),
    ].join('\r'),
  ),
];

const PATIENT = { resourceType: 'Patient', id: '100', birthDate: '1950-01-01', gender: 'female' };
const ENCOUNTER = {
  resourceType: 'Encounter',
  id: 'V1',
  status: 'in-progress',
  subject: { reference: 'Patient/100' },
  period: { start: iso(0) },
  location: [{ location: { display: 'Ward' } }, { location: { display: 'MICU' }, period: { start: iso(2) } }],
};
const OBSERVATIONS = PANELS.flatMap(([taken, known, results], index) =>
  results.map(([code, value, unit]) =>
    observation({
      id: `${index}-${code}`,
      code: loinc(code),
      effectiveDateTime: iso(taken),
      issued: iso(known),
      valueQuantity: { value, unit },
    }),
  ),
);

const ROWS = [
  ...[
    [0, 'admission', ''],
    [0, 'location', 'Ward'],
    [0, 'age', 74],
    [0, 'sex', 'female'],
    [2, 'location', 'MICU'],
  ].map(([hour, type, value]) => ({
    patient: '100',
    time: iso(hour),
    type,
    value,
    unit: '',
    stay: 'V1',
    recorded: iso(hour),
  })),
  ...PANELS.flatMap(([taken, known, results]) =>
    results.map(([type, value, unit]) => ({
      patient: '100',
      time: iso(taken),
      type,
      value,
      unit,
      stay: '',
      recorded: iso(known),
    })),
  ),
];
const TABLE = [Object.keys(ROWS[0]), ...ROWS.map(Object.values)].join('\n');

async function replayFile(name, content) {
  const file = join(temporaryFolder(), name);
  writeFileSync(file, content);
  const history = await openHistory(file, {});
  const messages = [];
  for await (const patient of history.patients()) messages.push(...patient.messages);
  expect(history.tally.used).toBe(history.tally.read);
  return replayed(messages)['risk-scores'];
}

test('one stay gives the same scores from files of HL7, of FHIR and a plain table', async () => {
  const scores = await replayFile('stay.csv', TABLE);
  expect(new Set(scores.map(({ mortality }) => mortality)).size).toBeGreaterThan(20);
  const resources = [PATIENT, ENCOUNTER, ...OBSERVATIONS];
  expect(await replayFile('stay.hl7', HL7.join('\n'))).toEqual(scores);
  expect(
    await replayFile(
      'stay.ndjson',
      resources
        .map((each) => JSON.stringify(each))
        .reverse()
        .join('\n'),
    ),
  ).toEqual(scores);
  expect(
    await replayFile('stay.json', JSON.stringify(bundle(...resources.map((resource) => ({ resource }))), null, 2)),
  ).toEqual(scores);
});

describe('live, it ends on the same score', () => {
  const post = (url, body) => fetch(url, { method: 'POST', body: JSON.stringify(body) }).then((reply) => reply.text());
  const risks = ({ stay, hours, mortality, potassiumLow, potassiumHigh }) => ({
    stay,
    hours,
    mortality,
    potassiumLow,
    potassiumHigh,
  });
  const SENDERS = {
    async 'as HL7'(_, port) {
      const client = sender(port);
      client.socket.end(HL7.map(frame).join(''));
      await client.closed;
    },
    async 'as FHIR resources, one at a time and in reverse'(url) {
      for (const resource of [PATIENT, ENCOUNTER, ...OBSERVATIONS].reverse()) await post(`${url}/fhir`, resource);
    },
    'as plain events': (url) => post(`${url}/api/clinical-events`, ROWS),
  };

  test.each(Object.keys(SENDERS))('%s', async (name) => {
    const expected = risks((await replayFile('stay.csv', TABLE)).at(-1));
    const [mllpPort] = await freePorts(1);
    const server = await startServe({ ...(await LOGS.embedded()), mllpPort });
    // A stay that has been silent for a week has closed, so the server must live in the stay's own days.
    const ahead = Date.now() - Date.parse(iso(30));
    const now = Date.now;
    const clock = jest.spyOn(Date, 'now').mockImplementation(() => now() - ahead);
    await SENDERS[name](server.url, mllpPort).finally(() => clock.mockRestore());
    const latest = async () => risks((await read(server, 'risk-scores', 1)).at(-1));
    await until(async () => (await latest()).mortality === expected.mortality, 20_000).catch(() => {});
    expect(await latest()).toEqual(expected);
  });
});
