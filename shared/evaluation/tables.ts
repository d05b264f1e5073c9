import type { Risk } from '../../schemas/records';
import { table } from '../table';
import type { Estimate } from './metrics';
import type { Results } from './results';

export const RISK_TITLES: Record<Risk, string> = {
  mortality: 'Mortality',
  potassiumLow: 'Potassium low',
  potassiumHigh: 'Potassium high',
};

export const fixed = (value: number, digits: number): string => (Number.isFinite(value) ? value.toFixed(digits) : '–');
export const percent = (share: number): string => (Number.isFinite(share) ? `${(100 * share).toFixed(1)}%` : '–');
export const interval = ({ value, low, high }: Estimate): string =>
  `${fixed(value, 3)} (${fixed(low, 3)}–${fixed(high, 3)})`;

/** The header and rows for the tasks. */
export function taskRows({ tasks }: Results): string[][] {
  return [
    ['Task', 'Cases', 'Outcomes', 'AUROC (95%)', 'AP (95%)', 'Slope', 'Mean risk', 'Observed', 'Baseline AUROC'],
    ...Object.values(tasks).map(({ title, cases, outcomes, auroc, ap, calibration, baseline }) => [
      title,
      String(cases),
      String(outcomes),
      interval(auroc),
      interval(ap),
      fixed(calibration.slope, 2),
      percent(calibration.meanRisk),
      percent(calibration.observedRate),
      `${fixed(baseline.auroc, 3)} (${baseline.name})`,
    ]),
  ];
}

/** The header and rows for the alerts. */
export function alertRows({ alerts }: Results): string[][] {
  return [
    [
      'Alert',
      'Resolve, warn, escalate',
      'Flagged',
      'Precision',
      'Raises a patient-day',
      'Raises a flagged stay',
      'Median lead',
    ],
    ...Object.entries(alerts).map(([risk, figures]) => [
      RISK_TITLES[risk as Risk],
      [figures.thresholds.resolve, figures.thresholds.warning, figures.thresholds.critical].join(','),
      percent(figures.flagged),
      percent(figures.precision),
      fixed(figures.raisesPerPatientDay, 3),
      fixed(figures.raisesPerFlaggedStay, 2),
      Number.isFinite(figures.medianLeadHours) ? `${fixed(figures.medianLeadHours, 1)} h` : '–',
    ]),
  ];
}

export function resultTables(results: Results): string {
  return [taskRows(results), alertRows(results)]
    .filter((rows) => rows.length > 1)
    .map(table)
    .join('\n\n');
}
