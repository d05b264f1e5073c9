import type { ClinicalEvent } from '../../schemas/records';
import { DEATH, DISCHARGE, LOCATION } from '../events/event';

export interface Place {
  stay: string | null;
  unit: string | null;
  bed: string | null;
}

/**
 * Where to find a patient, from their movements in time order. Another visit's, such as a clinic's discharge, count
 * only once `visit` has none in force.
 */
export function placeOf(movements: ClinicalEvent[], visit: string | null): Place {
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
