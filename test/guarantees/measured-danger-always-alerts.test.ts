import type { Alert, ClinicalMessage } from '../../schemas/records';
import { criticalResultsStage } from '../../services/critical-results/stage';
import { checkMessage } from '../../shared/events/check';
import { event, message, PATIENT, replay } from '../scoring';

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
