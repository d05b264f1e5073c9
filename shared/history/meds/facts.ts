import type { ClinicalEvent, ClinicalMessage } from '../../../schemas/records';
import { ADMISSION, BIRTH, clinicalEvent, DEATH, DISCHARGE, ICU_ADMISSION, SEX } from '../../events/event';
import { CLOSING_MS } from '../../stays/stay';
import { DAY_MS } from '../../time';
import type { Ledger } from '../ledger';

/** What MEDS says of a patient apart from any stay. */
export interface Facts {
  birth?: number;
  sex?: string;
  death?: number;
}

/** Gives the patient's birth and sex anew wherever a stay may begin, and their death to the stay that it ended. */
export function applyFacts(patient: string, messages: ClinicalMessage[], facts: Facts, ledger: Ledger): void {
  const { birth, sex, death } = facts;
  messages.forEach(({ known, events }, index) => {
    const afterGap = index === 0 || known - messages[index - 1].known > CLOSING_MS;
    if (!afterGap && !events.some(({ type }) => type === ADMISSION || type === ICU_ADMISSION)) return;
    if (birth !== undefined && birth <= known) events.push(clinicalEvent(BIRTH, {}, birth));
    if (sex !== undefined) events.push(clinicalEvent(SEX, { category: sex }, known, { id: SEX }));
  });
  if (death === undefined) return;

  const isDateOnly = death % DAY_MS === 0;
  let last: ClinicalEvent | undefined;
  for (const { events } of messages) {
    for (const event of events) {
      if (event.type === DEATH) {
        ledger.skipUsed('a death that the discharge also gives');
        return;
      }
      if (event.type === ADMISSION || event.type === DISCHARGE) last = event;
    }
  }
  if (last?.type === DISCHARGE) {
    if (last.time < death) ledger.skipUsed('a death after discharge');
    else last.type = DEATH;
    return;
  }
  // A death that is known only by its date did not come before that day's measurements.
  const known = isDateOnly
    ? Math.max(death, messages.findLast((message) => message.known < death + DAY_MS)?.known ?? death)
    : death;
  const after = messages.findLastIndex((message) => message.known <= known) + 1;
  messages.splice(after, 0, { patient, known, events: [clinicalEvent(DEATH, {}, known)] });
}
