import { logit } from '../../../shared/evaluation/metrics';
import { calibratedRisk } from '../../../shared/helstm/model';

const thresholds = { resolve: 0, warning: 0, critical: 1 };
const output = { slope: 1, intercept: 0, late: { share: 0.75, slope: -2, intercept: -1 }, thresholds };
const logitAt = (hours, last) =>
  logit(calibratedRisk({ kernel: { hours, lastScore: () => last }, vocabulary: { indexOf: () => 0 } }, output, 1));

test.each([
  [10, 1, 1],
  [48, 1, 1],
  [108, 1, -0.5],
  [168, 1, -2],
  [2000, 1, -2],
  [2000, undefined, 1],
])('at hour %d, with a last potassium score of %s, a logit of 1 becomes %d', (hours, last, expected) => {
  expect(logitAt(hours, last)).toBeCloseTo(expected, 6);
});
