import type { IcuTest } from './derive';

/** ICU, MICU, NeuroICU, ICU2, ITU, CCU, CSRU, and names that spell it out. */
const USUAL_NAMES = /(icu|(?<![a-z])(itu|ccu|csru))(?![a-z])|intensiv|critical care|coronary care|重症/i;

/** Tells an intensive care unit by the configured names, in any letter case, or else by the usual ones. */
export function icuTest(names?: readonly string[]): IcuTest {
  if (!names) return (unit) => USUAL_NAMES.test(unit);
  const configured = new Set(names.map((name) => name.toLowerCase()));
  return (unit) => configured.has(unit.toLowerCase());
}
