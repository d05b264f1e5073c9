import type { Risk } from '../../../schemas/records';
import type { Thresholds } from '../../alerts/bands';
import { alertFigures } from '../alerts';
import { thresholdsFrom } from '../budget';
import { byFallingRisk, type Case } from '../metrics';
import type { ObservedStay } from '../observe';
import type { Point } from './plot';

const CURVE_POINTS = 200;
const CALIBRATION_GROUPS = 10;

/** The ROC and precision-recall curves, with a point at most every so many cases and never within a tie. */
export function curves(cases: readonly Case[]): { roc: Point[]; precisionRecall: Point[] } {
  const sorted = byFallingRisk(cases);
  const outcomes = sorted.filter(({ outcome }) => outcome).length;
  const [roc, precisionRecall]: Point[][] = [[[0, 0]], []];
  let [hits, drawn] = [0, 0];
  sorted.forEach(({ risk, outcome }, index) => {
    hits += Number(outcome);
    const count = index + 1;
    if (count < sorted.length && (sorted[count].risk === risk || count - drawn < sorted.length / CURVE_POINTS)) return;
    drawn = count;
    roc.push([(count - hits) / (sorted.length - outcomes), hits / outcomes]);
    precisionRecall.push([hits / outcomes, hits / count]);
  });
  return { roc, precisionRecall };
}

/** The mean risk and the observed rate in each tenth of the cases. */
export function calibrationPoints(cases: readonly Case[]): Point[] {
  const sorted = byFallingRisk(cases);
  const size = Math.ceil(sorted.length / CALIBRATION_GROUPS);
  return Array.from({ length: Math.ceil(sorted.length / size) }, (_, index) => {
    const group = sorted.slice(index * size, (index + 1) * size);
    const mean = (value: (each: Case) => number): number =>
      group.reduce((sum, each) => sum + value(each), 0) / group.length;
    return [mean(({ risk }) => risk), mean(({ outcome }) => Number(outcome))];
  });
}

/** Raises a patient-day and the share of outcomes flagged, as the threshold falls until half the stays have an alert. */
function tradeOff(risk: Risk, stays: readonly ObservedStay[], falling: Thresholds[]): Point[] {
  const points: Point[] = [[0, 0]];
  for (const thresholds of falling) {
    const { raisesPerPatientDay, flagged, staysFlagged } = alertFigures(risk, stays, thresholds);
    points.push([raisesPerPatientDay, flagged]);
    if (staysFlagged > 0.5) break;
  }
  return points;
}

export function modelTradeOff(risk: Risk, stays: readonly ObservedStay[]): Point[] {
  return tradeOff(
    risk,
    stays,
    Array.from({ length: 30 }, (_, step) => thresholdsFrom(0.95 * 0.88 ** step)),
  );
}

/** NEWS2 as a mortality alert that is raised at a score and resolved once it is three points lower. */
export function news2TradeOff(stays: readonly ObservedStay[]): Point[] {
  const scored = stays.map(({ trace, ...stay }) => ({
    ...stay,
    trace: { ...trace, mortality: trace.news2.map((score, row) => (Number.isNaN(trace.mortality[row]) ? NaN : score)) },
  }));
  const falling = Array.from({ length: 16 }, (_, step) => ({
    resolve: 16 - step,
    warning: 18 - step,
    critical: Infinity,
  }));
  return tradeOff('mortality', scored, falling);
}

/** Counts in twelve equal bins from zero to `greatest`; the last also takes what lies beyond. */
export function histogram(values: readonly number[], greatest: number): Point[] {
  const width = greatest / 12;
  const bins = Array.from({ length: 12 }, (_, bin): Point => [(bin + 0.5) * width, 0]);
  for (const value of values) bins[Math.min(Math.max(Math.floor(value / width), 0), 11)][1]++;
  return bins;
}
