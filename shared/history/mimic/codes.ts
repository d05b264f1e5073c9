import type { Value } from '../../../schemas/records';
import { termOf } from '../../terminology/lookup';
import type { Mappings } from '../../terminology/mappings';
import { numberValue, rowValue } from '../intake';
import { GIVES_OUTCOME_AWAY, type Ledger } from '../ledger';
import { CONVERTED_TWINS, mimicItem } from './items';
import { CHART_COPY } from './reconcile';

export const CONVERTED_TWIN = 'a converted twin of another row';

/** What becomes of the rows of one item. */
export interface Code {
  type: string;
  isConcept: boolean;
  unit: string | null;
  constant: number | null;
  copy: boolean;
  /** The rule by which they are skipped. */
  rule: string | null;
}

/** A code that is no MIMIC item. */
export function plainCode(type: string, mappings: Mappings): Code {
  const isConcept = mappings.code(type) !== null || termOf(type) !== null;
  return { type, isConcept, unit: null, constant: null, copy: false, rule: null };
}

/** `type` is the item's name where it has no concept. A site's mapping for that name, or for the id, comes first. */
export function itemCode(id: string, type: string, mappings: Mappings, ledger: Ledger): Code {
  const local = [type, `mimic/${id}`, id].find((code) => mappings.code(code) !== null);
  const code = plainCode(local ?? type, mappings);
  if (local !== undefined) return code;
  if (CONVERTED_TWINS.has(id)) return { ...code, rule: CONVERTED_TWIN };
  const item = mimicItem(id);
  if (item === undefined) return ledger.isOutcome(`mimic/${id}`) ? { ...code, rule: GIVES_OUTCOME_AWAY } : code;
  const { concept, unit = null, constant = null, copy = false } = item;
  return { type: concept, isConcept: true, unit, constant, copy, rule: null };
}

/** As `rowValue`, under the code's rules. */
export function codeValue(code: Code, number: number, text: string, unit: string | null): Value | null {
  if (code.constant !== null) return /^standby/i.test(text) ? null : numberValue(code.constant);
  // MIMIC-IV blanks out what might identify someone.
  const value = rowValue(number, text === '___' ? '' : text, code.unit ?? unit, code.isConcept);
  if (code.copy && value !== null && value.number !== null) value.category = CHART_COPY;
  return value;
}
