import type { Bound, Value } from '../../schemas/records';
import { leadingUnit, looksLikeUnit } from '../terminology/units';

const BOUNDS: Readonly<Partial<Record<string, Bound>>> = {
  '<': 'below',
  'less than': 'below',
  '<=': 'at_most',
  '≤': 'at_most',
  '>': 'above',
  'greater than': 'above',
  'more than': 'above',
  '>=': 'at_least',
  '≥': 'at_least',
};

/** A comparator, a number, and what follows it. */
const RESULT = /^(<=|>=|[<>≤≥=]|(?:less|greater|more) than)?\s*([+-]?[.,]?\d(?:[\d.,]*\d)?\.?(?:e[+-]?\d+)?)\s*(.*)$/is;
const THOUSANDS = /^[+-]?[1-9]\d{0,2}((,\d{3}){2,}|(,\d{3})+\.\d+)$/;
/** `1,234` is a thousand to some and one to others. */
const AMBIGUOUS = /^[+-]?[1-9]\d{0,2},\d{3}$/;
/** A remark such as `H`, `*` or `(hemolyzed)`. With a digit, as in `120/80` or `3-5`, the number is only a part. */
const REMARK = /^[\p{L}(*!;,]\D*$/u;

const POWERS_OF_TEN = Array.from({ length: 16 }, (_, power) => Number(`1e${power}`));

/** Reads digits with at most one point, exactly as `Number` would. NaN for anything else. */
export function plainNumber(text: string, start = 0, end = text.length): number {
  if (end - start > 15) return NaN;
  let digits = 0;
  let point = -1;
  for (let at = start; at < end; at++) {
    const digit = text.charCodeAt(at) - 48;
    if (digit >= 0 && digit <= 9) digits = digits * 10 + digit;
    else if (digit === -2 && point < 0) point = at;
    else return NaN;
  }
  if (point < 0) return end > start ? digits : NaN;
  return end - start > 1 ? digits / POWERS_OF_TEN[end - point - 1] : NaN;
}

/** A Chinese or Japanese keyboard types digits and signs at full width. */
const narrowed = (text: string): string => text.replace('−', '-').replace(/[＋-＞]/g, (wide) => wide.normalize('NFKC'));

function spelledNumber(digits: string, decimalComma: boolean): number {
  if (THOUSANDS.test(digits)) return Number(digits.replaceAll(',', ''));
  return !decimalComma && AMBIGUOUS.test(digits) ? NaN : Number(digits.replace(',', '.'));
}

/**
 * Reads a result as a laboratory writes it: `065.88`, `>6.5`, `LESS THAN 10`, `6,8`, `6.8 mmol/L`, `6.8 HEMOLYZED`.
 * Anything else becomes the value's text, and no number is invented. `decimalComma` settles `7,401`.
 */
export function parseResult(result: string, unit: string | null = null, decimalComma = false): Value {
  const value: Value = { number: null, unit: unit === '' ? null : unit, bound: 'exact', category: null, text: null };
  const plain = plainNumber(result);
  if (!Number.isNaN(plain)) {
    value.number = plain;
    return value;
  }

  const text = result.trim();
  const [, comparator = '', digits = 'NaN', rest = ''] = RESULT.exec(narrowed(text)) ?? [];
  const number = spelledNumber(digits, decimalComma);
  const restIsUnit = rest !== '' && looksLikeUnit(rest);
  if (!Number.isFinite(number) || (rest !== '' && !restIsUnit && !REMARK.test(rest))) {
    value.text = text === '' ? null : text;
    return value;
  }
  value.number = number;
  value.bound = BOUNDS[comparator.toLowerCase()] ?? 'exact';
  if (restIsUnit && value.unit === null) value.unit = rest;
  else if (rest !== '') value.text = rest;
  value.unit ??= leadingUnit(rest);
  return value;
}
