import type { ClinicalMessage } from '../../../schemas/records';
import { alertFigures } from '../../../shared/evaluation/alerts';
import { pickThresholds } from '../../../shared/evaluation/budget';
import { observe } from '../../../shared/evaluation/observe';
import { casesOf, TASKS } from '../../../shared/evaluation/tasks';
import { icuTest } from '../../../shared/stays/icu-units';
import { at, event, message, PATIENT, replay, stageNamed, vitals } from '../../scoring';

/** A stay whose every risk is a hundredth of the hour at which it became known, so that a case shows its score. */
function observed(hours: number, more: ClinicalMessage[], scale = 1, stay = null) {
  const charted = Array.from({ length: hours }, (_, hour) => message(hour, ...vitals(hour)));
  const messages = [message(0, event('icu-admission', {}, 0, { stay })), ...charted, ...more].sort(
    (a, b) => a.known - b.known,
  );
  const scores = replay(messages, [stageNamed('helstm')]).scores.map((score) => {
    const risk = score.status === 'scored' ? (scale * (score.known - at(0))) / (at(100) - at(0)) : null;
    return { ...score, mortality: risk, potassiumLow: risk, potassiumHigh: risk };
  });
  return observe(0, { patient: PATIENT, messages, outcomes: [] }, scores, icuTest())[0];
}

const ends = (type: string, hours: number) => message(hours, event(type, {}, hours));
const result = (value: number, hours: number) => message(hours + 1.5, event('potassium', value, hours));

function asked(name: string, stay: ReturnType<typeof observed>) {
  const [task] = TASKS.filter((each) => each.name === name);
  return casesOf(task, [stay]).cases.map(({ risk, outcome }) => [Math.round(1000 * risk) / 10, outcome]);
}

test('mortality counts only patients who are in the stay at the hour, and whose outcome is known', () => {
  const stay = observed(30, [ends('death', 30)]);
  expect(['12h', '24h', '48h', '24h-ahead'].map((name) => asked(`mortality-${name}`, stay))).toEqual([
    [[12, true]],
    [[24, true]],
    [],
    [[6, true]],
  ]);
  expect(asked('mortality-12h', observed(30, [ends('discharge', 30)]))).toEqual([[12, false]]);
  expect(asked('mortality-12h', observed(30, []))).toEqual([]);
});

test('a death counts for its stay only within a day of the discharge', () => {
  const died = (hours) =>
    observed(30, [ends('discharge', 30), message(hours, event('death', {}, hours, { stay: 'v' }))], 1, 'v');
  expect([died(40), died(4000)]).toMatchObject([{ died: true }, { died: false, outcomeHours: 30 }]);
});

test('a bounded result is an outcome where its bound decides', () => {
  const bounded = [
    ['above', 6.5],
    ['below', 2],
    ['below', 10],
    ['above', 3],
  ].map(([bound, number], hour) => message(9, event('potassium', { number, bound }, 5 + hour)));
  expect(observed(10, bounded).potassium.map(({ value }) => value)).toEqual([6.5, 2]);
});

test('the scores of an earlier spell in intensive care are left out', () => {
  const { trace } = observed(60, [ends('icu-discharge', 10), ends('icu-admission', 50)]);
  expect([trace.known[0], trace.known.at(-1)]).toEqual([0, 9]);
});

test('potassium is judged by the newest score known an hour before the sample, from hour 2 on', () => {
  const stay = observed(30, [result(3.5, 1), result(3.4, 4.25), result(3.3, 14), result(5.1, 20)]);
  expect(asked('potassium-low', stay)).toEqual([
    [3, true],
    [13, true],
    [19, false],
  ]);
  expect(asked('potassium-low-new-onset', stay)).toEqual([[3, true]]);
  expect(asked('potassium-high-12h-lead', stay)).toEqual([
    [2, false],
    [8, true],
  ]);
});

test('alert figures count flagged outcomes, raises a patient-day, and lead time from when the alert was known', () => {
  const stays = [
    observed(48, [ends('death', 48)]),
    observed(48, [ends('discharge', 48)]),
    observed(48, [ends('death', 48)], 0.1),
  ];
  expect(alertFigures('mortality', stays, { resolve: 0.1, warning: 0.295, critical: 1 })).toMatchObject({
    outcomes: 2,
    flagged: 0.5,
    precision: 0.5,
    raisesPerPatientDay: 2 / 6,
    raisesPerFlaggedStay: 1,
    medianLeadHours: 18,
  });
});

test('thresholds are the lowest that keep within the budget', () => {
  const stays = Array.from({ length: 10 }, (_, index) => observed(48, [ends('discharge', 48)], (index + 1) / 10));
  const thresholds = pickThresholds('mortality', stays, 0.16);
  expect(alertFigures('mortality', stays, thresholds).raises).toBe(3);
  expect(alertFigures('mortality', stays, { ...thresholds, warning: thresholds.warning - 0.002 }).raises).toBe(4);
  expect(thresholds.resolve).toBeLessThan(thresholds.warning);
  expect(thresholds.critical).toBeGreaterThan(thresholds.warning);
});
