import type { Stay } from '../stays/stay';
import { HOUR_MS } from '../time';

/** The model reads events from this long before hour zero, such as an emergency room's results, as if at hour zero. */
const LEAD_IN_MS = 6 * HOUR_MS;

/** The model reads a stay's descriptors, and then its measurements that are later than this. */
export function feedStart(stay: Stay): number {
  return stay.hourZero - LEAD_IN_MS;
}

export function modelHours(stay: Stay, time: number): number {
  return Math.max(time - stay.hourZero, 0) / HOUR_MS;
}
