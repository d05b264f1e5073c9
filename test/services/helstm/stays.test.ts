import type { ClinicalMessage, RiskScore } from '../../../schemas/records';
import { createStages } from '../../../services/cli/stages';
import { clinicalEvent } from '../../../shared/events/event';
import { DAY_MS } from '../../../shared/time';
import { at, event, message, PATIENT, replay, runStored, stageNamed, vitals } from '../../scoring';

const helstm = stageNamed('helstm');
const scoresOf = (...messages: ClinicalMessage[]) => replay(messages, [helstm]).scores;
const lastOf = (...messages: ClinicalMessage[]) => replay(messages, [helstm]).last;
const charted = (hours: number) => message(hours, ...vitals(hours));
const moved = (type: string, hours: number, stay: string | null = 'v1', unit?: string) =>
  message(hours, event(type, { category: unit ?? null, text: unit ? 'B2' : null }, hours, { stay }));

describe('hour zero', () => {
  test("is the stay's first event, until a late admission moves it and rebuilds the stay", () => {
    const entry = event('icu-admission', {}, 0, { stay: 'v1' });
    const late = scoresOf(charted(3), charted(5), message(6, entry));
    expect(late.map(({ hours, stay }) => [hours, stay])).toEqual([
      [0, 'p1/2024-03-01'],
      [2, 'p1/2024-03-01'],
      [5, 'v1'],
    ]);
    expect(late[2].vector).toEqual(lastOf(message(0, entry), charted(3), charted(5)).vector);
  });

  test('holds through a short absence from intensive care, and starts anew after a long one', () => {
    const away = (back: number) =>
      lastOf(
        moved('location', 0, 'v1', 'MICU'),
        moved('location', 5, 'v1', 'Theatre'),
        moved('location', back, 'v1', 'SICU'),
        charted(back + 1),
      );
    expect([away(9).hours, away(60).hours]).toEqual([10, 1]);
  });
});

describe('a patient is not scored', () => {
  const unscored = (status: string) => ({
    status,
    mortality: null,
    potassiumLow: null,
    potassiumHigh: null,
    bands: null,
  });

  test('with too little data', () => {
    expect(lastOf(moved('icu-admission', 0), message(1, event('heart-rate', 80, 1)))).toMatchObject(
      unscored('too_little_data'),
    );
  });

  test('on laboratory results alone, unless known to be in intensive care', () => {
    const labs = message(1, ...['sodium', 'bun', 'glucose'].map((type) => event(type, 130, 1)));
    expect(lastOf(labs)).toMatchObject(unscored('too_little_data'));
    expect(lastOf(moved('icu-admission', 0), labs).status).toBe('scored');
  });

  test('as a child, by age or by date of birth', () => {
    const born = (years: number) =>
      message(0, clinicalEvent('birth', {}, Date.UTC(2024 - years, 2, 2), { id: 'birth' }));
    expect(lastOf(message(0, event('age', 7, 0)), charted(1))).toMatchObject(unscored('child'));
    expect(lastOf(born(18), charted(1))).toMatchObject(unscored('child'));
    expect(lastOf(born(61), charted(1)).mortality).toBe(lastOf(message(1, event('age', 60, 1)), charted(1)).mortality);
  });

  test('in a unit that is not configured as an ICU', () => {
    const messages = [moved('location', 0, 'v1', '4 West'), charted(1)];
    expect(lastOf(...messages)).toMatchObject({ ...unscored('outside_icu'), unit: '4 West', bed: 'B2' });
    expect(replay(messages, createStages({ icuUnits: ['4 west'] }, ['helstm'])).last.status).toBe('scored');
  });

  test.each(['discharge', 'death'])('after %s, whatever results follow', (type) => {
    const scores = scoresOf(charted(0), charted(50), moved(type, 51, null), charted(53));
    expect(scores.map(({ status, stay }) => [status, stay])).toEqual(
      ['scored', 'scored', 'ended', 'ended'].map((status) => [status, 'p1/2024-03-01']),
    );
  });
});

test('a cancelled discharge takes the stay up again', () => {
  const discharge = event('discharge', {}, 2, { stay: 'v1', id: 'd' });
  const start = [moved('icu-admission', 0), charted(1)];
  const resumed = lastOf(
    ...start,
    message(2, discharge),
    message(3, { ...discharge, status: 'withdrawn' }),
    charted(4),
  );
  expect(resumed.vector).toEqual(lastOf(...start, charted(4)).vector);
});

