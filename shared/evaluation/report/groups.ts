import type { Risk } from '../../../schemas/records';
import type { Thresholds } from '../../alerts/bands';
import { alertFigures } from '../alerts';
import type { ObservedStay } from '../observe';
import { taskResult } from '../results';
import { fixed, interval, percent } from '../tables';
import type { Task } from '../tasks';

const MOST_UNITS = 12;

function ageGroup({ age }: ObservedStay): string | null {
  if (age === null) return null;
  return age < 45 ? 'under 45' : age < 65 ? '45 to 64' : age < 80 ? '65 to 79' : '80 and over';
}

function groupsBy(
  title: string,
  stays: readonly ObservedStay[],
  nameOf: (stay: ObservedStay) => string | null,
): [string, ObservedStay[]][] {
  const groups = new Map<string, ObservedStay[]>();
  for (const stay of stays) {
    const name = `${title}: ${nameOf(stay) ?? 'not known'}`;
    if (groups.get(name)?.push(stay) === undefined) groups.set(name, [stay]);
  }
  return [...groups];
}

/** A header, and a row of one task's figures for each age group, sex and unit type. */
export function groupRows(task: Task, risk: Risk, stays: readonly ObservedStay[], thresholds: Thresholds): string[][] {
  const byAge = stays.toSorted((a, b) => (a.age ?? Infinity) - (b.age ?? Infinity) || 0);
  const groups = [
    ...groupsBy('Age', byAge, ageGroup),
    ...groupsBy('Sex', stays, ({ sex }) => sex).sort(([a], [b]) => (a < b ? -1 : 1)),
    ...groupsBy('Unit', stays, ({ unit }) => unit)
      .sort(([, a], [, b]) => b.length - a.length)
      .slice(0, MOST_UNITS),
  ];
  const baseline = `${task.baseline.name} AUROC`;
  return [
    ['Group', 'Stays', 'Outcomes', 'AUROC (95%)', baseline, 'Mean risk', 'Observed', 'Flagged', 'Precision'],
    ...groups.map(([name, members]) => {
      const result = taskResult(task, members);
      if (!result) return [name, String(members.length), 'too few', ...new Array<string>(6).fill('')];
      const { outcomes, auroc, baseline, calibration } = result;
      const { flagged, precision } = alertFigures(risk, members, thresholds);
      const shares = [calibration.meanRisk, calibration.observedRate, flagged, precision].map(percent);
      return [name, String(members.length), String(outcomes), interval(auroc), fixed(baseline.auroc, 3), ...shares];
    }),
  ];
}
