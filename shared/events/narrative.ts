import type { ClinicalEvent } from '../../schemas/records';
import { DAY_MS } from '../time';

/** Its `text` names the operation. Its `category` may hold the planned start, in ISO 8601. Its time is when it was booked. */
export const OPERATION_BOOKED = 'operation-booked';
export const OPERATION_BEGAN = 'operation-began';
/** An operation's risks hold for this long after its start, unless the patient leaves sooner. */
export const RECOVERY_MS = 7 * DAY_MS;
/** A presenting or working diagnosis, in words. */
export const DIAGNOSIS = 'diagnosis';
export const ADMISSION_NOTE = 'admission-note';

export const NARRATIVE_TYPES: ReadonlySet<string> = new Set([
  OPERATION_BOOKED,
  OPERATION_BEGAN,
  DIAGNOSIS,
  ADMISSION_NOTE,
]);

/** Whether an event is only for the text models, and so makes and changes no stay. A coded diagnosis is an input too. */
export function isNarrative({ type, value }: ClinicalEvent): boolean {
  return value.number === null && NARRATIVE_TYPES.has(type) && (type !== DIAGNOSIS || value.category === null);
}

/** False for a bare number, which gives a text model nothing to read whatever its type. */
export function mayHoldWords({ value }: ClinicalEvent): boolean {
  return value.number === null || value.text !== null;
}
