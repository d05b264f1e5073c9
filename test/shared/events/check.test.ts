import fc from 'fast-check';
import { checkEvent, checkMessage, MAX_EVENTS_PER_MESSAGE, Refusal } from '../../../shared/events/check';
import { clinicalEvent } from '../../../shared/events/event';
import { parseResult, plainNumber } from '../../../shared/events/result';
import { HOUR_MS } from '../../../shared/time';

const NOW = Date.UTC(2024, 2, 1);
const result = (type, text, unit = null, details = {}) => clinicalEvent(type, parseResult(text, unit), NOW, details);
const check = (...args) => checkEvent(result(...args), NOW);

test.each([
  ['potassium', '6.1', 'mEq/L', 6.1],
  ['potassium', '6.0', 'meq/l', 6],
  ['potassium', '2.8', 'MMOLL', 2.8],
  ['potassium', '6,1 mmol/L', null, 6.1],
  ['potassium', '6.1 s/p dialysis', null, 6.1],
  ['glucose', '5 mmol/L (fasting)', null, 90.08],
  ['weight', '100 pounds', null, 45.359237],
  ['creatinine', '88.42', 'µmol/L', 1],
  ['glucose', '5', 'mmol/L', 90.08],
  ['temperature', '98.6', '[degF]', 37],
  ['fio2', '40', null, 0.4],
  ['fio2', '0.4', '%', 0.4],
  ['wbc', '7.5', 'x10^9/L', 7.5],
  ['weight', '065.88', 'kg', 65.88],
  ['age', '300', null, 90],
])('%s %s %s is %d in its own unit', (type, text, unit, number) => {
  expect(check(type, text, unit)).toMatchObject({ type, value: { number, unit: null } });
});

test.each([
  ['>6.5', 6.5, 'above', null],
  ['>= 6', 6, 'at_least', null],
  ['LESS THAN 10', 10, 'below', null],
  ['<10', 10, 'below', null],
  ['6.8 NOT HEMOLYZED', 6.8, 'exact', 'NOT HEMOLYZED'],
  ['1,234.5', 1234.5, 'exact', null],
  ...['HEMOLYZED', '<>23', '120/80', '3-5', '1,234', '0x10', '1e999'].map((text) => [text, null, 'exact', text]),
])('the result %s', (given, number, bound, text) => {
  expect(parseResult(given)).toMatchObject({ number, bound, text });
});

test('the fast path for numbers agrees with Number', () => {
  const digits = fc.stringMatching(/^\d{1,7}(\.\d{1,7})?$/);
  fc.assert(
    fc.property(digits, (text) => plainNumber(text) === Number(text)),
    { seed: 1, numRuns: 2000 },
  );
});

test.each([
  '2823-3',
  'http://loinc.org|6298-4',
  'K',
  'K+',
  ' POTASSIUM ',
  'Potassium, Serum',
  'potassium (whole blood)',
])('%s is potassium', (type) => expect(check(type, '6.5').type).toBe('potassium'));

test.each(['2828-2', 'Potassium, Urine', 'potassium in pleural fluid', 'Potassium Chloride', 'vitamin K'])(
  '%s is not',
  (type) => expect(check(type, '20').type).not.toMatch(/^(unreadable-)?potassium$/),
);

test.each([
  ['temperature', '97.2', 'Cel', /plausible range/],
  ['heart-rate', '9999', null, /plausible range/],
  ['height', '-1', null, /plausible range/],
  ['glucose', '5', 'furlongs', /^unit: "furlongs"/],
  ['sex', 'sometimes', null, /none of female, male/],
  ['potassium', 'HEMOLYZED', null, /not a number/],
])('%s %s %s is refused with nothing in its place', (type, text, unit, reason) => {
  expect(check(type, text, unit)).toEqual(new Refusal(expect.stringMatching(reason), null));
});

test.each([
  ['unit', result('K', '6.9', 'mg/dL'), NOW],
  ['value', result('K', '69'), NOW],
  ['value', result('K', '6.8-7.0'), NOW],
  ['value', clinicalEvent('K', { number: NaN }, NOW - HOUR_MS), NOW - HOUR_MS],
  ['id', result('K', '6.9', null, { id: 'x'.repeat(300) }), NOW],
  ['time', clinicalEvent('K', { number: 6.9 }, NOW + 365 * 24 * HOUR_MS), NOW],
  ['time', clinicalEvent('K', { number: 6.9 }, NaN), NOW],
])('a potassium refused for its %s leaves a warning event', (field, event, time) => {
  const { reason, replacement } = checkEvent(event, NOW);
  expect(reason).toMatch(new RegExp(`^${field}: `));
  expect(replacement).toMatchObject({ type: 'unreadable-potassium', time, value: { text: reason } });
  expect(checkEvent(replacement, NOW)).toBe(replacement);
});

test('a potassium keeps its number under a comment of any length', () => {
  const event = clinicalEvent('potassium', { number: 7, text: 'x'.repeat(200_000) }, NOW);
  expect(checkEvent(event, NOW).value.number).toBe(7);
});

test('a version with an id needs no number', () => {
  expect(check('K', '', null, { id: 'a', status: 'withdrawn' })).toMatchObject({
    type: 'potassium',
    status: 'withdrawn',
  });
  expect(check('K', 'HEMOLYZED', null, { id: 'a' }).value).toMatchObject({ number: null, text: 'HEMOLYZED' });
});

test('an oversize message keeps its potassium', () => {
  const events = [...Array(MAX_EVENTS_PER_MESSAGE).fill(result('heart-rate', '80')), result('K', '7')];
  const refuse = jest.fn();
  expect(checkMessage({ patient: 'p', known: NOW, events }, refuse).events).toEqual([result('potassium', '7')]);
  expect(refuse).toHaveBeenCalledTimes(1);
});

test('checking twice changes nothing, and a clean message is returned itself', () => {
  const event = fc
    .tuple(
      fc.constantFrom('K', 'fio2', 'temp', 'age', 'sex', 'icu-type', 'Admission', 'local', ''),
      fc.constantFrom('', '0.4', '3', '40', '98.6', '300', '>7', 'F', 'bad', '1-2'),
      fc.constantFrom(null, '%', 'degF', 'mEq/L', 'bad'),
      fc.record({ id: fc.constantFrom(null, 'a'), status: fc.constantFrom('final', 'withdrawn') }),
    )
    .map((args) => result(...args));
  fc.assert(
    fc.property(fc.array(event), (events) => {
      const once = checkMessage({ patient: 'p', known: NOW, events }, () => undefined);
      const refuse = jest.fn();
      expect(checkMessage(once, refuse)).toEqual(once);
      expect(refuse).not.toHaveBeenCalled();
    }),
    { seed: 1, numRuns: 300 },
  );
  const clean = { patient: 'p', known: NOW, events: [result('potassium', '4'), result('local', 'x')] };
  expect(checkMessage(clean, jest.fn())).toBe(clean);
});
