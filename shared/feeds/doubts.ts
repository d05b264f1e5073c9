import type { ClinicalEvent } from '../../schemas/records';
import { quoted } from '../events/check-value';
import { termOf } from '../terminology/lookup';
import type { Origin, Reading } from './reading';

/** HL7's table 0078, which FHIR shares: critically high, low or abnormal. */
export const isCritical = (flag: string): boolean => /^(HH|LL|AA)$/i.test(flag);

interface Signs {
  concept: string;
  /** Why its codes and its specimen cannot both be right. */
  doubt: string | undefined;
  /** The laboratory's own interpretations. */
  flags: readonly string[];
}

/** Refuses a result whose parts contradict one another, and says whether it did. */
export function refusesResult(
  reading: Reading,
  event: ClinicalEvent,
  origin: Origin,
  { concept, doubt, flags }: Signs,
): boolean {
  const { value, status } = event;
  const flag = value.number === null && status !== 'withdrawn' ? flags.find(isCritical) : undefined;
  if (doubt !== undefined) reading.refuseEvent(event, origin, 'type', doubt);
  else if (flag !== undefined && termOf(concept)?.kind === 'quantity')
    reading.refuseEvent(event, origin, 'value', `${quoted(value.text ?? '')} is no number, but is flagged ${flag}`);
  else return false;
  return true;
}
