import type { Alert, ClinicalMessage } from '../../schemas/records';
import { criticalResultsStage } from '../../services/critical-results/stage';
import { checkMessage, MAX_TEXT_LENGTH } from '../../shared/events/check';
import { MAX_VALUE_BYTES } from '../../shared/transport/records';
import { at, event, message, PATIENT, replay } from '../scoring';

const stage = criticalResultsStage({ low: 2.8, high: 6 });
const potassium = (value: Parameters<typeof event>[1], hours: number, details = {}) =>
  event('potassium', value, hours, details);
const alertsOf = (...messages: ClinicalMessage[]) =>
  replay(
    messages.map((each) => checkMessage(each, () => undefined)),
    [stage],
  ).alerts;
const life = (...messages: ClinicalMessage[]) =>
  alertsOf(...messages).map(({ status, revision }) => `${status} ${revision}`);

test.each([
  [{ number: 6 }, 'high'],
  [{ number: 2.8 }, 'low'],
  [{ number: 6.5, bound: 'above' }, 'high'],
  [{ number: 2, bound: 'below' }, 'low'],
] as const)('%j alerts with no stay and no model', (value, direction) => {
  expect(alertsOf(message(1, potassium(value, 0)))).toMatchObject([
    { kind: 'potassium', basis: 'measured', direction, severity: 'critical', status: 'raised', stay: null },
  ]);
});

test.each([{ number: 5.99 }, { number: 2.81 }, { number: 10, bound: 'below' }, { text: 'HEMOLYZED' }] as const)(
  '%j does not alert',
  (value) => expect(alertsOf(message(1, potassium(value, 0, { id: 'a' })))).toEqual([]),
);

test('a comment is quoted, and never judged', () => {
  const [alert] = alertsOf(message(1, potassium({ number: 7.1, text: 'HEMOLYZED' }, 0)));
  expect(alert.summary).toBe('Potassium is 7.1 mmol/L ("HEMOLYZED"), which is critically high.');
});

test('each new critical result notifies again, under one id, and a resend or confirmation does not', () => {
  const first = potassium(6.4, 0, { id: 'a', status: 'preliminary' });
  const messages = [first, first, { ...first, status: 'final' as const }, potassium(6.4, 3)].map((each, hour) =>
    message(hour + 1, each),
  );
  expect(life(...messages)).toEqual(['raised 1', 'escalated 2']);
  expect(new Set(alertsOf(...messages).map(({ id }) => id)).size).toBe(1);
});

test('only a later sample within the limits resolves it', () => {
  const idle = [
    potassium(4, 1),
    potassium(4, 2),
    potassium({ number: 10, bound: 'below' }, 3),
    event('urine-potassium', 4, 3),
    event('discharge', {}, 4),
  ];
  const messages = [
    message(3, potassium(6.4, 2)),
    ...idle.map((each) => message(5, each)),
    message(900, event('heart-rate', 70, 900)),
  ];
  expect(life(...messages)).toEqual(['raised 1']);
  expect(life(...messages, message(901, potassium(5.9, 901)))).toEqual(['raised 1', 'resolved 2']);
});

test('a result alerts however late it comes', () => {
  expect(life(message(1, event('death', {}, 1)), message(24 * 60, potassium(7, 0)))).toEqual(['raised 1']);
  expect(life(message(5, potassium(4, 4)), message(9, potassium(7, 0)))).toEqual(['raised 1', 'resolved 2']);
});

test('an alert is retracted with its result, even once resolved', () => {
  const result = message(1, potassium(6.8, 0, { id: 'a' }));
  const correction = (value: number) => message(6, potassium(value, 0, { id: 'a', status: 'corrected' }));
  expect(life(result, correction(4.2))).toEqual(['raised 1', 'retracted 2']);
  expect(life(result, correction(7.2))).toEqual(['raised 1', 'escalated 2']);
  expect(life(result, message(4, potassium(4, 3)), correction(4.2))).toEqual(['raised 1', 'resolved 2', 'retracted 3']);
  expect(life(result, message(4, potassium(6.1, 3)), correction(4.2))).toEqual(['raised 1', 'escalated 2']);
});

test('the danger is raised anew when the sample that resolved it is withdrawn', () => {
  const normal = potassium(4, 3, { id: 'b' });
  const messages = [message(1, potassium(6.8, 0)), message(4, normal), message(5, { ...normal, status: 'withdrawn' })];
  expect(life(...messages)).toEqual(['raised 1', 'resolved 2', 'raised 1']);
  expect(life(...messages, message(6, potassium(4.1, 6)))).toEqual([
    'raised 1',
    'resolved 2',
    'raised 1',
    'resolved 2',
  ]);
});

test.each([
  ['unit', potassium({ number: 6.9, unit: 'furlongs' }, 0)],
  ['time', potassium(6.9, 24 * 365)],
  ['size', potassium(69, 0)],
])('a result refused for its %s raises a warning, until one can be read', (_, refused) => {
  expect(alertsOf(message(1, refused), message(3, potassium(4, 2)))).toMatchObject([
    {
      status: 'raised',
      severity: 'warning',
      basis: 'measured',
      direction: null,
      summary: expect.stringMatching(/^Unreadable/),
    },
    { status: 'resolved' },
  ]);
});

