import type { Bound, ClinicalEvent, Direction } from '../../schemas/records';
import { DEATH, DISCHARGE, MOVEMENTS, POTASSIUM } from '../events/event';
import type { PatientHistory } from '../history/history';
import type { IcuTest } from '../stays/derive';
import { PatientRecord } from '../stays/patient-record';
import type { Stay } from '../stays/stay';
import { DAY_MS } from '../time';

/** The predicted potassium outcomes, in mmol/L: below the one, and above the other. */
export const POTASSIUM_LOW = 3.5;
export const POTASSIUM_HIGH = 5;

/** A potassium result is a target from this hour of the stay on, for the newest score at least the lead before it. */
export const FIRST_POTASSIUM_HOUR = 2;
export const POTASSIUM_LEAD_HOURS = 1;

/** The paper predicts the outcome this long after the last event that it uses. */
export const PAPER_LEAD_HOURS = 24;

export function isAbnormal(direction: Direction, value: number): boolean {
  return direction === 'low' ? value < POTASSIUM_LOW : value > POTASSIUM_HIGH;
}

/** A stay in hindsight. */
export interface TrueStay {
  stay: Stay;
  /** Its standing measurements, in the canonical order. */
  events: ClinicalEvent[];
  /** When the patient left the model's population: by death, discharge or leaving intensive care. */
  scoredUntil: number;
  /** Null where the source does not tell. */
  died: boolean | null;
  /** The time of death or discharge. Null where the source does not tell. */
  outcomeTime: number | null;
}

/** A patient's stays as they stand once every message is in. None is closed, however old. */
export function trueStays({ patient, messages, outcomes }: PatientHistory, isIcu: IcuTest): TrueStay[] {
  const record = new PatientRecord(patient, isIcu);
  for (const { events, known } of messages) for (const event of events) record.add(event, known);
  record.derive();
  const eventsOf = new Map<Stay | undefined, ClinicalEvent[]>(record.stays.map((stay) => [stay, []]));
  for (const event of record.measurements.timeline.events()) eventsOf.get(record.stayOf(event))?.push(event);

  return record.stays.map((stay) => {
    const outcome = outcomes.find((each) => each.stay === stay.visit);
    const leftAlive = liveDischarge(stay, record);
    const died = outcome ? outcome.died : stay.ended === null ? null : stay.died && leftAlive === undefined;
    const outcomeTime = outcome?.died ? outcome.deathTime : (leftAlive ?? stay.ended);
    const left = stay.inIcu === false ? (stay.leftIcu ?? -Infinity) : Infinity;
    const scoredUntil = Math.min(left, stay.ended ?? Infinity, outcomeTime ?? Infinity);
    return { stay, events: eventsOf.get(stay) ?? [], scoredUntil, died, outcomeTime };
  });
}

/** When a patient left who died later, as a registry tells. Within a day, the death may only be dated coarsely. */
function liveDischarge(stay: Stay, record: PatientRecord): number | undefined {
  if (!stay.died) return undefined;
  const last = record.frame.timeline
    .events()
    .findLast((event) => MOVEMENTS.has(event.type) && event.type !== DEATH && record.stayOf(event) === stay);
  return last?.type === DISCHARGE && last.time + DAY_MS < (stay.ended ?? 0) ? last.time : undefined;
}

/** Whether a result such as `>6.5` or `<2` is abnormal whatever its true value. */
function isPastLimit(number: number, bound: Bound): boolean {
  return isAbnormal(bound === 'above' || bound === 'at_least' ? 'high' : 'low', number);
}

/** The potassium results that are known to be low, normal or high. */
export function potassiumResults({ events }: TrueStay): { time: number; value: number }[] {
  return events.flatMap(({ type, time, value: { number, bound } }) =>
    type === POTASSIUM && number !== null && (bound === 'exact' || isPastLimit(number, bound))
      ? [{ time, value: number }]
      : [],
  );
}
