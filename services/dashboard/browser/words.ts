import type { Alert, Patient, Reason, RiskScore } from '../../../shared/client';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../../shared/time';

const LABELS: Partial<Record<string, string>> = {
  mortality: 'Risk of death in hospital',
  potassiumLow: 'Risk of low potassium',
  potassiumHigh: 'Risk of high potassium',
  postop: 'Postoperative risk',
  screening: 'Screening result',
  'operation-booked': 'Operation',
  'operation-began': 'Operation',
  spo2: 'SpO₂',
  sao2: 'SaO₂',
  fio2: 'FiO₂',
  pao2: 'PaO₂',
  paco2: 'PaCO₂',
  etco2: 'EtCO₂',
  ph: 'pH',
};
const ABBREVIATIONS = /\b(bp|gcs|bun|wbc|alp|alt|ast|crp|inr|ptt|icu|bmi|asa|i|t)\b/g;
const SIGNS: Partial<Record<string, string>> = { below: '<', at_most: '≤', above: '>', at_least: '≥' };

const UNSCORED: Record<Exclude<RiskScore['status'], 'scored'>, string> = {
  too_little_data: 'too little data',
  child: 'a child',
  outside_icu: 'outside intensive care',
  ended: 'the stay has ended',
  too_late: 'the stay has ended',
};

const clock = new Intl.DateTimeFormat(undefined, { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' });
const calendar = new Intl.DateTimeFormat(undefined, { day: 'numeric', month: 'short' });
const digits = new Intl.NumberFormat('en', { maximumSignificantDigits: 4, useGrouping: false });

export function labelOf(type: string): string {
  const words = type.replace(/[-_]/g, ' ').replace(ABBREVIATIONS, (word) => word.toUpperCase());
  return (Object.hasOwn(LABELS, type) && LABELS[type]) || words.charAt(0).toUpperCase() + words.slice(1);
}

/** A model is never certain, so neither 0% nor 100% is shown. */
export function percent(risk: number): string {
  return risk < 0.01 ? '<1%' : risk > 0.99 ? '>99%' : `${(100 * risk).toFixed(0)}%`;
}

export function quantity(value: number, unit: string | null, bound = 'exact'): string {
  return `${SIGNS[bound] ?? ''}${digits.format(value)} ${unit?.replace('10^9', '×10⁹') ?? ''}`.trim();
}

export function valueOf({ value, unit, bound, text }: Reason): string {
  return [value !== null && quantity(value, unit, bound), text].filter(Boolean).join(', ');
}

export const clockTime = (time: string | number): string => clock.format(new Date(time));
export const day = (time: string | number): string => calendar.format(new Date(time));
export const dayAndTime = (time: string | number): string => `${day(time)} ${clockTime(time)}`;

export function ago(time: string, now: number): string {
  const age = now - Date.parse(time);
  if (age < MINUTE_MS) return 'just now';
  if (age < 2 * HOUR_MS) return `${Math.floor(age / MINUTE_MS)} min ago`;
  return age < 2 * DAY_MS ? `${Math.floor(age / HOUR_MS)} h ago` : `${Math.floor(age / DAY_MS)} days ago`;
}

/** Undefined for a patient who has a risk of death. */
export function whyNotScored({ score }: Patient): string | undefined {
  if (!score) return 'no stay is known';
  if (score.status !== 'scored') return UNSCORED[score.status];
  return score.mortality === null ? 'the model does not predict death' : undefined;
}

export function titleOf({ kind, basis, direction }: Alert): string {
  if (kind === 'mortality') return 'Risk of death';
  if (kind !== 'potassium') return labelOf(kind);
  return direction === null ? 'Unreadable potassium' : `${labelOf(direction)} potassium, ${basis}`;
}

export function placeOf({ unit, bed }: Patient): string {
  return [bed !== null && `Bed ${bed}`, unit].filter(Boolean).join(', ') || 'Place not known';
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
