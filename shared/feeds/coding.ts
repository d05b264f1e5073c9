import { BIRTH, POTASSIUM } from '../events/event';
import { termOf } from '../terminology/lookup';
import type { Mappings } from '../terminology/mappings';

export interface Coding {
  code: string;
  system: string;
  label: string;
}

/** What a message says of the material that was tested. */
export interface Material {
  /** The codes and names of each specimen, joined. */
  specimens: readonly string[];
  /** The name of the order or panel. */
  order: string;
}

/** A coding's event type, where it is from a standard that only one feed uses. */
export type StandardCodes = (coding: Coding) => string | undefined;

const LOINC_CODE = /^\d{1,7}-\d$/;
const BLOOD = /\b(blood|bloods|bld[a-z]?|serum|ser|serpl|plasma|plas)\b/i;
/** HL7's table 0487, SNOMED's urine specimens, and plain words. */
const OTHER_SPECIMEN =
  /\b(ur|urc|urt|urns|urine|122575003|78014005|csf|stl|stool|fa?eces|flu|fluid|diaf|dialysate|plr|pleural|prt|peritoneal|asci\w+|swt|sweat|sal|saliva|gast|gastric|vitreous|bile|effluent|\w*filtrate|drain|drainage|synovial|pericardial|amniotic)\b/i;
/** Narrower, as "Fluids and electrolytes" and "Peritoneal dialysis panel" are tests of blood. */
const OTHER_IN_NAME = /\b(ur|urine|urinary|urinalysis|csf|stool|fa?eces|fa?ecal|body fluid|dialysate)\b/i;
/** As in the panel "Na, K, Ur, Cr". */
const UREA = /\bur(?= ?[,/+&] ?cr)/i;
/** What else laboratories shorten to K. */
const OTHER_K = /keton|vitamin|kappa|kell/i;

/** The event type of an observation. `doubt` says why its codes and its specimen cannot both be right. */
export function observationType(
  codings: readonly Coding[],
  material: Material,
  mappings: Mappings,
  standard: StandardCodes,
): { type: string; doubt?: string } {
  const specimen = material.specimens.every((text) => nameOfOther(text, OTHER_SPECIMEN))
    ? nameOfOther(material.specimens.at(0) ?? '', OTHER_SPECIMEN)
    : undefined;

  for (const { code, system, label } of codings) {
    const key = [`${system}|${code}`, code, label].find((text) => text !== '' && mappings.code(text));
    if (key !== undefined) return { type: inFluid(key, mappings.code(key)?.concept, specimen) };
  }

  for (const coding of codings) {
    const name = standard(coding) ?? (LOINC_CODE.test(coding.code) ? termOf(coding.code)?.name : undefined);
    if (name === undefined) continue;
    if (name !== POTASSIUM || specimen === undefined) return { type: name };
    return { type: name, doubt: `the code ${coding.code} is potassium in blood, but the specimen is ${specimen}` };
  }

  const own = codings.find(({ code }) => code !== '')?.code ?? codings[0].label;
  const names = [
    ...codings.map(({ label }) => label),
    material.specimens.length === 0 ? material.order.replace(UREA, '') : '',
  ];
  const fluid = specimen ?? names.map((name) => nameOfOther(name, OTHER_IN_NAME)).find(Boolean);
  // A critical potassium must not wait for a site to map its code. Nothing else is taken on its name alone.
  const term = termOf(own);
  if (term === null && codings.some(namesPotassium)) {
    return { type: inFluid(POTASSIUM, POTASSIUM, fluid) };
  }
  if (term?.name === POTASSIUM && codings.some(({ label }) => OTHER_K.test(label)))
    return { type: `observation/${own}` };
  // A wound's "discharge" and a pain's "location" move no patient.
  if (term?.kind === 'marker' || own === BIRTH) return { type: `observation/${own}` };
  return { type: inFluid(own, term?.name, fluid) };
}

function nameOfOther(text: string, pattern: RegExp): string | undefined {
  return BLOOD.test(text) ? undefined : pattern.exec(text)?.[0].toLowerCase();
}

/** LOINC has potassium in many fluids, so a name must say "blood" to speak for a LOINC code that we do not know. */
function namesPotassium({ code, system, label }: Coding): boolean {
  const mayBeLoinc = LOINC_CODE.test(code) && /^(ln)?$|loinc|2\.16\.840\.1\.113883\.6\.1$/i.test(system);
  return termOf(label)?.name === POTASSIUM && (!mayBeLoinc || BLOOD.test(label));
}

function inFluid(type: string, concept: string | undefined, fluid: string | undefined): string {
  if (fluid === undefined || concept === undefined || concept.startsWith('urine')) return type;
  return concept === POTASSIUM && /^(ur|\d)/.test(fluid) ? 'urine-potassium' : `${concept} (other fluid)`;
}
