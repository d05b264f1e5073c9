import { deriveStays } from '../../../shared/stays/derive';
import { icuTest } from '../../../shared/stays/icu-units';
import { PatientRecord } from '../../../shared/stays/patient-record';
import { Timeline } from '../../../shared/stays/timeline';
import { at, hl7, msh, obr, obx, pid, segment, standing } from '../../feeds';

function adt(trigger, clock, { pv1 = {}, person = {}, occurred = '' } = {}) {
  const sent = `20240301${clock}+0000`;
  return hl7([
    msh({ 7: sent, 9: `ADT^${trigger}` }),
    segment('EVN', { 2: sent, 6: occurred && `20240301${occurred}` }),
    pid(person),
    segment('PV1', { 2: 'I', 3: 'WARD^4^B', 19: 'V1', 44: '202403010100', ...pv1 }),
  ]);
}

const story = (...readings) =>
  standing(...readings).map(({ type, time, value }) =>
    [new Date(time).toISOString().slice(11, 16), value.category ?? type].join(' '),
  );
const admitted = adt('A01', '0110');
const moved = adt('A02', '0310', { pv1: { 3: 'ICU' }, occurred: '0300' });
const ADMITTED = ['01:00 admission', '01:00 WARD'];

test('an admission gives the stay, unit, bed, birth and sex', () => {
  expect(adt('A01', '0110', { person: { 7: '19500101', 8: 'M' } }).events).toMatchObject([
    { type: 'admission', stay: 'V1', time: at('01:00') },
    { type: 'location', stay: 'V1', value: { category: 'WARD', text: '4 B' } },
    { type: 'birth', time: Date.UTC(1950, 0, 1) },
    { type: 'sex', value: { category: 'male' } },
  ]);
});

test('only the registration of an outpatient is a visit to a clinic, until an admission replaces it', () => {
  const arrival = (...readings) => story(...readings)[0];
  const registered = (patientClass) => adt('A04', '0105', { pv1: { 2: patientClass } });
  expect(['O', 'R', 'E', ''].map((each) => arrival(registered(each)))).toEqual([
    '01:00 outpatient',
    '01:00 outpatient',
    '01:00 admission',
    '01:00 admission',
  ]);
  expect(arrival(registered('O'), adt('A01', '0110', { pv1: { 2: 'O' } }))).toBe('01:00 admission');
});

test('a transfer and a discharge are dated when they happened', () => {
  const left = adt('A03', '0900', { pv1: { 45: '202403010800' } });
  expect(story(left, moved, admitted)).toEqual([...ADMITTED, '03:00 ICU', '08:00 discharge']);
});

test.each([
  [{ pv1: { 36: '20' } }, '09:00 death'],
  [{ person: { 30: 'Y' } }, '09:00 death'],
  [{ person: { 29: '202403010730' } }, '07:30 death'],
])('%j on a discharge is a death', (fields, death) => expect(story(adt('A03', '0900', fields))).toContain(death));

test('an update reports a death, and moves nobody', () => {
  expect(story(adt('A08', '0900', { person: { 29: '202403010730' } }))).toEqual(['07:30 death']);
});

test('an update that deletes the time of death takes the death back', () => {
  const died = adt('A08', '0900', { person: { 29: '202403010730' } });
  expect(story(died, adt('A08', '0910', { person: { 29: '""', 30: 'N' } }))).toEqual([]);
  for (const [clock, pv1] of [
    ['0900', {}],
    ['0910', { 36: '20' }],
  ])
    expect(story(died, adt('A08', clock, { person: { 29: '""', 30: 'N' }, pv1 }))).toEqual(['07:30 death']);
  expect(story(died, adt('A08', '0910', { person: { 30: 'N' } }))).toEqual(['07:30 death']);
});

describe('an admission from the emergency room, with PV1-44 still at the registration', () => {
  const to = (unit, trigger, clock, occurred) => adt(trigger, clock, { pv1: { 3: unit }, occurred });
  const registered = to('ER', 'A04', '0100');

  test.each([
    ['at once', [to('CCU', 'A01', '0500')], '01:00'],
    ['after a move', [to('ER2', 'A02', '0200'), to('CCU', 'A01', '0500', '0450')], '04:50'],
    ['after a discharge', [to('ER', 'A03', '0445'), to('CCU', 'A01', '0500', '0450')], '04:50'],
    ['by a transfer in the same minute', [to('CCU', 'A02', '0100')], '01:00'],
  ])('reaches intensive care %s', (_, later, entered) => {
    const [stay] = deriveStays('p', standing(registered, ...later), new Timeline(), icuTest());
    expect(stay).toMatchObject({ unit: 'CCU', ended: null, hourZero: at(entered) });
  });

  test('is cancelled whole', () => {
    const record = new PatientRecord('p', icuTest());
    for (const event of [to('CCU', 'A01', '0500', '0450'), adt('A11', '0600')].flatMap(({ events }) => events))
      record.add(event, at('06:00'));
    record.derive();
    expect(record.stays).toEqual([]);
  });

  test('is not moved by a repeat, nor by a registration that is entered late', () => {
    const later = [to('CCU', 'A01', '0900', '0900'), to('ER', 'A04', '0910', '0910')];
    const [stay] = deriveStays('p', standing(to('CCU', 'A01', '0500', '0450'), ...later), new Timeline(), icuTest());
    expect(stay).toMatchObject({ unit: 'CCU', hourZero: at('04:50') });
  });
});

test('A11 cancels an admission, with or without a visit id', () => {
  expect(story(admitted, adt('A11', '0200'))).toEqual([]);
  const pv1 = { 19: '' };
  expect(story(adt('A04', '0110', { pv1 }), adt('A11', '0200', { pv1 }))).toEqual([]);
});

test('A12 cancels a transfer, and puts the patient back even where it does not say which', () => {
  expect(story(admitted, moved, adt('A12', '0400', { occurred: '0300' }))).toEqual([...ADMITTED, '04:00 WARD']);
  expect(story(admitted, moved, adt('A12', '0400')).at(-1)).toBe('04:00 WARD');
});

test('A13 cancels a discharge and its death, and a later discharge stands', () => {
  const cancelled = [admitted, adt('A03', '0500', { pv1: { 36: '20' } }), adt('A13', '0600')];
  expect(story(...cancelled)).toEqual([...ADMITTED, '06:00 WARD']);
  expect(story(...cancelled, adt('A03', '0900')).at(-1)).toBe('09:00 discharge');
});

test('two visits without ids stay two', () => {
  const visits = ['0100', '0800'].map((clock) => adt('A01', clock, { pv1: { 3: '', 19: '', 44: '' } }));
  expect(story(...visits)).toEqual(['01:00 admission', '08:00 admission']);
});

test('pending movements and results move nobody', () => {
  expect(adt('A15', '0200').events).toEqual([]);
  expect(hl7([msh(), pid(), 'PV1|1|I|ICU', obr(), obx()]).events).toMatchObject([{ type: 'potassium' }]);
});

test.each(['A18', 'A34', 'A40', 'A47'])('%s is refused as a merge', (trigger) => {
  expect(adt(trigger, '0200')).toMatchObject({ events: [], faults: [expect.stringContaining('merge')] });
});
