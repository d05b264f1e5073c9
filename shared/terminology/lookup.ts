import { BIRTH, MOVEMENTS, POTASSIUM, UNREADABLE_POTASSIUM } from '../events/event';
import { ADMISSION_NOTE, OPERATION_BEGAN, OPERATION_BOOKED } from '../events/narrative';
import { memoize } from '../memoize';
import { type Concept, CONCEPTS, type Conversion } from './concepts';
import { unitKey } from './units';

/** A known event type, laid out for checking: all terms share one shape. */
export interface Term {
  readonly name: string;
  /** A `marker`, such as an admission, needs no value. */
  readonly kind: 'quantity' | 'choice' | 'marker';
  readonly unit: string | null;
  readonly least: number;
  readonly greatest: number;
  readonly cap: number;
  readonly fractionOrPercent: boolean;
  readonly categories: readonly string[];
  readonly conversionFrom: (unit: string) => Conversion | null;
  readonly categoryOf: (spelling: string) => string | null;
}

const spellingKey = (text: string): string => text.toLowerCase().replace(/[\s_,.+()[\]-]/g, '');

function compile(name: string, concept?: Concept): Term {
  const quantity = concept && 'range' in concept ? concept : undefined;
  const categories = concept && 'categories' in concept ? concept.categories : {};
  // UCUM writes "no unit" as 1.
  const units: Record<string, Conversion> = { '': 1, [quantity?.unit ?? '1']: 1, ...quantity?.from };
  const conversions = new Map(Object.entries(units).map(([unit, conversion]) => [unitKey(unit), conversion]));
  const spellings = new Map(
    Object.entries(categories).flatMap(([category, others]) =>
      [category, ...others].map((spelling) => [spellingKey(spelling), category] as const),
    ),
  );
  return {
    name,
    kind: quantity ? 'quantity' : concept ? 'choice' : 'marker',
    unit: quantity?.unit ?? null,
    least: quantity?.range[0] ?? Infinity,
    greatest: quantity?.range[1] ?? -Infinity,
    cap: quantity?.cap ?? quantity?.range[1] ?? -Infinity,
    fractionOrPercent: quantity?.fractionOrPercent ?? false,
    categories: Object.keys(categories),
    conversionFrom: memoize((unit) => conversions.get(unitKey(unit)) ?? null),
    categoryOf: (spelling) => spellings.get(spellingKey(spelling)) ?? null,
  };
}

const BY_CODE = new Map<string, Term>();
const BY_SPELLING = new Map<string, Term>();
for (const concept of CONCEPTS) {
  const term = compile(concept.name, concept);
  for (const code of [concept.name, ...concept.loinc]) BY_CODE.set(code, term);
  for (const name of [concept.name, ...(concept.aliases ?? [])]) BY_SPELLING.set(spellingKey(name), term);
}
for (const name of [...MOVEMENTS, BIRTH, UNREADABLE_POTASSIUM, OPERATION_BOOKED, OPERATION_BEGAN, ADMISSION_NOTE]) {
  const term = compile(name);
  BY_CODE.set(name, term);
  BY_SPELLING.set(spellingKey(name), term);
}

const POTASSIUM_WORD = /^(pott?ass?ium|kalium|k|血?清?[钾鉀])$/;
/** Words that leave a name meaning potassium in blood. `urine`, `chloride` and every other word do not. */
const BLOOD_WORDS = new Set(
  [
    'serum ser s plasma plas p serpl blood bld blda bldv bldc whole wb arterial art venous ven mixed capillary',
    'gas abg vbg poc poct point of care bedside istat i stat lab predialysis postdialysis',
    'ise direct indirect heparin bg ed er icu repeat rpt urgent',
    'level lvl result moles volume vol scnc in or mmol meq l',
  ].flatMap((words) => words.split(' ')),
);

function namesBloodPotassium(type: string): boolean {
  // "Dialysis" alone may name the dialysate.
  const words =
    type
      .toLowerCase()
      .replace(/\b(pre|post)\W(?=dialysis)/, '$1')
      .match(/[\p{L}\d]+/gu) ?? [];
  const others = words.filter((word) => !POTASSIUM_WORD.test(word));
  return others.length < words.length && others.every((word) => BLOOD_WORDS.has(word));
}

const termBySpelling = memoize((type): Term | null => {
  const code = type
    .normalize('NFKC')
    .trim()
    .replace(/^(https?:\/\/loinc\.org|loinc|ln)[|:/#\s]+/i, '');
  const term = BY_CODE.get(code) ?? BY_SPELLING.get(spellingKey(code));
  return term ?? (namesBloodPotassium(code) ? (BY_CODE.get(POTASSIUM) ?? null) : null);
});

/** Finds a type by its name, a LOINC code or another spelling. Null for a code that passes through. */
export function termOf(type: string): Term | null {
  return BY_CODE.get(type) ?? termBySpelling(type);
}

/** The unit of a checked event's number. Null for scores, ratios and types that are no concept. */
export function unitOf(type: string): string | null {
  return BY_CODE.get(type)?.unit ?? null;
}
