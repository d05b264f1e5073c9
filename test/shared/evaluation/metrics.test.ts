import fc from 'fast-check';
import { bootstrap, byFallingRisk, calibration, discrimination, sigmoid } from '../../../shared/evaluation/metrics';
import { Random } from '../../../shared/random';

const casesOf = (rows: [risk: number, outcome: boolean][]) =>
  rows.map(([risk, outcome], group) => ({ group, risk, outcome }));

function simulated(count: number, slope: number, intercept: number) {
  const random = new Random(1);
  const logits = Array.from({ length: count }, () => 1.5 * random.normal() - 1);
  return casesOf(logits.map((logit) => [sigmoid(logit), random.uniform() < sigmoid(slope * logit + intercept)]));
}

test('AUROC and AP agree with their definitions, ties included', () => {
  const rows = fc.array(fc.tuple(fc.nat(6), fc.boolean()), { maxLength: 30 });
  const property = fc.property(rows, (drawn) => {
    const cases = casesOf([...drawn, [3, true], [3, false]]);
    const [hits, misses] = [true, false].map((wanted) => cases.filter(({ outcome }) => outcome === wanted));
    const wins = hits.flatMap((hit) => misses.map((miss) => (Math.sign(hit.risk - miss.risk) + 1) / 2));
    const atOrAbove = (among: typeof cases, risk: number) => among.filter((each) => each.risk >= risk).length;
    const precisions = hits.map(({ risk }) => atOrAbove(hits, risk) / atOrAbove(cases, risk));
    const mean = (values: number[]) => values.reduce((a, b) => a + b) / values.length;
    const { auroc, ap } = discrimination(byFallingRisk(cases));
    expect(auroc).toBeCloseTo(mean(wins), 12);
    expect(ap).toBeCloseTo(mean(precisions), 12);
  });
  fc.assert(property, { seed: 1 });
});

test('intervals resample patients, so repeating their cases does not narrow them', () => {
  const cases = simulated(300, 1, 0);
  const { auroc } = bootstrap(cases, 200, 1);
  expect(auroc.low).toBeLessThan(auroc.value - 0.02);
  expect(auroc.high).toBeGreaterThan(auroc.value + 0.02);
  expect(bootstrap([...cases, ...cases, ...cases], 200, 1).auroc).toEqual(auroc);
});

test('calibration finds the slope and the intercept that made the outcomes', () => {
  const { slope, intercept } = calibration(simulated(100_000, 0.6, -0.5));
  expect(slope).toBeCloseTo(0.6, 1);
  expect(intercept).toBeCloseTo(-0.5, 1);
});
