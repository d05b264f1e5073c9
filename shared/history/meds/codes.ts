import { ADMISSION, BIRTH, DEATH, DISCHARGE, ICU_ADMISSION, ICU_DISCHARGE, LOCATION, SEX } from '../../events/event';
import { termOf } from '../../terminology/lookup';
import type { Mappings } from '../../terminology/mappings';
import type { Ledger } from '../ledger';
import { type Code, itemCode, plainCode } from '../mimic/codes';

export interface MedsCode extends Code {
  /** What the code itself says: a sex or a care unit. */
  category: string | null;
}

/** Death as the patient's record has it: perhaps only a date, and perhaps long after any stay. */
export const RECORDED_DEATH = 'MEDS_DEATH';

/** By a code's first part, as the MEDS standard and its MIMIC-IV and eICU conversions write it. */
const TYPES = new Map(
  Object.entries({
    MEDS_BIRTH: BIRTH,
    GENDER: SEX,
    SEX,
    HOSPITAL_ADMISSION: ADMISSION,
    HOSPITAL_DISCHARGE: DISCHARGE,
    ICU_ADMISSION,
    ICU_DISCHARGE,
    TRANSFER_TO: LOCATION,
  }),
);
/** Ids below this are not MIMIC-IV's, and may be any hospital's own. */
const FIRST_MIMIC_ITEM = 50_000;
const ITEM = /^(?:LAB|SUBJECT_FLUID_OUTPUT|PROCEDURE\/\/START)\/\/(\d+)(?:\/\/(.*))?$/;

export function medsCode(text: string, mappings: Mappings, ledger: Ledger): MedsCode {
  const own = { ...plainCode(text, mappings), category: null };
  if (mappings.code(text) !== null) return own;
  const [head, ...parts] = text.split('//');
  const unitIn = (part: string | undefined): string | null => (part === undefined || part === 'UNK' ? null : part);

  const type = TYPES.get(head);
  if (type === DISCHARGE && parts.some((part) => /^(died|dead|death|expired)/i.test(part)))
    return { ...own, type: DEATH };
  if (type === LOCATION && /^(discharge|ED)$/.test(parts[0] ?? '')) {
    return { ...own, rule: 'a transfer to the emergency department or out of hospital' };
  }
  if (type !== undefined) {
    const named = type === SEX || type === LOCATION || type === ICU_ADMISSION;
    return { ...own, type, category: named ? (parts.at(-1) ?? null) : null };
  }

  const [, id = '', unit] = (ITEM.exec(text) ?? []) as (string | undefined)[];
  if (Number(id) >= FIRST_MIMIC_ITEM) {
    const code = itemCode(id, text, mappings, ledger);
    return { ...code, unit: code.isConcept ? (code.unit ?? unitIn(unit)) : null, category: null };
  }
  const term = head === 'LAB' || head === 'LOINC' ? termOf(parts[0] ?? '') : null;
  return term?.kind === 'quantity' ? { ...own, type: term.name, isConcept: true, unit: unitIn(parts.at(1)) } : own;
}