test.each([
  ['visit ids', ['v1', 'v2'], ['v1', 'v2']],
  ['time', [null, null], ['p1/2024-03-01', 'p1/2024-03-01/2']],
])('a readmission is a stay of its own, by %s', (_, [first, second], names) => {
  const again = [moved('icu-admission', 5, second), charted(6)];
  const scores = scoresOf(moved('icu-admission', 0, first), charted(1), moved('discharge', 2, first), ...again);
  expect([...new Set(scores.map(({ stay }) => stay))]).toEqual(names);
  expect(scores.at(-1)?.vector).toEqual(lastOf(...again).vector);
});

test("another visit's results neither join an ICU stay nor take its vitals", () => {
  const visit = message(2, event('lactate', 9, 2, { stay: 'clinic' }));
  const start = [moved('icu-admission', 0), charted(1)];
  expect(lastOf(...start, visit, charted(3))).toMatchObject({
    ...lastOf(...start, charted(3)),
    otherStays: ['clinic'],
  });
});

test("a visit that is registered during an ICU stay does not take the monitor's readings", () => {
  const start = [moved('location', 0, 'v1', 'MICU'), charted(1)];
  const radiology = [moved('admission', 2, 'x'), moved('location', 2, 'x', 'Radiology')];
  expect(lastOf(...start, ...radiology, charted(3))).toMatchObject({
    ...lastOf(...start, charted(3)),
    otherStays: ['x'],
  });
  expect(lastOf(...start, moved('location', 2, 'v2', 'SICU'), charted(3)).stay).toBe('v2');
});

test.each([4, 5])(
  'an admission at hour %d, after a discharge at hour 4 of the same visit, takes the stay up again',
  (hour) => {
    const emergency = [moved('location', 0, 'v1', 'ER'), moved('discharge', 4)];
    expect(
      lastOf(...emergency, moved('admission', hour), moved('location', hour, 'v1', 'MICU'), charted(6)).status,
    ).toBe('scored');
    expect(lastOf(moved('admission', hour), moved('discharge', hour), charted(6)).status).toBe('ended');
  },
);

test('with no admissions, the earlier of two visits goes on without reading its log', () => {
  const tagged = (hours: number) => message(hours, ...vitals(hours, { stay: 'v1' }));
  const before = Array.from({ length: 100 }, (_, hour) => tagged(hour));
  const messages = [...before, moved('discharge', 99, 'clinic'), tagged(100), tagged(101), tagged(102)];
  const { outputs, reloads } = runStored<RiskScore>(helstm, messages, () => 'save');
  expect(outputs).toEqual(runStored(helstm, messages, () => 'restart').outputs);
  expect(reloads).toBe(1);
});

test('a corrected category or bound is reported as withdrawn, and an added comment is not', () => {
  const version = (value: object, hours: number) =>
    message(hours, event('lactate', { number: 2, ...value }, 1, { id: 'a' }));
  const withdrawn = (value: object) => lastOf(version({}, 1), version(value, 2)).withdrawn.length;
  expect([{ category: 'arterial' }, { bound: 'below' }, { text: 'Checked' }].map(withdrawn)).toEqual([1, 1, 0]);
});

describe('a week after its end', () => {
  const stay = [moved('icu-admission', 0), charted(1), moved('discharge', 2)];

  test('a stay is not amended, and a kept state acts as a deleted one', () => {
    const later = [message(200, ...vitals(1.5)), charted(201)];
    const kept = runStored<RiskScore>(helstm, [...stay, ...later], () => 'save');
    expect(kept.outputs.slice(stay.length)).toEqual(scoresOf(...later));
    expect(kept.outputs.slice(stay.length).map(({ status }) => status)).toEqual(['too_late', 'scored']);
    expect(kept.stored.log.includes('v1')).toBe(false);
  });

  test('its state may be deleted, unlike that of a patient who is still in', () => {
    const settled = (messages: ClinicalMessage[]) => runStored(helstm, messages, () => 'no').state.isSettled();
    expect([settled(stay), settled(stay.slice(0, 2))]).toEqual([true, false]);
  });
});

