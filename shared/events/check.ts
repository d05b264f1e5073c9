import type { ClinicalEvent, ClinicalMessage, Value } from '../../schemas/records';
import { termOf } from '../terminology/lookup';
import { HOUR_MS } from '../time';
import { checkValue } from './check-value';
import { clinicalEvent, POTASSIUM, UNREADABLE_POTASSIUM } from './event';

export const MAX_EVENTS_PER_MESSAGE = 10_000;
/** In characters, for a patient, type, stay, id, unit or category. */
export const MAX_NAME_LENGTH = 256;
/** In characters. An admission note fits. */
export const MAX_TEXT_LENGTH = 100_000;
/** Allows for a sender's clock, and for results that are charted ahead for the coming hour. */
const MAX_AHEAD_MS = 2 * HOUR_MS;

// MIMIC shifts its dates into the 22nd and 23rd centuries.
const EARLIEST = Date.UTC(1900, 0);
const LATEST = Date.UTC(3000, 0);

export class Refusal {
  constructor(
    /** Starts with the field at fault. */
    readonly reason: string,
    /** The UNREADABLE_POTASSIUM event to pass on in place of a potassium result. */
    readonly replacement: ClinicalEvent | null,
  ) {}
}

export const isTime = (time: number): boolean => time >= EARLIEST && time < LATEST && Number.isInteger(time);
const isTimeBy = (time: number, known: number): boolean => isTime(time) && time <= known + MAX_AHEAD_MS;
const isLong = (name: string | null): boolean => name !== null && name.length > MAX_NAME_LENGTH;
const isPotassium = ({ type }: ClinicalEvent): boolean => !isLong(type) && termOf(type)?.name === POTASSIUM;

/** Refuses an event. A reader calls it for faults that only it can see, with NaN for a time that it could not read. */
export function refuseEvent(event: ClinicalEvent, known: number, reason: string): Refusal {
  if (!isPotassium(event)) return new Refusal(reason, null);
  const time = isTimeBy(event.time, known) ? event.time : known;
  const replacement = clinicalEvent(UNREADABLE_POTASSIUM, { text: reason.slice(0, MAX_TEXT_LENGTH) }, time, {
    stay: isLong(event.stay) ? null : event.stay,
    id: isLong(event.id) ? null : event.id,
    status: event.status,
    issued: event.issued !== null && isTime(event.issued) ? event.issued : null,
  });
  return new Refusal(reason, replacement);
}

/**
 * Returns the event under its concept's name and in its unit, or a refusal. An event that needs no change is returned
 * itself, with its type swapped for the terminology's equal string, which later lookups find by identity.
 */
export function checkEvent(event: ClinicalEvent, known: number): ClinicalEvent | Refusal {
  const term = termOf(event.type);
  const fault = faultOf(event, known);
  const value = fault ?? (term === null ? event.value : checkValue(term, event.value));
  if (typeof value === 'string') return salvage(event, known, value, fault === null);

  if (term === null) return event;
  if (value !== event.value || term.name !== event.type) {
    const { time, stay, id, status, issued } = event;
    return { type: term.name, value, time, stay, id, status, issued };
  }
  event.type = term.name;
  return event;
}

function faultOf(event: ClinicalEvent, known: number): string | null {
  const { type, value, time, issued } = event;
  if (!isTime(time)) return 'time: it is missing, or not between the years 1900 and 3000';
  if (time > known + MAX_AHEAD_MS) {
    return `time: ${new Date(time).toISOString()} is over 2 hours ahead of when the event became known`;
  }
  if (issued !== null && !isTime(issued)) return 'issued: it is not between the years 1900 and 3000';
  if (type === '') return 'type: it is empty';
  if (value.number !== null && !Number.isFinite(value.number)) return 'value: it is not a finite number';
  if (isLong(type)) return tooLong('type');
  if (isLong(event.stay)) return tooLong('stay');
  if (isLong(event.id)) return tooLong('id');
  if (isLong(value.unit)) return tooLong('unit');
  if (isLong(value.category)) return tooLong('category');
  if (value.text !== null && value.text.length > MAX_TEXT_LENGTH) return tooLong('text', MAX_TEXT_LENGTH);
  return null;
}

const tooLong = (field: string, limit = MAX_NAME_LENGTH): string => `${field}: it is over ${limit} characters long`;

/** Keeps what still has a job to do in an event that is no good measurement, and refuses the rest. */
function salvage(event: ClinicalEvent, known: number, reason: string, onlyValue: boolean): ClinicalEvent | Refusal {
  const { value, id, status } = event;
  const term = termOf(event.type);
  const type = term?.name ?? event.type;
  const withValue = (kept: Partial<Value>, time = event.time): ClinicalEvent => clinicalEvent(type, kept, time, event);

  if (status === 'withdrawn' && id !== null) {
    const withdrawal = withValue({}, isTimeBy(event.time, known) ? event.time : known);
    if (faultOf(withdrawal, known) === null) return withdrawal;
  }
  if (type === POTASSIUM && value.number !== null && (value.text?.length ?? 0) > MAX_TEXT_LENGTH) {
    return checkEvent(withValue({ ...value, text: value.text?.slice(0, MAX_TEXT_LENGTH) }), known);
  }
  // `HEMOLYZED` in place of a number hides no result, whereas `6.8-7.0` may.
  const words = value.text ?? value.category;
  if (onlyValue && term?.kind === 'quantity' && value.number === null && !/\d/.test(words ?? '')) {
    // With an id, it may be the version that replaces a number.
    return id === null ? new Refusal(reason, null) : withValue({ text: words });
  }
  return refuseEvent(event, known, reason);
}

/** Why nothing can be filed under this patient, or null. */
export function patientFault(patient: string): string | null {
  if (patient === '') return 'patient: it is empty';
  return isLong(patient) ? tooLong('patient') : null;
}

/**
 * Checks each event, and calls `refuse` for each that is left out or replaced. A clean message is returned itself.
 * The result may have no events.
 */
export function checkMessage(message: ClinicalMessage, refuse: (reason: string) => void): ClinicalMessage {
  const { patient, known } = message;
  const fault = patientFault(patient) ?? (isTime(known) ? null : 'known: it is not between the years 1900 and 3000');
  if (fault !== null) {
    refuse(fault);
    return { patient, known, events: [] };
  }

  let { events } = message;
  if (events.length > MAX_EVENTS_PER_MESSAGE) {
    refuse(`events: ${events.length} are more than ${MAX_EVENTS_PER_MESSAGE}; only potassium results were kept`);
    events = events.filter(isPotassium);
    if (events.length > MAX_EVENTS_PER_MESSAGE) {
      const reason = `events: the message held over ${MAX_EVENTS_PER_MESSAGE} potassium results`;
      events = [clinicalEvent(UNREADABLE_POTASSIUM, { text: reason }, known)];
    }
  }

  let kept: ClinicalEvent[] | null = events === message.events ? null : [];
  for (let index = 0; index < events.length; index++) {
    const checked = checkEvent(events[index], known);
    if (kept === null && checked === events[index]) continue;
    kept ??= events.slice(0, index);
    if (checked instanceof Refusal) {
      refuse(checked.reason);
      if (checked.replacement !== null) kept.push(checked.replacement);
    } else kept.push(checked);
  }
  return kept === null ? message : { patient, known, events: kept };
}
