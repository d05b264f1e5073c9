import type { ClinicalEvent, ClinicalMessage } from '../../schemas/records';
import { Chart } from './chart';
import { deriveStays, FRAME_TYPES, type IcuTest, isLifelong } from './derive';
import { isClosed, type Stay, stayOf } from './stay';

/** All that is known of one patient: their events, and the stays that follow from those. */
export class PatientRecord {
  /** Movements and descriptors. They are few, and always in memory. */
  frame = new Chart();
  measurements = new Chart();
  /** In the order in which they began. */
  stays: Stay[] = [];

  constructor(
    readonly patient: string,
    private readonly isIcu: IcuTest,
  ) {}

  /** Files an event, as `Chart.add` does. It leaves `stays` as they are. */
  add(event: ClinicalEvent, known: number, withdrawn?: ClinicalEvent[]): number {
    return (FRAME_TYPES.has(event.type) ? this.frame : this.measurements).add(event, known, withdrawn);
  }

  /** Works out the stays anew. It needs the whole history. */
  derive(): void {
    this.stays = deriveStays(this.patient, this.frame.timeline.events(), this.measurements.timeline, this.isIcu);
  }

  stayOf(event: ClinicalEvent): Stay | undefined {
    return isLifelong(event) ? undefined : stayOf(this.stays, event.stay, event.time);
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
    for (const event of events) {
      if (FRAME_TYPES.has(event.type)) {
        if (this.frame.holds(event, known)) continue;
        return undefined;
      }
      if (!this.measurements.onlyAdds(event)) return undefined;
      // Two versions of one event in a message could move or remove each other.
      if (event.id !== null && events.some((other) => other !== event && isSameEvent(other, event))) return undefined;
      if (event.time === previous?.time && event.stay === previous.stay) continue;
      const stay = stayOf(stays, event.stay, event.time);
      if (!stay || event.time < stay.began || (routine && stay !== routine)) return undefined;
      if (!stay.admitted && stay !== stays.at(-1)) return undefined;
      routine = stay;
      previous = event;
    }
    return routine;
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
}

function isSameEvent(a: ClinicalEvent, b: ClinicalEvent): boolean {
  return a.id === b.id && a.type === b.type;
}