describe('a visit to a clinic with no reported end', () => {
  const registered = (unit = 'Clinic') =>
    message(
      0,
      event('admission', { category: 'outpatient' }, 0, { stay: 'v1' }),
      ...moved('location', 0, 'v1', unit).events,
    );
  const settled = (...messages: ClinicalMessage[]) => runStored(helstm, messages, () => 'no').state.isSettled();

  test('holds for 90 silent days, after which a kept state acts as a deleted one', () => {
    const visit = [registered(), charted(1)];
    const { state } = runStored(helstm, visit, () => 'no');
    expect([state.isSettled(), helstm.keepMs + state.extraKeepMs()]).toEqual([true, 91 * DAY_MS]);
    expect(lastOf(...visit, charted(89 * 24))).toMatchObject({ stay: 'v1', status: 'outside_icu' });
    const late = charted(91 * 24);
    expect(runStored<RiskScore>(helstm, [...visit, late], () => 'save').outputs.at(-1)).toEqual(lastOf(late));
  });

  test('takes results and alerts from a stay that has no bed, or whose discharge has long gone missing', () => {
    const result = message(3, event('potassium', 7, 3));
    const bedless = message(-5, event('location', { category: 'ER' }, -5, { stay: 'v0' }));
    for (const before of [[bedless], [moved('location', -800, 'v0', 'ER'), charted(-1)]]) {
      const { last, alerts } = replay([...before, registered(), result]);
      expect([last.stay, alerts.at(-1).unit]).toEqual(['v1', 'Clinic']);
    }
  });

  test('takes neither the results nor the alerts of a patient who has a bed', () => {
    const result = message(3, event('potassium', 7, 3));
    const { last, alerts } = replay([moved('location', -5, 'v0', 'Ward'), registered(), result]);
    expect([last, ...alerts]).toMatchObject([{ stay: 'v0' }, { stay: 'v0', unit: 'Ward' }]);
    const inIcu = message(-900, event('location', { category: 'MICU' }, -900, { stay: 'v0' }));
    const daily = Array.from({ length: 37 }, (_, day) => message(24 * day - 880, event('age', 70, 24 * day - 880)));
    expect(replay([inIcu, ...daily, registered(), result]).alerts.at(-1).unit).toBe('MICU');
    expect(replay([registered(), result]).alerts).toMatchObject([{ stay: 'v1', unit: 'Clinic' }]);
  });

  test('awaits its discharge once the patient is moved, or lies in intensive care', () => {
    expect([settled(registered(), moved('location', 2, 'v1', 'Ward')), settled(registered('MICU'))]).toEqual([
      false,
      false,
    ]);
  });
});

test('a long stay keeps a compact log, takes a result a week late, and needs the log only for that', () => {
  const stay = [moved('icu-admission', 0), ...Array.from({ length: 600 }, (_, step) => charted(step / 2))];
  const result = event('lactate', 7, 100);
  const { outputs, stored, reloads } = runStored<RiskScore>(helstm, [...stay, message(300, result)], (index) =>
    index % 20 ? 'no' : 'save',
  );
  expect(outputs.at(-1)?.vector).toEqual(lastOf(message(100, result), ...stay).vector);
  expect(reloads).toBe(1);
  expect(stored.log.length).toBeLessThan(12 * 1800);
});

test('scores say when history may have been lost, but not for a later stay', () => {
  const state = helstm.open(PATIENT);
  const lost: boolean[] = [];
  state.markHistoryLost?.();
  for (const each of [charted(1), moved('discharge', 2, null), moved('icu-admission', 40, 'v2')]) {
    state.step(each, (score) => lost.push((score as RiskScore).historyLost));
  }
  expect(lost).toEqual([true, true, false]);
  expect(lastOf(charted(1))).toMatchObject({ historyLost: false, time: at(1) });
});

test('a cancelled admission takes its transfers with it, in either order', () => {
  const details = (id: string, hours: number) => ({ stay: 'v1', id, issued: at(hours) });
  const admission = event('admission', {}, 0, details('a', 0));
  const transfer = message(1, event('location', { category: 'Ward 4' }, 1, details('t', 1)));
  const cancellation = message(2, { ...admission, status: 'withdrawn', issued: at(2) });
  expect(lastOf(message(0, admission), transfer, charted(3)).status).toBe('outside_icu');
  expect(lastOf(message(0, admission), transfer, cancellation, charted(3))).toEqual(lastOf(charted(3)));
  expect(lastOf(message(0, admission), cancellation, transfer, charted(3))).toEqual(lastOf(charted(3)));
});

test("a repeat of the patient's details needs no history and gives no score", () => {
  const details = (hours: number) => message(hours, clinicalEvent('birth', {}, 0, { id: 'birth' }));
  const stay = [details(0), ...Array.from({ length: 200 }, (_, hour) => charted(hour))];
  const { outputs, reloads } = runStored(helstm, [...stay, details(200)], () => 'save');
  expect([outputs.length, reloads]).toEqual([200, 0]);
});
