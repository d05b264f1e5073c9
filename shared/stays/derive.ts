import type { ClinicalEvent } from '../../schemas/records';
import {
  ADMISSION,
  AGE,
  BIRTH,
  clinicalEvent,
  DEATH,
  DESCRIPTORS,
  DISCHARGE,
  ICU_ADMISSION,
  ICU_DISCHARGE,
  LOCATION,
  MOVEMENTS,
  SEX,
} from '../events/event';
import { DAY_MS } from '../time';
import { byMovementOrder, isClinicVisit } from './place';
import { CLOSING_MS, type Stay, stayOf } from './stay';
import type { Timeline } from './timeline';
import { compare } from './versions';

/** A patient who is back in intensive care within this, as from an operation, keeps their hour zero. */
const RETURN_MS = DAY_MS;
const AGE_CAP_YEARS = 90;

export type IcuTest = (unit: string) => boolean;

/** Event types that shape or describe a stay, as opposed to measuring the patient. */
export const FRAME_TYPES: ReadonlySet<string> = new Set([...MOVEMENTS, ...DESCRIPTORS, BIRTH]);

/** Whether an event holds for all of the patient's stays, and belongs to none. */
export function isLifelong({ type, id, stay }: ClinicalEvent): boolean {
  return type === BIRTH || (type === SEX && id === SEX && stay === null);
}

/** Finds a patient's stays from their standing events: those that frame stays, in time order, and the measurements. */
export function deriveStays(patient: string, frame: ClinicalEvent[], measurements: Timeline, isIcu: IcuTest): Stay[] {
  const stays: Stay[] = [];
  const events = frame.filter((event) => !isLifelong(event));
  const movements = events.filter(({ type }) => MOVEMENTS.has(type)).sort(byMovementOrder);
  const points = pointsOf(measurements)
    .concat(events)
    .sort((a, b) => a.time - b.time);
  const movesOf = new Map<Stay, ClinicalEvent[]>();

  function open(visit: string | null, time: number): Stay {
    const stay = newStay(visit, time);
    stays.push(stay);
    stays.sort((a, b) => a.began - b.began || compare(a.visit, b.visit));
    movesOf.set(stay, []);
    return stay;
  }

  function move(stay: Stay, movement: ClinicalEvent): void {
    const moves = movesOf.get(stay) ?? [];
    moves.push(movement);
    stay.admitted = true;
    const { type, time } = movement;
    if (stay.died) return;
    if (type === DEATH || type === DISCHARGE) {
      stay.ended = time;
      stay.died = type === DEATH;
    }
    // An emergency room may discharge a patient whom the hospital then admits under the same visit id.
    const arrives = movement.stay !== null && (type === ADMISSION || type === ICU_ADMISSION);
    if (arrives && time > moves[0].time) stay.ended = null;
  }

  function locateAll(): void {
    for (const [stay, moves] of movesOf) locate(stay, moves, isIcu);
  }

  // Visit ids say the most, then movements without one, and last the bare times of the other events.
  for (const { stay: visit, time } of points) {
    if (visit !== null) (stayOf(stays, visit, time) ?? open(visit, time)).newest = time;
  }
  for (const movement of movements) {
    const stay = movement.stay === null ? undefined : stayOf(stays, movement.stay, movement.time);
    if (stay) move(stay, movement);
  }
  locateAll();
  for (const movement of movements.filter(({ stay }) => stay === null)) {
    const stay = stayOf(stays, null, movement.time);
    move(stay && !beginsAnother(movement, stay, movesOf.get(stay) ?? []) ? stay : open(null, movement.time), movement);
  }
  locateAll();
  // Events that lead up to a stay, as in an emergency room, are its beginning.
  for (const { stay: visit, time } of points.toReversed()) {
    const next = stayOf(stays, visit, time) ? undefined : stays.find(({ began }) => began > time);
    if (next && next.began <= time + CLOSING_MS) next.began = time;
  }
  for (const { stay: visit, time } of points) {
    const stay = stayOf(stays, visit, time) ?? open(null, time);
    stay.newest = Math.max(stay.newest, time);
  }

  const names = new Set(stays.map(({ visit }) => visit));
  for (const stay of stays) {
    if (stay.visit === null)
      stay.name = freeName(`${patient}/${new Date(stay.began).toISOString().slice(0, 10)}`, names);
    stay.hourZero = stay.enteredIcu ?? stay.began;
    const own = events.filter((event) => DESCRIPTORS.has(event.type) && stayOf(stays, event.stay, event.time) === stay);
    describe(stay, [...frame.filter(isLifelong), ...own]);
  }
  return stays;
}

