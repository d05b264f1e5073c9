import type { ClinicalEvent, Direction } from '../../schemas/records';
import { UNREADABLE_POTASSIUM } from '../../shared/events/event';

/** In mmol/L. A result at or past either limit is critical. */
export interface Limits {
  low: number;
  high: number;
}

/** `doubtful` is a result that shows neither danger nor safety, such as `<10` or `HEMOLYZED`. */
export type Finding = Direction | 'unreadable' | 'within' | 'doubtful';

export function findingOf({ type, value: { number, bound } }: ClinicalEvent, limits: Limits): Finding {
  if (type === UNREADABLE_POTASSIUM) return 'unreadable';
  if (number === null) return 'doubtful';
  if (number >= limits.high && bound !== 'below' && bound !== 'at_most') return 'high';
  if (number <= limits.low && bound !== 'above' && bound !== 'at_least') return 'low';
  return bound === 'exact' ? 'within' : 'doubtful';
}
