/** How feeds spell the units that concepts.ts names. Letter case, spaces, brackets and `µ` for `u` do not count. */
const SPELLINGS: Readonly<Record<string, readonly string[]>> = {
  'mmol/L': ['mmoll', 'mmol/liter', 'mmol/litre', 'mmol.l-1', 'mmoles/l', 'millimole/liter'],
  'mEq/L': ['meql', 'meq/liter', 'meq/litre', 'mval/l'],
  'umol/L': ['umoll', 'mcmol/l', 'micromol/l'],
  'mg/dL': ['mgdl', 'mg%', 'mg/100ml'],
  'g/dL': ['gdl', 'gm/dl'],
  'ng/mL': ['ngml'],
  'ug/L': ['mcg/l'],
  'U/L': ['iu/l', 'units/l', 'unit/l'],
  '10^9/L': ['10*9/l', '10e9/l', 'giga/l', '/nl', 'k/ul', 'k/mcl', 'k/mm3', 'k/cumm', 'thou/ul', '10*3/ul', '10^3/ul'],
  '/uL': ['/mm3', 'cells/ul', 'cells/mm3'],
  '/min': ['1/min', 'bpm', 'beats/min', 'beats/minute', 'breaths/min', 'breaths/minute', 'insp/min', '/minute'],
  mmHg: ['torr'],
  '°C': ['c', 'cel', 'degc', 'celsius', 'degreesc', 'degreescelsius'],
  '°F': ['f', 'degf', 'fahrenheit', 'degreesf', 'degreesfahrenheit'],
  '%': ['percent'],
  mL: ['cc'],
  'L/min': ['lpm'],
  kg: ['kgs', 'kilogram', 'kilograms'],
  lb: ['lbs', 'lb_av', 'pound', 'pounds'],
  oz: ['oz_av'],
  in: ['inch', 'inches', 'in_i'],
  s: ['sec', 'secs', 'seconds'],
  years: ['a', 'y', 'yr', 'yrs', 'year'],
  months: ['mo', 'month'],
  weeks: ['wk', 'week'],
  days: ['d', 'day'],
  points: ['score'],
};

const plain = (unit: string): string =>
  unit
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll('μ', 'u')
    .replace(/[\s[\]{}]|^x(?=\s*10)|\.$/g, '');

const KEYS = new Map(
  Object.entries(SPELLINGS).flatMap(([unit, spellings]) =>
    [unit, ...spellings].map((spelling) => [plain(spelling), plain(unit)] as const),
  ),
);

/** The same for all spellings of one unit. */
export function unitKey(unit: string): string {
  const spelling = plain(unit);
  return KEYS.get(spelling) ?? spelling;
}

/** Tells `6.8 mmol/L` and `98.6 F` from `6.8 HEMOLYZED`. `20 KCl` is a dose, and so no result with a remark. */
export function looksLikeUnit(text: string): boolean {
  return KEYS.has(plain(text)) || /^(\p{L}*\/\p{L}\S*|kpa|cm|m|g|mg|meq|mmol|kcl)$/iu.test(text);
}

/** The concentration that a remark opens with, as in `mmol/L (fasting)`. `s/p dialysis` has none. */
export function leadingUnit(remark: string): string | null {
  const unit = /^\(?(\p{L}+\/\p{L}+)/u.exec(remark)?.[1] ?? '';
  return KEYS.has(plain(unit)) ? unit : null;
}
