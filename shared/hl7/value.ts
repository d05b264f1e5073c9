import type { Value } from '../../schemas/records';
import { parseResult } from '../events/result';
import { writtenValue } from '../feeds/written-value';
import type { Term } from '../terminology/lookup';
import { deviceUnit } from './device-codes';
import type { Segment } from './segment';

const CODED = new Set(['CE', 'CWE', 'CNE', 'CF', 'ID', 'IS']);
const NUMERIC = new Set(['NM', 'ST', '']);
const COMPARATOR = /^(|[<>]=?|=|<>)$/;

/** Reads OBX-5 by the type in OBX-2, with the unit in OBX-6. Null where there is no value. */
export function valueOf(obx: Segment, term: Term | null): Value | null {
  const type = obx.get(2).toUpperCase();
  const unit = deviceUnit(obx.get(6, 2)) ?? deviceUnit(obx.get(6)) ?? (obx.get(6) || obx.get(6, 2));

  if (CODED.has(type)) {
    const [code, label] = [obx.get(5), obx.get(5, 2)];
    if (code === '' && label === '') return null;
    // Beside a label, a code is no number, even if it is all digits.
    if (term?.kind === 'quantity') return parseResult(label || code, unit);
    const category = term?.categoryOf(label) ?? (code || label);
    return { ...parseResult(''), category, text: label === '' || term !== null ? null : label };
  }

  const text = isStructured(obx, type) ? [1, 2, 3, 4].map((component) => obx.get(5, component)).join('') : obx.text(5);
  return text === '' ? null : writtenValue(text, unit, term);
}

/** `>^6.5` and `^3^-^5`, which some senders label NM. */
function isStructured(obx: Segment, type: string): boolean {
  if (obx.repetitions(5).length > 1) return false;
  return (
    (type === 'SN' || NUMERIC.has(type)) && obx.get(5, 2) !== '' && COMPARATOR.test(obx.get(5)) && hasSeparator(obx)
  );
}

/** Without a sign between them, two numbers would run together into one. */
function hasSeparator(obx: Segment): boolean {
  return obx.get(5, 4) === '' || obx.get(5, 3) !== '';
}
