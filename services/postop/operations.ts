import type { ClinicalEvent } from '../../schemas/records';
import type { Subject } from '../../shared/cases/assess';
import { type CaseRecord, LOOKBACK_MS, wordsIn } from '../../shared/cases/record';
import { clinicalEvent } from '../../shared/events/event';
import { DIAGNOSIS, OPERATION_BEGAN, OPERATION_BOOKED } from '../../shared/events/narrative';
import { DAY_MS } from '../../shared/time';

/** An operation's risks hold for this long after its start, unless the patient leaves sooner. */
const AFTERMATH_MS = 7 * DAY_MS;
const MOST_DIAGNOSES = 5;
/** Bounds the work of one message. The newest are kept. */
const MOST_OPERATIONS = 10;

/** When an operation began, or is planned to. Undefined for a booking with no date. */
function startOf({ type, time, value }: ClinicalEvent): number | undefined {
  if (type.toLowerCase() === OPERATION_BEGAN) return time;
  const planned = /^\d{4}-\d\d-\d\dT.*(Z|[+-]\d\d:\d\d)$/.test(value.category ?? '')
    ? Date.parse(value.category ?? '')
    : NaN;
  return Number.isNaN(planned) ? undefined : Math.max(planned, time);
}

/** Whether an operation that began is the one that was booked: by its id, its name or its day. */
function fulfils(began: ClinicalEvent, booking: ClinicalEvent): boolean {
  if (began.id !== null && began.id === booking.id) return true;
  const planned = startOf(booking);
  if (planned !== undefined && Math.abs(planned - began.time) < DAY_MS) return true;
  return (
    began.time >= booking.time &&
    (planned === undefined || wordsIn(began).toLowerCase() === wordsIn(booking).toLowerCase())
  );
}

/** The operations that are booked, or began lately, each with the diagnoses that lead up to it. */
export function openOperations(record: CaseRecord): Subject[] {
  const begun = record.events(OPERATION_BEGAN);
  const booked = record.events(OPERATION_BOOKED).filter((booking) => !begun.some((began) => fulfils(began, booking)));
  if (begun.length + booked.length === 0) return [];
  const { now } = record;

  return [...booked, ...begun].slice(-MOST_OPERATIONS).flatMap((operation) => {
    const start = startOf(operation);
    const lapses = start === undefined ? operation.time + LOOKBACK_MS : start + AFTERMATH_MS;
    // A booking is often made at a clinic's visit, whose end is not the operation's.
    const visit = begun.includes(operation) ? operation.stay : null;
    if (now > lapses || record.hasLeft(visit, start ?? Infinity)) return [];
    const until = Math.min(start ?? now, now);
    const texts = new Map([
      [OPERATION_BOOKED, operation],
      [DIAGNOSIS, diagnosesBy(record, until)],
    ]);
    return { name: wordsIn(operation), visit: operation.stay, until, texts };
  });
}

/** As one text, the newest first. A theatre writes the diagnosis down on the day, which may be after the start. */
function diagnosesBy(record: CaseRecord, time: number): ClinicalEvent | undefined {
  const recent = record
    .events(DIAGNOSIS)
    .filter((event) => event.time > time - LOOKBACK_MS && event.time <= time + DAY_MS)
    .sort((a, b) => b.time - a.time);
  const text = [...new Set(recent.map(wordsIn))].slice(0, MOST_DIAGNOSES).join('; ');
  return recent.length > 0 ? clinicalEvent(DIAGNOSIS, { text }, recent[0].time) : undefined;
}