test('an unreadable correction leaves the critical alert open, and a withdrawal ends its warning', () => {
  const unreadable = message(2, potassium(69, 0, { id: 'a', status: 'corrected' }));
  expect(life(message(1, potassium(6.8, 0, { id: 'a' })), unreadable)).toEqual(['raised 1', 'raised 1']);
  expect(life(unreadable, message(3, potassium({}, 0, { id: 'a', status: 'withdrawn' })))).toEqual([
    'raised 1',
    'retracted 2',
  ]);
});

test('the alert says where the patient lies', () => {
  const bed = event('location', { category: 'Ward 4', text: '12' }, 0, { stay: 'v1' });
  expect(alertsOf(message(0, bed), message(2, potassium(7, 1)))).toMatchObject([
    { stay: 'v1', unit: 'Ward 4', bed: '12' },
  ]);
});

test('after the limits change and the state is lost, what was published decides what is open', () => {
  const result = message(1, potassium(5.7, 0));
  const strict = criticalResultsStage({ low: 2.8, high: 5.5 });
  function restart(next: typeof stage, published: Alert[], then: ClinicalMessage) {
    const state = next.open(PATIENT);
    const alerts: Alert[] = [];
    state.catchUp(result);
    for (const alert of published) state.recall?.(alert);
    state.step(then, (alert) => alerts.push(alert));
    return alerts.map(({ status }) => status);
  }
  const published = replay([result], [strict]).alerts;
  expect(restart(strict, [], message(2, event('heart-rate', 70, 2)))).toEqual(['raised']);
  expect(restart(stage, published, message(2, event('heart-rate', 70, 2)))).toEqual([]);
  expect(restart(stage, published, message(2, potassium(4, 2)))).toEqual(['resolved']);
});

test('a result whose history is lost is not taken for withdrawn', () => {
  function afterLoss(...messages: ClinicalMessage[]) {
    const state = stage.open(PATIENT);
    const statuses: string[] = [];
    for (const alert of alertsOf(message(1, potassium(7, 0)))) state.recall?.(alert);
    for (const each of messages) state.step(each, ({ status }) => statuses.push(status));
    return statuses;
  }
  const second = potassium(6.5, 4, { id: 'b' });
  expect(afterLoss(message(5, second), message(6, { ...second, status: 'withdrawn' }))).toEqual([
    'escalated',
    'escalated',
  ]);
  expect(afterLoss(message(5, potassium(4, 4)), message(9, potassium(4.1, 8)))).toEqual(['resolved']);
});

test('an amended result that keeps its date of issue alerts, and a resend of the first does not undo it', () => {
  const version = (value: number) => potassium(value, 0, { id: 'a', issued: at(1) });
  expect(life(message(1, version(4)), message(2, version(2.4)), message(3, version(4)))).toEqual(['raised 1']);
});

test('an alert quotes the newest result that stands', () => {
  const quotes = (...messages: ClinicalMessage[]) =>
    alertsOf(...messages).map(({ summary }) => /\d\.\d/.exec(summary)?.[0]);
  const [first, second] = [message(1, potassium(6.1, 1)), message(3, potassium(9.4, 3, { id: 'b' }))];
  const withdrawn = message(4, potassium(9.4, 3, { id: 'b', status: 'withdrawn' }));
  expect(quotes(first, second, withdrawn, message(5, potassium(5.5, 0)))).toEqual(['6.1', '9.4', '6.1']);
  expect(quotes(second, message(4, potassium(6.1, 1)))).toEqual(['9.4', '9.4']);
});

test('a result with no time warns once, however often it is sent', () => {
  const timeless = { ...potassium(7, 0, { id: 'a' }), time: NaN };
  expect(life(message(1, timeless), message(2, { ...timeless, issued: at(2) }))).toEqual(['raised 1']);
});

test('long comments cannot make an alert too large to publish', () => {
  const result = (hour: number) => potassium({ number: 7, text: '溶'.repeat(MAX_TEXT_LENGTH) }, hour);
  const alerts = alertsOf(...Array.from({ length: 200 }, (_, hour) => message(hour, result(hour))));
  expect(alerts).toHaveLength(200);
  expect(Buffer.byteLength(JSON.stringify(alerts.at(-1)))).toBeLessThan(MAX_VALUE_BYTES);
});

test('nor can any number of results, and only a new one notifies again', () => {
  const day = (first: number) => Array.from({ length: 9000 }, (_, index) => potassium(7, first + index / 400));
  const alerts = alertsOf(
    ...[0, 24, 48].map((hour) => message(hour + 24, ...day(hour))),
    message(73, potassium(5.9, 1)),
    message(74, potassium(7, 74)),
  );
  expect(alerts.map(({ known, reasons }) => [known, reasons.length])).toEqual(
    [24, 48, 72, 74].map((hour) => [at(hour), 5000]),
  );
});

test("another visit's discharge does not hide where the patient lies", () => {
  const bed = (unit: string, hour: number, stay: string) => event('location', { category: unit }, hour, { stay });
  const clinic = [bed('MICU', 0, 'v1'), bed('Radiology', 1, 'x'), event('discharge', {}, 2, { stay: 'x' })];
  expect(alertsOf(message(2, ...clinic), message(4, potassium(7, 3, { stay: 'v1' })))[0].unit).toBe('MICU');
  const emergency = [bed('ER', 0, 'e'), event('discharge', {}, 2, { stay: 'e' }), bed('MICU', 2, 'v1')];
  expect(alertsOf(message(2, ...emergency), message(4, potassium(7, 3)))).toMatchObject([{ stay: 'v1', unit: 'MICU' }]);
});
