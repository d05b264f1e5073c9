import type { ClinicalEvent } from '../../schemas/records';
import type { Subject } from '../../shared/cases/assess';
import { type CaseRecord, LOOKBACK_MS, textOf } from '../../shared/cases/record';
import { Visits } from '../../shared/cases/visits';
import { clinicalEvent } from '../../shared/events/event';
import { DIAGNOSIS, OPERATION_BEGAN, OPERATION_BOOKED, RECOVERY_MS } from '../../shared/events/narrative';
import { compareValues } from '../../shared/stays/versions';
import { wordsOf } from '../../shared/text/words';
import { DAY_MS, HOUR_MS } from '../../shared/time';

const MOST_DIAGNOSES = 5;
/** These bound the work of one message. The newest are looked at, and bookings are assessed first. */
const MOST_LOOKED_AT = 100;
const MOST_ASSESSED = 10;
/** An operation that begins this close to a booking's time is that one, whatever it is called. */
const SAME_SLOT_MS = 4 * HOUR_MS;
/** Further from it than this, one of the same name may be the other knee. */
const SAME_NAME_MS = 3 * DAY_MS;

interface Operation {
  event: ClinicalEvent;
  words: Set<string>;
  /** When it began, or is planned to. Undefined for a booking that waits for a date. */
  start: number | undefined;
  hasSlot: boolean;
}

function operationsOf(record: CaseRecord, type: string): Operation[] {
  return record
    .events(type)
    .slice(-MOST_LOOKED_AT)
    .map((event) => ({
      event,
      words: new Set(wordsOf(textOf(event).toLowerCase()).map(({ text }) => text)),
      start: type === OPERATION_BEGAN ? event.time : plannedStart(event, record),
      hasSlot: !Number.isNaN(slotOf(event)),
    }));
}

function slotOf({ value: { category } }: ClinicalEvent): number {
  return category !== null && /^\d{4}-\d\d-\d\dT.*(Z|[+-]\d\d:\d\d)$/.test(category) ? Date.parse(category) : NaN;
}

/** A booking with no date is for the next operation. An emergency is booked as it starts, or just after. */
function plannedStart(booking: ClinicalEvent, record: CaseRecord): number | undefined {
  const planned = slotOf(booking);
  const [first] = record.statementsOf(booking);
  if (Number.isNaN(planned)) return record.events(OPERATION_BEGAN).find(({ time }) => time >= first.time)?.time;
  return first.time > planned && first.time < planned + DAY_MS ? first.time : planned;
}

/** Whether an operation that began is the one that was booked. In doubt it is not, and both are assessed. */
function fulfils(began: Operation, booking: Operation): boolean {
  const { id, time } = began.event;
  if (id !== null && id === booking.event.id) return true;
  const apart = Math.abs((booking.start ?? Infinity) - time);
  const [fewer, more] = [began.words, booking.words].sort((a, b) => a.size - b.size);
  const isNamedAlike = fewer.size > 0 && [...fewer].every((word) => more.has(word));
  return (booking.hasSlot && apart < SAME_SLOT_MS) || (isNamedAlike && apart < SAME_NAME_MS);
}

function isOpen({ event, start }: Operation, now: number, visits: Visits): boolean {
  const lapses = start === undefined ? event.time + LOOKBACK_MS : start + RECOVERY_MS;
  // A booking is often made at a clinic's visit, whose end is not the operation's.
  const own = event.type.toLowerCase() === OPERATION_BEGAN ? event.stay : null;
  return now <= lapses && !visits.hasLeft(own, start ?? Infinity);
}

/** The operations that are booked, or began lately, each with the diagnoses that lead up to it. */
export function openOperations(record: CaseRecord): Subject[] {
  const begun = operationsOf(record, OPERATION_BEGAN);
  const booked = operationsOf(record, OPERATION_BOOKED).filter((each) => !begun.some((began) => fulfils(began, each)));
  const visits = new Visits(record);
  return [...begun, ...booked]
    .filter((operation) => isOpen(operation, record.now, visits))
    .slice(-MOST_ASSESSED)
    .map(({ event, start = Infinity }) => {
      const until = Math.min(start, record.now);
      const texts = new Map([
        [OPERATION_BOOKED, event],
        [DIAGNOSIS, diagnosesBy(record, until)],
      ]);
      return { name: textOf(event), visit: event.stay, until, texts };
    });
}

/** As one text, the newest first. A theatre writes the diagnosis down on the day, which may be after the start. */
function diagnosesBy(record: CaseRecord, time: number): ClinicalEvent | undefined {
  const recent = record
    .events(DIAGNOSIS)
    .flatMap(
      (event) =>
        record.statementsOf(event).find((each) => each.time > time - LOOKBACK_MS && each.time <= time + DAY_MS) ?? [],
    )
    .sort((a, b) => b.time - a.time || compareValues(a.value, b.value));
  const text = [...new Set(recent.map(textOf))].slice(0, MOST_DIAGNOSES).join('; ');
  return recent.length > 0 ? clinicalEvent(DIAGNOSIS, { text }, recent[0].time) : undefined;
}
