import type { ClinicalEvent, ClinicalMessage } from '../../schemas/records';
import { ADMISSION, LOCATION } from '../events/event';
import { isNarrative } from '../events/narrative';
import { Chart } from './chart';
import { deriveStays, FRAME_TYPES, type IcuTest, isLifelong } from './derive';
import { isClosed, type Stay, stayOf } from './stay';
import { identityOf } from './versions';

/** All that is known of one patient: their events, and the stays that follow from those. */
export class PatientRecord {
  /** Movements and descriptors. They are few, and always in memory. */
  frame = new Chart();
  measurements = new Chart();
  /** In the order in which they began. */
  stays: Stay[] = [];
  /** Whether any event has had no visit id. */
  private joinsByTime = false;

  constructor(
    readonly patient: string,
    private readonly isIcu: IcuTest,
  ) {}

  /** Files an event, as `Chart.add` does. It leaves `stays` as they are. */
  add(event: ClinicalEvent, known: number, withdrawn?: ClinicalEvent[]): number {
    if (isNarrative(event)) return Infinity;
    this.joinsByTime ||= event.stay === null && !isLifelong(event);
    return (FRAME_TYPES.has(event.type) ? this.frame : this.measurements).add(event, known, withdrawn);
  }

  /** Works out the stays anew. It needs the whole history. */
  derive(): void {
    this.stays = deriveStays(this.patient, this.standingFrame(), this.measurements.timeline, this.isIcu);
  }

  stayOf(event: ClinicalEvent): Stay | undefined {
    return isLifelong(event) || isNarrative(event) ? undefined : stayOf(this.stays, event.stay, event.time);
  }

  /**
   * Returns the one stay that a message adds measurements to, if it does nothing else. Such a message, which is nearly
   * every one, can only move that stay's `newest`, and needs no old history.
   */
  routineStay({ events, known }: ClinicalMessage): Stay | undefined {
    const { stays } = this;
    for (const stay of stays) if (isClosed(stay, stays, known)) return undefined;
    let routine: Stay | undefined;
    let previous: ClinicalEvent | undefined;
    let hasIds = false;
    for (const event of events) {
      if (isNarrative(event)) continue;
      if (FRAME_TYPES.has(event.type)) {
        if (this.frame.holds(event, known)) continue;
        return undefined;
      }
      if (!this.measurements.onlyAdds(event)) return undefined;
      hasIds ||= event.id !== null;
      if (event.time === previous?.time && event.stay === previous.stay) continue;
      const stay = stayOf(stays, event.stay, event.time);
      if (!stay || event.time < stay.began || (routine && stay !== routine)) return undefined;
      // A stay with no admission reaches further as it grows, and may take events from a later one.
      if (!stay.admitted && stay !== stays.at(-1) && (this.joinsByTime || event.stay === null)) return undefined;
      routine = stay;
      previous = event;
    }
    // Two versions of one event in a message could move or remove each other.
    return hasIds && repeatsAnId(events) ? undefined : routine;
  }

  /** Whether a message only repeats movements and descriptors, as the updates of a patient's details do. */
  addsNothing({ events, known }: ClinicalMessage): boolean {
    const { stays, frame } = this;
    return (
      events.every((event) => isNarrative(event) || (FRAME_TYPES.has(event.type) && frame.holds(event, known))) &&
      !stays.some((stay) => isClosed(stay, stays, known))
    );
  }

  /** Forgets the stays that are closed at `known`, and returns them. It needs the whole history. */
  dropClosed(known: number): Stay[] {
    const closed = this.stays.filter((stay) => isClosed(stay, this.stays, known));
    if (closed.length === 0) return closed;
    const keep = (event: ClinicalEvent): boolean => {
      const stay = this.stayOf(event);
      return !stay || !closed.includes(stay);
    };
    this.frame = this.frame.filter(keep);
    this.measurements = this.measurements.filter(keep);
    this.derive();
    return closed;
  }

  /** A cancelled admission takes with it the transfers that its visit had until then, which it cannot name. */
  private standingFrame(): ClinicalEvent[] {
    const cancelled = new Map<string | null, number>();
    for (const { type, status, stay, issued } of this.frame.versionedEvents()) {
      if (type !== ADMISSION || status !== 'withdrawn' || stay === null || issued === null) continue;
      cancelled.set(stay, Math.max(issued, cancelled.get(stay) ?? issued));
    }
    return this.frame.timeline
      .events()
      .filter(
        ({ type, stay, issued }) => type !== LOCATION || (issued ?? Infinity) > (cancelled.get(stay) ?? -Infinity),
      );
  }
}

/** Whether two of the events are versions of one. A set pays only for a long list. */
function repeatsAnId(events: readonly ClinicalEvent[]): boolean {
  if (events.length > 32) {
    const identities = events.filter(({ id }) => id !== null).map(identityOf);
    return new Set(identities).size < identities.length;
  }
  return events.some(
    ({ id, type }, index) => id !== null && events.findIndex((other) => other.id === id && other.type === type) < index,
  );
}
