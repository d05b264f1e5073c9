import type { ClinicalEvent, ClinicalMessage } from '../../schemas/records';
import { checkEvent, isTime, MAX_EVENTS_PER_MESSAGE, patientFault, Refusal, refuseEvent } from '../events/check';
import { quoted } from '../events/check-value';
import { BIRTH, clinicalEvent, SEX } from '../events/event';
import { termOf } from '../terminology/lookup';
import type { Mappings } from '../terminology/mappings';
import { DAY_MS, HOUR_MS } from '../time';

/** A version that is dated further ahead than this would outrank its own correction, so it counts as undated. */
const MAX_ISSUED_AHEAD_MS = HOUR_MS;

export interface Fault {
  patient: string | null;
  /** The field, as the feed's standard names it. */
  where: string;
  what: string;
}

/** Where an event came from. */
export interface Origin {
  patient: string;
  /** Names the source's field for one of an event's own, such as `time`, `value` or `unit`. */
  where: (field: string) => string;
  /** When the source says that it made the event known. Only history goes by it. */
  stated?: number;
}

/** Gathers what one source message gave: checked events, and the faults that kept others out. */
export class Reading {
  readonly messages: ClinicalMessage[] = [];
  readonly faults: Fault[] = [];
  /** The source's words for codes that pass through. */
  readonly labels: [type: string, label: string][] = [];
  /** The first rule by which something was left out on purpose. */
  skipped: string | null = null;
  private readonly open = new Map<string, ClinicalMessage>();

  /** A live message makes its events known when it is `received`, whatever the sender's clock says. History has null. */
  constructor(
    private readonly mappings: Mappings,
    readonly received: number | null,
  ) {}

  add(event: ClinicalEvent, origin: Origin): void {
    const known = this.knownOf(event, origin);
    const { issued } = event;
    if (issued !== null && (!isTime(issued) || issued > (this.received ?? Infinity) + MAX_ISSUED_AHEAD_MS)) {
      event.issued = null;
    }
    const checked = checkEvent(this.mappings.apply(event), known);
    if (checked instanceof Refusal) this.keepRefusal(checked, origin, known);
    else this.keep(checked, origin.patient, known);
  }

  /** Refuses an event for a fault in one of its fields that only its reader can see. */
  refuseEvent(event: ClinicalEvent, origin: Origin, field: string, what: string): void {
    const known = this.knownOf(event, origin);
    this.keepRefusal(refuseEvent(this.mappings.apply(event), known, `${field}: ${what}`), origin, known);
  }

  /** Adds what holds for all of a patient's stays, in a form that is the same in every message. */
  addPerson(birth: number, sex: string, origin: Origin): void {
    // Registries write dates such as 1850-01-01 for "unknown".
    const born = isTime(birth) && birth <= (this.received ?? origin.stated ?? Infinity) + DAY_MS;
    // East of UTC, a newborn's date of birth has not begun yet.
    const time = born ? Math.min(birth, this.received ?? origin.stated ?? birth) : 0;
    if (born) this.add(clinicalEvent(BIRTH, {}, time, { id: BIRTH }), origin);
    const category = termOf(SEX)?.categoryOf(sex);
    if (category) this.add(clinicalEvent(SEX, { category }, time, { id: SEX }), origin);
  }

  refuse(patient: string | null, where: string, what: string): void {
    const last = this.faults.at(-1);
    // One field may date several events.
    if (last?.where !== where || last.what !== what) this.faults.push({ patient, where, what });
  }

  skip(rule: string): void {
    this.skipped ??= rule;
  }

  /** Says whether events can be filed under this patient, and refuses the field if not. */
  accepts(patient: string, where: string): boolean {
    // Two numbers that differ only in characters that could not be decoded would name one patient.
    const fault = patient.includes('\ufffd') ? `${quoted(patient)} is in another character set` : patientFault(patient);
    if (fault !== null) this.refuse(null, where, fault.replace(/^patient: /, ''));
    return fault === null;
  }

  /** In history, what was charted a little ahead is known once it is true. What lies far ahead is left to be refused. */
  private knownOf({ time }: ClinicalEvent, { stated }: Origin): number {
    if (this.received !== null) return this.received;
    if (stated === undefined || !isTime(stated)) return time;
    return time > stated && time <= stated + DAY_MS ? time : stated;
  }

  private keepRefusal({ reason, replacement }: Refusal, { patient, where }: Origin, known: number): void {
    const colon = reason.indexOf(': ');
    this.refuse(patient, where(reason.slice(0, colon)), reason.slice(colon + 2));
    // In history, `known` is NaN where no time could be read. The sort then gives it the patient's latest.
    if (replacement !== null) this.keep(replacement, patient, isTime(known) ? known : NaN);
  }

  private keep(event: ClinicalEvent, patient: string, known: number): void {
    const key = (): string => `${known} ${patient}`;
    let message = this.messages.at(-1);
    if (message?.patient !== patient || message.known !== known) message = this.open.get(key());
    if (message === undefined || message.events.length === MAX_EVENTS_PER_MESSAGE) {
      message = { patient, known, events: [] };
      this.open.set(key(), message);
      this.messages.push(message);
    }
    message.events.push(event);
  }
}

/** A sender is told of this many faults in one message. */
export const MAX_FAULTS_TOLD = 20;

export function describeFaults(faults: readonly Fault[]): string {
  const told = faults.slice(0, MAX_FAULTS_TOLD).map(({ where, what }) => `${where}: ${what}`);
  return [...told, ...(faults.length > told.length ? [`and ${faults.length - told.length} more`] : [])].join('; ');
}
