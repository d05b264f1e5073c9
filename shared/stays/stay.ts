import type { ClinicalEvent } from '../../schemas/records';
import { AGE } from '../events/event';
import { DAY_MS } from '../time';
import { BED_KEPT_MS } from './place';

/** A stay closes this long after its end or, if it had no admission, after its last event. Nothing amends it then. */
export const CLOSING_MS = 7 * DAY_MS;

/** An event without a visit id still joins a stay that ended within this before it. */
const AFTERMATH_MS = DAY_MS;

export interface Stay {
  /** The visit id or, without one, the patient and the first day. */
  name: string;
  visit: string | null;
  /** The times of its earliest and latest events. */
  began: number;
  newest: number;
  /** The time of death or discharge. */
  ended: number | null;
  died: boolean;
  /** Whether a movement placed the patient in hospital. */
  admitted: boolean;
  /** Whether that was only for a visit to a clinic, of which feeds seldom report the end. */
  outpatient: boolean;
  /** The latest ICU entry, not counting a return after a short absence. */
  enteredIcu: number | null;
  /** `enteredIcu`, else `began`. */
  hourZero: number;
  /** Null where no movement tells. */
  inIcu: boolean | null;
  /** When the patient last left intensive care. */
  leftIcu: number | null;
  unit: string | null;
  bed: string | null;
  /** The newest event of each descriptor, in the order of their types. */
  descriptors: ClinicalEvent[];
}

/** False where the age is not known. */
export function isYoungerThan({ descriptors }: Stay, years: number): boolean {
  for (const { type, value } of descriptors) if (type === AGE) return value.number !== null && value.number < years;
  return false;
}

function covers(stay: Stay, time: number): boolean {
  if (time < stay.began) return false;
  if (stay.ended !== null) return time <= stay.ended;
  return stay.admitted || time <= stay.newest + CLOSING_MS;
}

function isInIcuAt({ enteredIcu, inIcu, leftIcu }: Stay, time: number): boolean {
  return enteredIcu !== null && enteredIcu <= time && (inIcu === true || time < (leftIcu ?? -Infinity));
}

/** Whether a stay takes the events at `time` from an earlier one that also covers it. */
function displaces(later: Stay, earlier: Stay, time: number): boolean {
  if (!later.admitted) return !earlier.admitted;
  if (later.visit === null) return true;
  // Radiology or dialysis may register a visit of its own for a patient who still has a bed, and not always as a clinic.
  const hasBed = earlier.bed !== null && !earlier.outpatient && later.began < earlier.began + BED_KEPT_MS;
  if (later.outpatient && hasBed) return false;
  return !isInIcuAt(earlier, time) || isInIcuAt(later, time);
}

/** The stay that an event belongs to: by visit id, else by time. `stays` are in the order in which they began. */
export function stayOf(stays: readonly Stay[], visit: string | null, time: number): Stay | undefined {
  if (visit !== null) return stays.find((stay) => stay.visit === visit);
  let found: Stay | undefined;
  for (const stay of stays) if (covers(stay, time) && (!found || displaces(stay, found, time))) found = stay;
  return (
    found ??
    stays.findLast(({ ended, died }) => ended !== null && time > ended && (died || time <= ended + AFTERMATH_MS))
  );
}

/** Whether a message that became known at `known` is too late for the stay. */
export function isClosed(stay: Stay, stays: readonly Stay[], known: number): boolean {
  if (stay.ended !== null) return known > stay.ended + CLOSING_MS;
  if (known <= stay.newest + CLOSING_MS) return false;
  // An admitted patient may go a week without data. But a later admission shows that a discharge went missing.
  return !stay.admitted || stays.some((other) => other.admitted && other.began > stay.newest);
}
