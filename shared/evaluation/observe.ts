import type { Risk, RiskScore } from '../../schemas/records';
import { AGE, SEX } from '../events/event';
import { RISKS } from '../helstm/model';
import type { PatientHistory } from '../history/history';
import type { IcuTest } from '../stays/derive';
import { stayOf } from '../stays/stay';
import { HOUR_MS } from '../time';
import { type Baselines, baselinesByKnown } from './baselines';
import { potassiumResults, trueStays } from './truth';

/** What a subscriber saw of a stay: a column for each quantity, with a row for each score. NaN stands for none. */
export type Trace = Record<'known' | Risk | keyof Baselines, Float32Array>;

/** A stay's scores beside what really happened. Times are hours since hour zero. */
export interface ObservedStay {
  /** Numbers the patients. */
  patient: number;
  trace: Trace;
  scoredUntil: number;
  died: boolean | null;
  outcomeHours: number | null;
  potassium: { hours: number; value: number }[];
  age: number | null;
  sex: string | null;
  unit: string | null;
}

/** Joins a patient's scores, in the order of their publication, to the stays that they turned out to belong to. */
export function observe(patient: number, history: PatientHistory, scores: RiskScore[], isIcu: IcuTest): ObservedStay[] {
  const truths = trueStays(history, isIcu);
  const stays = truths.map(({ stay }) => stay);
  const owners = scores.map((score) => stayOf(stays, score.stay, score.time) ?? stayOf(stays, null, score.time));
  const baselines = baselinesByKnown(history.messages);

  return truths.flatMap((truth) => {
    const { stay, died, outcomeTime } = truth;
    const own = scores.filter(({ known }, index) => owners[index] === stay && known >= stay.hourZero);
    if (!own.some(({ status }) => status === 'scored')) return [];
    const hours = (time: number): number => (time - stay.hourZero) / HOUR_MS;
    const column = (value: (score: RiskScore) => number | null | undefined): Float32Array =>
      new Float32Array(own.map((score) => value(score) ?? NaN));
    const descriptor = (type: string): (typeof stay.descriptors)[number]['value'] | undefined =>
      stay.descriptors.find((event) => event.type === type)?.value;
    return {
      patient,
      trace: {
        known: column(({ known }) => hours(known)),
        ...(Object.fromEntries(RISKS.map((risk) => [risk, column((score) => score[risk])])) as Record<
          Risk,
          Float32Array
        >),
        lastPotassium: column(({ known }) => baselines.get(known)?.lastPotassium),
        news2: column(({ known }) => baselines.get(known)?.news2),
      },
      scoredUntil: hours(truth.scoredUntil),
      died,
      outcomeHours: outcomeTime === null ? null : hours(outcomeTime),
      potassium: potassiumResults(truth).map(({ time, value }) => ({ hours: hours(time), value })),
      age: descriptor(AGE)?.number ?? null,
      sex: descriptor(SEX)?.category ?? null,
      unit: descriptor('icu-type')?.category ?? own.findLast(({ status }) => status === 'scored')?.unit ?? null,
    };
  });
}

/** The row of the newest score known at or before `hours`, or −1. */
export function rowAt({ known }: Trace, hours: number): number {
  const limit = Math.fround(hours + 1e-5);
  let low = 0;
  for (let high = known.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (known[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
