import type { ClinicalEvent } from '../../schemas/records';
import { ADMISSION, DEATH, DISCHARGE, ICU_ADMISSION, ICU_DISCHARGE, LOCATION, OUTPATIENT } from '../events/event';
import { DAY_MS } from '../time';
import { icuTest } from './icu-units';
import { compare } from './versions';

/** The order of movements at one instant: a patient leaves before arriving, and ICU entry has the last word. */
const MOVEMENT_ORDER = [ICU_DISCHARGE, DISCHARGE, ADMISSION, LOCATION, ICU_ADMISSION, DEATH];

/** For this long, a bed outranks a visit to a clinic. After that, its discharge has more likely gone missing. */
export const BED_KEPT_MS = 30 * DAY_MS;

/** Bounds the work of one alert. */
const MOST_CLINIC_VISITS = 50;

/** Of two alike at one instant, the one that was issued later comes last. */
export function byMovementOrder(a: ClinicalEvent, b: ClinicalEvent): number {
  return (
    a.time - b.time || MOVEMENT_ORDER.indexOf(a.type) - MOVEMENT_ORDER.indexOf(b.type) || compare(a.issued, b.issued)
  );
}

/** Whether one visit's movements are an outpatient's. A place that is reported after the registration may be a bed. */
export function isClinicVisit(movements: ClinicalEvent[]): boolean {
  const registration = movements.findLast(({ type }) => type === ADMISSION);
  if (registration?.value.category !== OUTPATIENT) return false;
  const reported = ({ issued, time }: ClinicalEvent): number => issued ?? time;
  return movements.every((move) => move.type !== LOCATION || reported(move) <= reported(registration));
}

export interface Place {
  stay: string | null;
  unit: string | null;
  bed: string | null;
}

/**
 * Where to find a patient, from their movements. Another visit's, such as a clinic's discharge, count
 * only once `visit` has none in force.
 */
export function placeOf(all: ClinicalEvent[], visit: string | null): Place {
  const movements = all.toSorted(byMovementOrder);
  const placeAmong = (moves: ClinicalEvent[]): ClinicalEvent | undefined =>
    sinceLeaving(moves).findLast(({ type }) => type === LOCATION);
  const own = movements.filter(({ stay }) => visit === null || stay === null || stay === visit);
  const place = (placeAmong(own) ?? placeAmong(movements))?.value;
  const stay = visit ?? sinceLeaving(movements).findLast((movement) => movement.stay !== null)?.stay ?? null;
  return { stay, unit: place?.category ?? null, bed: place?.text ?? null };
}

/** As `placeOf`, but a patient who has a bed, or lies in an ICU, keeps that place through a visit to a clinic or to radiology. */
export function bedOf(all: ClinicalEvent[], visit: string | null): Place {
  if (visit !== null) return placeOf(all, visit);
  const registered = all.filter(({ type, value }) => type === ADMISSION && value.category === OUTPATIENT);
  const clinics = registered
    .slice(-MOST_CLINIC_VISITS)
    .flatMap(({ stay }) => (stay !== null && isClinicVisit(all.filter((move) => move.stay === stay)) ? stay : []));
  const others = all.filter(({ stay }) => stay === null || !clinics.includes(stay));
  const place = placeOf(others, null);
  const isKept = place.bed !== null && all[all.length - 1].time < others[others.length - 1].time + BED_KEPT_MS;
  return isKept || icuTest()(place.unit ?? '') ? place : placeOf(all, null);
}

/** The movements after the last discharge or death. Another visit may begin at the very instant of a discharge. */
function sinceLeaving(movements: ClinicalEvent[]): ClinicalEvent[] {
  const left = movements.findLast(({ type }) => type === DISCHARGE || type === DEATH);
  if (!left) return movements;
  return movements.filter(
    ({ time, stay }) => time > left.time || (time === left.time && left.type === DISCHARGE && stay !== left.stay),
  );
}
