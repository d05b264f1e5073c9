import type { Value } from '../../schemas/records';
import { clipped } from '../clip';
import type { Term } from '../terminology/lookup';

/** Quotes a sender's text in a reason, on one short line. */
export function quoted(text: string): string {
  return JSON.stringify(clipped(text, 60));
}

/** Returns the value in the concept's own terms (the same object if it already is), or why it is no measurement. */
export function checkValue(term: Term, value: Value): Value | string {
  if (term.kind === 'quantity') return checkQuantity(term, value);
  return term.kind === 'choice' ? checkChoice(term, value) : value;
}

function checkQuantity(term: Term, value: Value): Value | string {
  if (value.number === null) {
    const text = value.text ?? value.category;
    if (text === null) return `value: ${term.name} has no value`;
    const hint = /^\d+,\d{3}$/.test(text) ? '; its comma may mark decimals or thousands' : '';
    return `value: ${term.name} ${quoted(text)} is not a number${hint}`;
  }
  const conversion = value.unit === null ? 1 : term.conversionFrom(value.unit);
  if (conversion === null) {
    return `unit: ${quoted(value.unit ?? '')} is not a known unit of ${term.name} (value ${value.number})`;
  }

  let number = value.number;
  if (typeof conversion !== 'number') number = (number + conversion[1]) * conversion[0];
  else number *= term.fractionOrPercent && number > 1 ? 0.01 : conversion;
  // Without rounding, 98.6 °F and 37 °C would be two different events.
  if (number !== value.number) number = Math.round(number * 1e6) / 1e6;

  if (!(number >= term.least && number <= term.greatest)) {
    const given = [value.number, value.unit ?? term.unit ?? ''].join(' ').trim();
    const range = `${term.least} to ${term.greatest} ${term.unit ?? ''}`.trim();
    return `value: ${term.name} ${given} is outside the plausible range, ${range}`;
  }
  number = Math.min(number, term.cap);
  if (number === value.number && value.unit === null) return value;
  return { number, unit: null, bound: value.bound, category: value.category, text: value.text };
}

function checkChoice(term: Term, value: Value): Value | string {
  const bare = value.number === null && value.unit === null;
  if (bare && value.category !== null && term.categories.includes(value.category)) return value;
  const spelling = value.category ?? value.text ?? String(value.number ?? '');
  const category = term.categoryOf(spelling);
  if (category === null) return `value: ${term.name} ${quoted(spelling)} is none of ${term.categories.join(', ')}`;
  return { number: null, unit: null, bound: 'exact', category, text: null };
}
