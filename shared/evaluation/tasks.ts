import type { Direction, Risk } from '../../schemas/records';
import type { Case } from './metrics';
import { type ObservedStay, rowAt } from './observe';
import {
  FIRST_POTASSIUM_HOUR,
  isAbnormal,
  PAPER_LEAD_HOURS,
  POTASSIUM_HIGH,
  POTASSIUM_LEAD_HOURS,
  POTASSIUM_LOW,
} from './truth';

/** A moment of a stay at which a risk is judged: the row of its newest score, and what came to pass. */
export interface Question {
  row: number;
  outcome: boolean;
}

export interface Task {
  /** For scripts. */
  name: string;
  title: string;
  risk: Risk;
  questions: (stay: ObservedStay) => Question[];
  /** A simple rule to compare with: a higher number means a higher risk. */
  baseline: { name: string; score: (stay: ObservedStay, row: number) => number };
}

const LONG_LEAD_HOURS = 12;
const WEEK_HOURS = 7 * 24;

const NEWS2: Task['baseline'] = { name: 'NEWS2', score: ({ trace }, row) => trace.news2[row] };

export function mortalityAt(hours: number): Task {
  return {
    name: `mortality-${hours}h`,
    title: `Mortality at ${hours} h`,
    risk: 'mortality',
    baseline: NEWS2,
    questions: ({ trace, died, scoredUntil }) =>
      died === null || scoredUntil < hours ? [] : [{ row: rowAt(trace, hours), outcome: died }],
  };
}

export const PAPER_TASK: Task = {
  name: 'mortality-24h-ahead',
  title: 'Outcome 24 h after the last event used',
  risk: 'mortality',
  baseline: NEWS2,
  questions: ({ trace, died, outcomeHours }) => {
    if (died === null || outcomeHours === null) return [];
    // A survivor has often left the ICU by then, and is judged by their last score there.
    let row = rowAt(trace, outcomeHours - PAPER_LEAD_HOURS);
    while (row >= 0 && Number.isNaN(trace.mortality[row])) row--;
    return [{ row, outcome: died }];
  },
};

interface Variant {
  suffix: string;
  remark: string;
  lead?: number;
  fromHour?: number;
  newOnset?: boolean;
}

const VARIANTS: Variant[] = [
  { suffix: '', remark: '' },
  { suffix: '-new-onset', remark: ', new onset', newOnset: true },
  { suffix: '-12h-lead', remark: ', 12 h ahead', lead: LONG_LEAD_HOURS, fromHour: LONG_LEAD_HOURS + 1 },
  { suffix: '-after-day-7', remark: ', after day 7', fromHour: WEEK_HOURS },
];

export function potassiumTask(direction: Direction, variant: Variant = VARIANTS[0]): Task {
  const { suffix, remark, lead = POTASSIUM_LEAD_HOURS, fromHour = FIRST_POTASSIUM_HOUR, newOnset } = variant;
  return {
    name: `potassium-${direction}${suffix}`,
    title: `Potassium ${direction}${remark}`,
    risk: direction === 'low' ? 'potassiumLow' : 'potassiumHigh',
    questions: ({ trace, potassium, scoredUntil }) =>
      potassium.flatMap(({ hours, value }) => {
        if (hours < fromHour || hours > scoredUntil) return [];
        const row = rowAt(trace, hours - lead);
        const last = trace.lastPotassium[row];
        const wasNormal = last >= Math.fround(POTASSIUM_LOW) && last <= Math.fround(POTASSIUM_HIGH);
        return newOnset && !wasNormal ? [] : { row, outcome: isAbnormal(direction, value) };
      }),
    baseline: {
      name: 'Last value',
      score: ({ trace: { lastPotassium } }, row) => {
        const last = Number.isNaN(lastPotassium[row]) ? (POTASSIUM_LOW + POTASSIUM_HIGH) / 2 : lastPotassium[row];
        return direction === 'low' ? -last : last;
      },
    },
  };
}

export const TASKS: Task[] = [
  ...[48, 24, 12].map(mortalityAt),
  PAPER_TASK,
  ...(['low', 'high'] as const).flatMap((direction) => VARIANTS.map((variant) => potassiumTask(direction, variant))),
];

/** A task's cases, with its baseline's scores for the same ones, and how many questions had no score. */
export function casesOf(
  task: Task,
  stays: readonly ObservedStay[],
): { cases: Case[]; baseline: Case[]; unscored: number } {
  const [cases, baseline]: Case[][] = [[], []];
  let unscored = 0;
  for (const stay of stays) {
    for (const { row, outcome } of task.questions(stay)) {
      const risk = row < 0 ? NaN : stay.trace[task.risk][row];
      if (Number.isNaN(risk)) {
        unscored++;
        continue;
      }
      cases.push({ group: stay.patient, risk, outcome });
      baseline.push({ group: stay.patient, risk: task.baseline.score(stay, row), outcome });
    }
  }
  return { cases, baseline, unscored };
}
