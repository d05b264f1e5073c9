import type { ClinicalEvent } from '../../schemas/records';
import { ADMISSION, DEATH, DISCHARGE, ICU_ADMISSION, ICU_DISCHARGE, LOCATION } from '../events/event';
import { compare } from './versions';

/** The order of movements at one instant: a patient leaves before arriving, and ICU entry has the last word. */
const MOVEMENT_ORDER = [ICU_DISCHARGE, DISCHARGE, ADMISSION, LOCATION, ICU_ADMISSION, DEATH];

/** Of two alike at one instant, the one that was issued later comes last. */
export function byMovementOrder(a: ClinicalEvent, b: ClinicalEvent): number {
  return (
    a.time - b.time || MOVEMENT_ORDER.indexOf(a.type) - MOVEMENT_ORDER.indexOf(b.type) || compare(a.issued, b.issued)
  );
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

/** The movements after the last discharge or death. Another visit may begin at the very instant of a discharge. */
function sinceLeaving(movements: ClinicalEvent[]): ClinicalEvent[] {
  const left = movements.findLast(({ type }) => type === DISCHARGE || type === DEATH);
  if (!left) return movements;
  return movements.filter(
    ({ time, stay }) => time > left.time || (time === left.time && left.type === DISCHARGE && stay !== left.stay),
  );
}
