import fc from 'fast-check';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { openHistory } from '../../../shared/history/open';
import { piecesOf } from '../../../shared/history/pieces';
import { frame } from '../../../shared/hl7/mllp';
import { at, msh, obr, observation, obx, oru, pid } from '../../feeds';
import { temporaryFolder } from '../../logs';
import { holds } from '../../property';

async function open(files, options = {}) {
  const folder = temporaryFolder();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  const [messages, rejections] = [[], []];
  const history = await openHistory(folder, { ...options, onReject: (rejection) => rejections.push(rejection) });
  for await (const patient of history.patients()) messages.push(...patient.messages);
  return { messages, rejections, tally: history.tally, notes: [...history.notes] };
}

const lines = (...resources) => resources.map((each) => JSON.stringify(each)).join('\n');

test('pieces and their lines are the same wherever the chunks end', async () => {
  const text = fc.string({ unit: fc.constantFrom('a', '\r\n', '\n', '\rMSH|', '\r\nMSH|'), maxLength: 60 });
  await holds(
    fc.asyncProperty(text, fc.integer({ min: 1, max: 50 }), async (whole, size) => {
      const pieces = [];
      for await (const some of piecesOf(whole.match(new RegExp(`.{1,${size}}`, 'gs')) ?? [], /[\r\n](?=MSH\|)/g))
        pieces.push(...some);
      const starts = whole.split(/\r\n|\r|\n/).flatMap((line, index) => (line.startsWith('MSH|') ? [index + 1] : []));
      expect(pieces.map((piece) => piece.text).join('')).toBe(whole);
      expect(pieces.slice(1).map(({ line }) => line)).toEqual(starts);
    }),
    { seed: 6 },
  );
});

describe('files of HL7 messages', () => {
  const later = [msh({ 7: '202403011100+0000' }), pid(), obr({ 3: 'F2' }), obx({ 5: '4' })].join('\r');
  const both = [later, oru(obx())];

  test.each([
    ['a.hl7', both.join('\r')],
    ['a.hl7', `\ufeff${both.join('\r\r').replaceAll('\r', '\r\n')}\r\n`],
    ['messages.out', both.join('\n\n')],
    ['capture.bin', both.map(frame).join('')],
    ['batch.txt', ['FHS|^~\\&|A', 'BHS|^~\\&|A', ...both, 'BTS|2', 'FTS|1'].join('\n')],
    ['a.hl7.gz', gzipSync(both.join('\r'))],
  ])('%s (%#) is read in the order in which its messages were sent', async (name, content) => {
    expect(await open({ [name]: content })).toMatchObject({
      tally: { read: 2, used: 2 },
      messages: [
        { known: at('10:00'), events: [{ time: at('09:00'), status: 'final', value: { number: 6.5 } }] },
        { known: at('11:00'), events: [{ status: 'final', value: { number: 4 } }] },
      ],
    });
  });

  test('each message is accounted for, and a reading far ahead is refused', async () => {
    const ahead = oru(obx({ 3: '8867-4', 5: '80', 6: '', 14: '202503010900' }), obx());
    const { tally, rejections, messages } = await open({ 'a.hl7': [later, msh({ 9: 'SIU^S12' }), ahead].join('\n') });
    expect(tally).toEqual({
      read: 3,
      used: 1,
      rejected: 1,
      skipped: { 'a message type without results or movements': 1 },
    });
    expect(rejections).toMatchObject([{ line: 6, reason: expect.stringMatching(/^OBX-14/) }]);
    expect(messages.map(({ known }) => known)).toEqual([at('10:00'), at('11:00')]);
  });

  test('what gives the outcome away is left out', async () => {
    const { tally, messages } = await open({ 'a.hl7': oru(obx({ 2: 'ST', 3: '77^Code status', 5: 'DNR', 6: '' })) });
    expect([tally.skipped, messages]).toEqual([{ 'gives the outcome away': 1 }, []]);
  });

  test('times are read as UTC only in a file that has no offsets, and the summary says so', async () => {
    const bare = oru(obx()).replace('+0000', '');
    expect(await open({ 'a.hl7': bare })).toMatchObject({
      messages: [{ known: at('10:00') }],
      notes: [expect.stringContaining('UTC')],
    });
    expect((await open({ 'a.hl7': bare }, { timeZone: 'Europe/Berlin' })).messages[0].known).toBe(at('09:00'));
    expect((await open({ 'a.hl7': `${later}\r${bare}` })).rejections).toMatchObject([
      { reason: expect.stringContaining('--time-zone') },
    ]);
  });
});

describe('files of FHIR resources', () => {
  test('an export is joined across its files, and releases each event when it became known', async () => {
    const encounter = {
      resourceType: 'Encounter',
      id: 'V1',
      status: 'finished',
      subject: { reference: 'Patient/100' },
      period: { start: '2024-03-01T01:00:00Z', end: '2024-03-01T11:00:00Z' },
      location: [{ location: { reference: 'Location/l' } }],
    };
    const { messages, tally, rejections } = await open({
      'Encounter.ndjson': lines(encounter),
      'Location.ndjson.gz': gzipSync(lines({ resourceType: 'Location', id: 'l', name: 'MICU' })),
      'Observation.ndjson': `${lines(observation({ issued: '2024-03-01T10:00:00Z' }))}\n\n{"cut`,
      'Patient.json': JSON.stringify([{ resourceType: 'Patient', id: '100', gender: 'male' }], null, 2),
    });
    expect(
      messages.map(({ known, events }) => [known, ...events.map(({ type, value }) => value.category ?? type)]),
    ).toEqual([
      [at('01:00'), 'male', 'admission', 'MICU'],
      [at('10:00'), 'potassium'],
      [at('11:00'), 'discharge'],
    ]);
    expect(tally).toMatchObject({ read: 5, used: 3, rejected: 1 });
    expect(rejections).toMatchObject([{ line: 3, row: '{"cut' }]);
  });

  test('a potassium with no time at all still warns', async () => {
    const { messages } = await open({
      'a.ndjson': lines(observation(), observation({ id: 'o2', effectiveDateTime: '2024-03' })),
    });
    expect(messages.flatMap(({ events }) => events.map(({ type }) => type))).toEqual([
      'potassium',
      'unreadable-potassium',
    ]);
  });
});

test('in MIMIC on FHIR, a charted potassium counts only where the laboratory has none', async () => {
  const result = (id, table, code, value) =>
    observation({
      id,
      code: { coding: [{ system: `http://mimic.mit.edu/fhir/mimic/CodeSystem/mimic-${table}`, code }] },
      valueQuantity: { value, unit: 'mEq/L' },
    });
  const { messages, tally } = await open({
    'Observation.ndjson': lines(
      result('copy', 'chartevents-d-items', '227442', 6.5),
      result('lab', 'd-labitems', '50971', 6.5),
      result('alone', 'chartevents-d-items', '227442', 7),
    ),
  });
  expect(messages.flatMap(({ events }) => events.map(({ id, value }) => [id, value.category]))).toEqual([
    ['lab', null],
    ['alone', null],
  ]);
  expect(tally).toMatchObject({ read: 3, used: 2 });
});