/** Each row's time and visit id, but not where they repeat the row before. */
function pointsOf(timeline: Timeline): Pick<ClinicalEvent, 'time' | 'stay'>[] {
  const points = [];
  let last: Pick<ClinicalEvent, 'time' | 'stay'> | undefined;
  for (let row = 0; row < timeline.length; row++) {
    const [time, stay] = [timeline.times[row], timeline.visitAt(row)];
    if (time !== last?.time || stay !== last.stay) points.push((last = { time, stay }));
  }
  return points;
}

function newStay(visit: string | null, time: number): Stay {
  return {
    name: visit ?? '',
    visit,
    began: time,
    newest: time,
    ended: null,
    died: false,
    admitted: false,
    outpatient: false,
    enteredIcu: null,
    hourZero: time,
    inIcu: null,
    leftIcu: null,
    unit: null,
    bed: null,
    descriptors: [],
  };
}

/** An arrival after a discharge starts a new stay, as does a second admission. */
function beginsAnother({ type, time }: ClinicalEvent, stay: Stay, earlier: ClinicalEvent[]): boolean {
  if (stay.died || (type !== ADMISSION && type !== ICU_ADMISSION && type !== LOCATION)) return false;
  if (stay.ended !== null && time >= stay.ended) return type !== LOCATION;
  return type === ADMISSION && earlier.some((other) => other.type === ADMISSION && other.time < time);
}

function freeName(wanted: string, taken: Set<string | null>): string {
  let name = wanted;
  for (let count = 2; taken.has(name); count++) name = `${wanted}/${count}`;
  taken.add(name);
  return name;
}

/** Follows the stay's movements to where the patient lies. */
function locate(stay: Stay, movements: ClinicalEvent[], isIcu: IcuTest): void {
  stay.enteredIcu = stay.inIcu = stay.leftIcu = null;
  // Of two places that nothing puts in order, the ICU stands, so that the patient is scored.
  const rank = ({ type, value }: ClinicalEvent): number => Number(type === LOCATION && isIcu(value.category ?? ''));
  for (const { type, time, value } of movements.toSorted((a, b) => byMovementOrder(a, b) || rank(a) - rank(b))) {
    let inIcu: boolean | null = stay.inIcu;
    if (type === ICU_ADMISSION || type === ICU_DISCHARGE) inIcu = type === ICU_ADMISSION;
    if (type === LOCATION) {
      stay.unit = value.category;
      stay.bed = value.text;
      if (value.category !== null) inIcu = isIcu(value.category);
    }
    if (inIcu && !stay.inIcu && time > (stay.leftIcu ?? -Infinity) + RETURN_MS) stay.enteredIcu = time;
    if (stay.inIcu && !inIcu) stay.leftIcu = time;
    stay.inIcu = inIcu;
  }
  stay.outpatient = stay.enteredIcu === null && isClinicVisit(movements);
}

/** Later facts replace earlier ones. */
function describe(stay: Stay, facts: ClinicalEvent[]): void {
  const newest = new Map<string, ClinicalEvent>();
  for (const fact of facts) {
    if (fact.type !== BIRTH) newest.set(fact.type, fact);
    else newest.set(AGE, clinicalEvent(AGE, { number: ageAt(fact.time, stay.hourZero) }, stay.hourZero));
  }
  stay.descriptors = [...newest.values()].sort((a, b) => compare(a.type, b.type));
}

export function ageAt(birth: number, time: number): number {
  const birthday = new Date(birth);
  const years = new Date(time).getUTCFullYear() - birthday.getUTCFullYear();
  const reached = birthday.setUTCFullYear(birthday.getUTCFullYear() + years) <= time;
  return Math.min(Math.max(reached ? years : years - 1, 0), AGE_CAP_YEARS);
}
