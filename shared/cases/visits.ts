// Whether the visit to which an operation, a note or a diagnosis belongs has ended.
import type { ClinicalEvent } from '../../schemas/records';
import { ADMISSION, DEATH, DISCHARGE } from '../events/event';
import { DAY_MS } from '../time';
import type { CaseRecord } from './record';

/** Bounds the work of one message. */
const MOST_VISITS = 50;
/** Clinics seldom report the end of a visit. */
const LONGEST_VISIT_MS = 30 * DAY_MS;

const isOf = (visit: string | null, { stay }: ClinicalEvent): boolean =>
  visit === null || stay === null || stay === visit;

export class Visits {
  private readonly hasDied: boolean;
  private readonly admissions: readonly ClinicalEvent[];
  private readonly discharges: readonly ClinicalEvent[];

  constructor(record: CaseRecord) {
    this.hasDied = record.events(DEATH).length > 0;
    this.admissions = record.events(ADMISSION).slice(-MOST_VISITS);
    this.discharges = record.events(DISCHARGE).slice(-MOST_VISITS);
  }

  /** The last admission by `time`: to `visit` or, with none, to any. */
  arrival(visit: string | null, time = Infinity): ClinicalEvent | undefined {
    return this.admissions.findLast((event) => event.time <= time && (visit === null || event.stay === visit));
  }

  /** Whether the patient has died, or has been discharged since `time`: from `visit` or, with none, from hospital. */
  hasLeft(visit: string | null, time: number): boolean {
    const ends = (discharge: ClinicalEvent): boolean =>
      discharge.time >= time && (visit === null ? !this.isOutlasted(discharge, time) : isOf(visit, discharge));
    return this.hasDied || this.discharges.some(ends);
  }

  /** As `hasLeft`, for a note or a diagnosis, which may be written up after its visit has ended. */
  isOver({ stay, time }: ClinicalEvent): boolean {
    return this.hasLeft(stay, stay === null ? time : Math.min(time, this.arrival(stay)?.time ?? time));
  }

  /**
   * Whether another visit that was under way at `since` goes on after a discharge: the admission that followed a visit
   * to the emergency room, or the one around a brief visit to radiology.
   */
  private isOutlasted({ stay, time }: ClinicalEvent, since: number): boolean {
    if (stay === null) return false;
    const began = this.arrival(stay, time)?.time ?? time;
    const from = time - began < DAY_MS ? since - LONGEST_VISIT_MS : began;
    const hasEnded = (visit: ClinicalEvent): boolean =>
      this.discharges.some((event) => isOf(visit.stay, event) && event.time >= visit.time && event.time <= time);
    return this.admissions.some((visit) => visit.time >= from && visit.time <= since && !hasEnded(visit));
  }
}
