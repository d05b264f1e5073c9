import { createStages } from '../../../services/cli/stages';
import { readPlainEvents } from '../../../shared/feeds/plain';
import { loadFeedSettings } from '../../../shared/feeds/settings';
import { chain } from '../../../shared/stage/chain';
import { fhir, hl7, loinc, numbers, observation, obr, obx, oru, RECEIVED, standing, summary } from '../../feeds';

const plain = (body) => summary(readPlainEvents(JSON.stringify(body), loadFeedSettings({}), RECEIVED));

/** One result, as each feed would write it. */
const FEEDS = {
  hl7: ({ code, value, unit, note, time, id }) =>
    hl7(
      oru(
        obr({ 3: id }),
        obx({ 3: `${code}^^LN`, 5: value, 6: unit, 14: time.replace(/[-:T]/g, '').replace('Z', '+0000') }),
        `NTE|1||${note ?? ''}`,
      ),
    ),
  fhir({ code, value, unit, note, time, id }) {
    const [, comparator, number] = /^([<>]?)(-?[\d.]+)$/.exec(value) ?? [];
    const valueQuantity = number && { value: Number(number), comparator: comparator || undefined, unit };
    const written = number ? { valueQuantity } : { valueQuantity: undefined, valueString: value };
    return fhir(observation({ id, code: loinc(code), effectiveDateTime: time, note: [{ text: note }], ...written }));
  },
  json: ({ code, value, unit, note, time, id }) =>
    plain({ patient: '100', type: code, value, unit, time, id, text: note }),
};

function alertsOf({ messages }) {
  const alerts = [];
  const take = chain(createStages({}, ['critical-results']), '100', {
    'alerts.potassium': (alert) => alerts.push(alert),
  });
  messages.forEach((message) => take(message));
  return alerts;
}
const critical = (reading) => alertsOf(reading).filter(({ severity }) => severity === 'critical');

describe.each(Object.keys(FEEDS))('through %s', (feed) => {
  const read = (result) =>
    FEEDS[feed]({ code: '2823-3', unit: 'mmol/L', time: '2024-03-01T09:00:00Z', id: 'a', ...result });

  test.each([
    ['2823-3', '4.2', 'mEq/L', 'potassium', 4.2],
    ['2823-3', '4.2', 'meq/l', 'potassium', 4.2],
    ['2823-3', '4.2', 'MMOLL', 'potassium', 4.2],
    ['2160-0', '88.42', 'µmol/L', 'creatinine', 1],
    ['2345-7', '5', 'mmol/L', 'glucose', 90.08],
    ['8310-5', '98.6', '[degF]', 'temperature', 37],
    ['3150-0', '40', '%', 'fio2', 0.4],
    ['3150-0', '0.4', '', 'fio2', 0.4],
    ['29463-7', '065.88', 'kg', 'weight', 65.88],
  ])('%s %s %s is %s %d', (code, value, unit, type, number) => {
    expect(read({ code, value, unit })).toMatchObject({
      faults: [],
      events: [{ type, value: { number, unit: null } }],
    });
  });

  test('an unknown unit is refused by name, and warns of an unreadable potassium', () => {
    const reading = read({ value: '6.5', unit: 'furlongs' });
    expect(reading.faults).toEqual([expect.stringMatching(/(OBX-6|unit).*"furlongs"/)]);
    expect(alertsOf(reading)).toMatchObject([{ severity: 'warning', direction: null }]);
  });

  test('potassium in urine raises no alert', () => {
    const reading = read({ code: '2828-2', value: '20' });
    expect([reading.events[0].type, alertsOf(reading)]).toEqual(['urine-potassium', []]);
  });

  test.each([
    ['8310-5', '97.2', 'Cel'],
    ['8867-4', '9999', '/min'],
    ['29463-7', '-1', 'kg'],
  ])('%s %s %s is no measurement', (code, value, unit) => {
    expect(read({ code, value, unit })).toMatchObject({ events: [], faults: [expect.stringContaining('plausible')] });
  });

  test('>6.5 keeps its bound and alerts', () => {
    expect(critical(read({ value: '>6.5' }))).toMatchObject([
      { direction: 'high', reasons: [{ value: 6.5, bound: 'above' }] },
    ]);
  });

  test.each(['LESS THAN 10', '<10', 'HEMOLYZED'])('%s gives no exact number and no critical alert', (value) => {
    const reading = read({ value });
    expect(reading.events.filter(({ value }) => value.number !== null && value.bound === 'exact')).toEqual([]);
    expect(critical(reading)).toEqual([]);
  });

  test.each(['HEMOLYZED', 'NOT HEMOLYZED'])('a high potassium with the comment %s alerts and quotes it', (note) => {
    expect(critical(read({ value: '6.8', note }))).toMatchObject([{ reasons: [{ value: 6.8, text: note }] }]);
  });

  test('exactly 6.0 and 2.8 meet the limits', () => {
    const directions = ['6.0', '5.9', '2.9', '2.8'].map((value) => critical(read({ value }))[0]?.direction);
    expect(directions).toEqual(['high', undefined, undefined, 'low']);
  });

  test('two specimens of one time are two events', () => {
    expect(numbers(standing(read({ value: '4.1' }), read({ value: '6.6', id: 'b' })))).toEqual([4.1, 6.6]);
  });

  test('a reading dated a year ahead is refused, and moves no clock', () => {
    const time = '2025-03-01T09:00:00Z';
    expect(read({ code: '8867-4', value: '80', unit: '', time })).toMatchObject({
      events: [],
      faults: [expect.stringContaining('ahead')],
    });
    expect(read({ value: '6.5', time }).messages).toMatchObject([
      { known: RECEIVED, events: [{ type: 'unreadable-potassium', time: RECEIVED }] },
    ]);
  });
});

describe('plain events', () => {
  const row = { patient: 7, time: '2024-03-01T09:00:00Z', type: 'heart-rate', value: 80 };

  test('rows of one patient form one message, which is known when it arrives', () => {
    const place = { ...row, type: 'location', value: '4 West', recorded: '2020-01-01T00:00:00Z' };
    expect(plain([row, { ...row, patient: 8 }, place]).messages).toMatchObject([
      {
        patient: '7',
        known: RECEIVED,
        events: [{ type: 'heart-rate' }, { value: { category: '4 West', number: null } }],
      },
      { patient: '8' },
    ]);
  });

  test.each([
    [{ patient: '' }, '[1].patient'],
    [{ time: '01/03/2024' }, '[1].time'],
    [{ time: '2024-03-01T09:00:00' }, '--time-zone'],
    [{ status: 'done' }, '[1].status'],
    [{ value: { number: 3 } }, '[1].value'],
    [{ units: 'kPa' }, '"units"'],
  ])('%j is refused alone', (change, named) => {
    expect(plain([row, { ...row, ...change }])).toMatchObject({
      events: [{}],
      faults: [expect.stringContaining(named)],
    });
  });
});
