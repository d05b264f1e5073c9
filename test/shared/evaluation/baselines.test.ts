import { baselinesByKnown } from '../../../shared/evaluation/baselines';
import { at, event, message } from '../../scoring';

const news2 = (values: Record<string, number>) =>
  baselinesByKnown([message(0, ...Object.entries(values).map(([type, value]) => event(type, value, 0)))]).get(at(0))
    ?.news2;

test.each([
  ['respiratory-rate', [8, 9, 11, 12, 20, 21, 24, 25], [3, 1, 1, 0, 0, 2, 2, 3]],
  ['spo2', [91, 92, 93, 94, 95, 96], [3, 2, 2, 1, 1, 0]],
  ['systolic-bp', [90, 91, 100, 101, 110, 111, 219, 220], [3, 2, 2, 1, 1, 0, 0, 3]],
  ['heart-rate', [40, 41, 50, 51, 90, 91, 110, 111, 130, 131], [3, 1, 1, 0, 0, 1, 1, 2, 2, 3]],
  ['temperature', [35, 35.1, 36, 36.1, 38, 38.1, 39, 39.1], [3, 1, 1, 0, 0, 1, 1, 2]],
  ['fio2', [0.21, 0.28], [0, 2]],
  ['gcs', [14, 15], [3, 0]],
])('NEWS2 scores %s at the edges of its bands', (type, values, points) => {
  expect(values.map((value) => news2({ [type]: value }))).toEqual(points);
});

test('NEWS2 sums the newest value of each part, and forgets what is old or withdrawn', () => {
  const pulse = event('heart-rate', 135, 1);
  const messages = [
    message(1, pulse, event('temperature', 39.5, 1)),
    message(2, event('heart-rate', 70, 0)),
    message(3, { ...pulse, status: 'withdrawn' }),
    message(30, event('spo2', 95, 30)),
  ];
  expect([...baselinesByKnown(messages).values()].map((each) => each.news2)).toEqual([5, 5, 2, 1]);
});
