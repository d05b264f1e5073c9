import type { Risk } from '../../schemas/records';
import type { Thresholds } from '../alerts/bands';
import { RISKS } from '../helstm/model';
import { type AlertFigures, alertFigures } from './alerts';
import {
  bootstrap,
  byFallingRisk,
  type Calibration,
  calibration,
  type Discrimination,
  discrimination,
  type Estimate,
} from './metrics';
import type { ObservedStay } from './observe';
import { casesOf, type Task, TASKS } from './tasks';

export interface TaskResult {
  title: string;
  cases: number;
  outcomes: number;
  /** Questions left out because the stay had no score at the time. */
  unscored: number;
  auroc: Estimate;
  ap: Estimate;
  calibration: Calibration & { brier: number; meanRisk: number; observedRate: number };
  baseline: Discrimination & { name: string };
}

export interface Results {
  stays: number;
  /** By name. A task is missing where the data does not have both of its outcomes. */
  tasks: Record<string, TaskResult>;
  alerts: Partial<Record<Risk, Omit<AlertFigures, 'leadHours'> & { thresholds: Thresholds }>>;
}

const RESAMPLES = 500;

export function taskResult(task: Task, stays: readonly ObservedStay[]): TaskResult | undefined {
  const { cases, baseline, unscored } = casesOf(task, stays);
  const outcomes = cases.filter(({ outcome }) => outcome).length;
  if (outcomes === 0 || outcomes === cases.length) return undefined;
  const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
  return {
    title: task.title,
    cases: cases.length,
    outcomes,
    unscored,
    ...bootstrap(cases, RESAMPLES, 1),
    calibration: {
      ...calibration(cases),
      brier: mean(cases.map(({ risk, outcome }) => (risk - Number(outcome)) ** 2)),
      meanRisk: mean(cases.map(({ risk }) => risk)),
      observedRate: outcomes / cases.length,
    },
    baseline: { name: task.baseline.name, ...discrimination(byFallingRisk(baseline)) },
  };
}

export function resultsOf(stays: readonly ObservedStay[], thresholds: Partial<Record<Risk, Thresholds>>): Results {
  const results: Results = { stays: stays.length, tasks: {}, alerts: {} };
  for (const task of TASKS) {
    const result = taskResult(task, stays);
    if (result) results.tasks[task.name] = result;
  }
  for (const risk of RISKS) {
    if (!thresholds[risk]) continue;
    const figures: Partial<AlertFigures> = alertFigures(risk, stays, thresholds[risk]);
    delete figures.leadHours;
    if (figures.outcomes) results.alerts[risk] = { thresholds: thresholds[risk], ...(figures as AlertFigures) };
  }
  return results;
}
