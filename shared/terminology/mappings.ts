import type { ClinicalEvent } from '../../schemas/records';
import { UserError } from '../errors';
import { isObject } from '../feeds/json';
import { readJsonFile } from '../json-file';
import { memoize } from '../memoize';
import { termOf } from './lookup';
import { unitKey } from './units';

export interface CodeMapping {
  /** A concept's name, or a movement such as `discharge`. */
  concept: string;
  /** The unit of results that come without one. */
  unit: string | null;
}

/** A site's own codes and unit spellings. They come before every built-in mapping. */
export interface Mappings {
  /** Letter case and outer spaces do not count. */
  code(code: string): CodeMapping | null;
  /** Translates an event's type and unit, ready for `checkEvent`. Returns the same event where nothing applies. */
  apply(event: ClinicalEvent): ClinicalEvent;
  /** Codes that give the outcome away, beside the built-in ones. */
  readonly outcomeCodes: readonly string[];
}

const SECTIONS = ['version', 'codes', 'units', 'outcomeCodes'];

const codeKey = (code: string): string => code.trim().toLowerCase();

/** Reads a mapping file, as docs/terminology.md describes it. With no file, nothing is mapped. */
export function loadMappings(file?: string): Mappings {
  const fault = (what: string): UserError => new UserError(`the mapping file ${file ?? ''}: ${what}`);
  const content = file === undefined ? {} : readJsonFile(file, 'mapping file');
  if (!isObject(content)) throw fault('it must be one JSON object');
  const stranger = Object.keys(content).find((key) => !SECTIONS.includes(key));
  if (stranger !== undefined) throw fault(`"${stranger}" is none of ${SECTIONS.join(', ')}`);
  const { version = 1, codes = {}, units = {}, outcomeCodes = [] } = content;
  if (version !== 1) throw fault('only version 1 can be read');
  if (!isObject(codes) || !isObject(units)) throw fault('"codes" and "units" must be objects');
  if (!Array.isArray(outcomeCodes) || !outcomeCodes.every((code) => typeof code === 'string')) {
    throw fault('"outcomeCodes" must be a list of codes');
  }

  // Null leaves an entry unmapped, as in the starter file that `inspect` writes.
  const unitsByKey = new Map<string, string>();
  for (const [spelling, unit] of Object.entries(units)) {
    if (typeof unit === 'string') unitsByKey.set(unitKey(spelling), unit);
    else if (unit !== null) throw fault(`the unit "${spelling}" must map to a unit such as "mmol/L"`);
  }
  const codesByKey = new Map<string, CodeMapping>();
  for (const [code, entry] of Object.entries(codes)) {
    const mapping = readEntry(entry, (what) => fault(`the code "${code}" ${what}`));
    if (mapping === null) continue;
    if (codesByKey.has(codeKey(code))) throw fault(`the code "${code}" is given twice, in different letter case`);
    codesByKey.set(codeKey(code), mapping);
  }

  const code = memoize((text) => codesByKey.get(codeKey(text)) ?? null);
  const unit = memoize((text) => unitsByKey.get(unitKey(text)) ?? text);
  const apply = (event: ClinicalEvent): ClinicalEvent => {
    const mapping = code(event.type);
    const given = event.value.unit;
    const mapped = given === null || given === '' ? (mapping?.unit ?? given) : unit(given);
    if (mapping === null && mapped === given) return event;
    return { ...event, type: mapping?.concept ?? event.type, value: { ...event.value, unit: mapped } };
  };
  return { code, apply: codesByKey.size + unitsByKey.size === 0 ? (event) => event : apply, outcomeCodes };
}

function readEntry(entry: unknown, fault: (what: string) => UserError): CodeMapping | null {
  const { concept, unit = null, ...rest } = isObject(entry) ? entry : { concept: entry };
  const stranger = Object.keys(rest).find((key) => key !== 'note');
  if (stranger !== undefined) throw fault(`has "${stranger}", which is none of concept, unit, note`);
  if (concept === null) return null;
  const term = typeof concept === 'string' ? termOf(concept) : null;
  if (term === null) throw fault(`maps to ${JSON.stringify(concept)}, which is no concept; see docs/terminology.md`);
  if (unit !== null && (typeof unit !== 'string' || term.conversionFrom(unit) === null)) {
    throw fault(`has the unit ${JSON.stringify(unit)}, which ${term.name} does not take`);
  }
  return { concept: term.name, unit };
}
