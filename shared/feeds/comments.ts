import type { Value } from '../../schemas/records';
import { POTASSIUM } from '../events/event';
import type { Term } from '../terminology/lookup';

/** An alert quotes a comment, and every result of an order may repeat it. */
const MAX_COMMENT_LENGTH = 2000;

/**
 * Adds a laboratory's notes to a value's text. Notes on the whole order, such as "specimen hemolyzed", go to its
 * potassium alone. A concept's result in words keeps to those words, or a digit in a note would look like a number.
 */
export function addComments(value: Value, term: Term | null, own: readonly string[], ofOrder = ''): void {
  if (term !== null && (value.number === null || term.kind !== 'quantity')) return;
  const notes = [...own, term?.name === POTASSIUM ? ofOrder : ''].filter((note) => note !== '');
  if (notes.length === 0) return;
  const comment = notes
    .map((note) => note.slice(0, MAX_COMMENT_LENGTH))
    .join('\n')
    .slice(0, MAX_COMMENT_LENGTH);
  value.text = value.text === null ? comment : `${value.text}\n${comment}`;
}
