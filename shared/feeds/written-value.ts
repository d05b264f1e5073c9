import type { Value } from '../../schemas/records';
import { MOVEMENTS } from '../events/event';
import { NARRATIVE_TYPES } from '../events/narrative';
import { parseResult } from '../events/result';
import type { Term } from '../terminology/lookup';

/** A longer text is prose, and no category that a model could learn. */
export const MAX_CATEGORY_LENGTH = 64;

/** Reads a value that comes as text with no type of its own, such as a table's cell, in the same way for every feed. */
export function writtenValue(text: string, unit: string | null, term: Term | null, decimalComma = false): Value {
  const value = parseResult(text, unit, decimalComma);
  if (term?.kind === 'quantity') return value;
  const bare = { number: null, unit: null, bound: 'exact' } as const;
  if (term !== null && NARRATIVE_TYPES.has(term.name)) return { ...bare, category: null, text: text || null };
  if (term !== null) return MOVEMENTS.has(term.name) ? { ...bare, category: text || null, text: null } : value;
  // Prose that happens to start with a number, such as "3 days of fever", is kept whole.
  if (value.text === null) return value;
  if (text.length > MAX_CATEGORY_LENGTH) return { ...bare, category: null, text };
  return { ...value, category: value.number === null ? text : null, text };
}
