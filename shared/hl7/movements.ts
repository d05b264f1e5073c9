import type { EventStatus, Value } from '../../schemas/records';
import { ADMISSION, clinicalEvent, DEATH, DISCHARGE, LOCATION, OUTPATIENT } from '../events/event';
import { meansDeath } from '../feeds/disposition';
import type { Context } from './context';
import type { PatientGroup } from './groups';
import { NULL_VALUE } from './segment';
import { type Field, firstTime, timeOf } from './times';

/** One patient's part of an ADT message. */
class Visit {
  /** When the event happened or, in a cancellation, when the cancelled event had. */
  readonly occurred: Field[];
  readonly recorded: Field[];

  constructor(
    readonly group: PatientGroup,
    private readonly context: Context,
  ) {
    this.recorded = [
      [context.evn, 2],
      [context.msh, 7],
    ];
    this.occurred = [[group.zbe, 2], [context.evn, 6], ...this.recorded];
  }

  admit(kind: string, status: EventStatus = 'final'): void {
    const times: Field[] = [[this.group.pv1, 44], ...this.occurred];
    const isClinic = kind === 'registered' && status === 'final' && /^[OR]$/i.test(this.group.pv1?.get(2) ?? '');
    if (!this.add(ADMISSION, { category: isClinic ? OUTPATIENT : null }, times, (time) => this.key(time), status))
      return;
    const { clock, stay } = this.context;
    const stated = this.occurred.slice(0, 2);
    const isAdmission = kind === 'admitted' && stay !== null;
    if (isAdmission && status === 'withdrawn') this.add(ADMISSION, {}, times, () => `${stay}|again`, status);
    // For one who is admitted from the emergency room, PV1-44 may still be the time at which they came there.
    const isLater = (timeOf(clock, ...stated) ?? -Infinity) > (timeOf(clock, times[0]) ?? Infinity);
    if (isAdmission && isLater && status === 'final' && !this.group.pv1?.get(45)) {
      this.add(ADMISSION, {}, stated, () => `${stay}|again`, status);
      this.transfer();
    } else this.locate(times, (time) => `${this.key(time)}|${kind}`, status);
  }

  transfer(status: EventStatus = 'final'): void {
    this.locate(this.occurred, (time) => `${this.key(time)}|${this.group.zbe?.get(1) || time}`, status);
  }

  /** A cancellation names the place to go back to, which mends the stay even where it fails to name what it cancels. */
  restore(): void {
    this.locate(this.recorded, (time) => `${this.key(time)}|restored|${time}`, 'final');
  }

  discharge(status: EventStatus = 'final'): void {
    const { pid, pv1 } = this.group;
    const times: Field[] = [[pv1, 45], ...this.occurred];
    if (!this.add(DISCHARGE, {}, times, (time) => this.key(time), status)) return;
    const flagged = pid.get(30).toUpperCase() === 'Y' || pid.get(29) !== '';
    if (status === 'withdrawn' ? flagged : !flagged && !meansDeath(pv1?.get(36) ?? '')) return;
    // A discharge that is sent late carries a death that came after it, which is not this stay's outcome.
    const death = timeOf(this.context.clock, [pid, 29]);
    if (death === undefined) this.add(DEATH, {}, times, () => DEATH, status);
    else this.noteDeath();
  }

  /** An update may be about any visit, so a death joins its stay by its time. One that deletes the time takes it back. */
  noteDeath(): void {
    const [{ pid, pv1 }, { clock, sent }] = [this.group, this.context];
    const field: Field = [pid, 29];
    if (timeOf(clock, field) !== undefined) this.add(DEATH, {}, [field], () => DEATH, 'final', null);
    else if (pid.raw(29) === NULL_VALUE && pid.get(30).toUpperCase() === 'N' && !meansDeath(pv1?.get(36) ?? '')) {
      // A withdrawal wins a tie, and a death may be sent within the minute that a sender counts in.
      const earlier = new Visit(this.group, { ...this.context, sent: sent && sent - 1 });
      earlier.add(DEATH, {}, this.recorded, () => DEATH, 'withdrawn', null);
    }
  }

  /** Tells this visit's movements from those of others. */
  private key(time: number): string {
    return this.context.stay ?? String(timeOf(this.context.clock, [this.group.pv1, 44]) ?? time);
  }

  private locate(times: Field[], id: (time: number) => string, status: EventStatus): void {
    const [unit, room, bed] = [1, 2, 3].map((component) => this.group.pv1?.get(3, component) ?? '');
    if (unit === '' && status !== 'withdrawn') return;
    const place = status === 'withdrawn' ? {} : { category: unit, text: `${room} ${bed}`.trim() || null };
    this.add(LOCATION, place, times, id, status);
  }

  /** False where the time cannot be read. */
  private add(
    type: string,
    value: Partial<Value>,
    times: Field[],
    id: (time: number) => string,
    status: EventStatus,
    stay = this.context.stay,
  ): boolean {
    const { clock, sent, patient, reading } = this.context;
    const { time, where, fault } = firstTime(clock, ...times);
    if (fault !== undefined) reading.refuse(patient, where, fault);
    else {
      const event = clinicalEvent(type, value, time, { stay, id: id(time), status, issued: sent });
      reading.add(event, { patient, stated: sent, where: (field) => (field === 'time' ? where : 'PV1') });
    }
    return fault === undefined;
  }
}

const update = (visit: Visit): void => visit.noteDeath();
const transfer = (visit: Visit): void => visit.transfer();

const TRIGGERS = new Map<string, (visit: Visit) => void>(
  Object.entries({
    A01: (visit: Visit) => visit.admit('admitted'),
    A04: (visit: Visit) => {
      if (visit.group.pv1?.get(2) !== 'P') visit.admit('registered');
    },
    A02: transfer,
    A06: transfer,
    A07: transfer,
    A17: transfer,
    A03: (visit: Visit) => visit.discharge(),
    A11: (visit: Visit) => {
      visit.admit('admitted', 'withdrawn');
      visit.admit('registered', 'withdrawn');
    },
    A12: (visit: Visit) => {
      visit.transfer('withdrawn');
      visit.restore();
    },
    A13: (visit: Visit) => {
      visit.discharge('withdrawn');
      visit.restore();
    },
    A08: update,
    A28: update,
    A31: update,
  }),
);

/** Merges, links and changes of a patient's or a visit's identifier. Those of accounts do not concern us. */
export const MERGES: ReadonlySet<string> = new Set(
  'A18 A24 A30 A34 A36 A39 A40 A42 A43 A45 A46 A47 A48 A50'.split(' '),
);

/** The reader of an ADT trigger event's movements. Undefined for a trigger, such as a pending one, that moves nobody. */
export function movementReader(trigger: string): ((group: PatientGroup, context: Context) => void) | undefined {
  const read = TRIGGERS.get(trigger);
  return read && ((group, context) => read(new Visit(group, context)));
}
