import type { Value } from '../../schemas/records';
import { parseResult } from '../events/result';
import { type Clock, ISO_8601, readDate, readTime } from '../feeds/clock';
import type { Coding } from '../feeds/coding';
import { type Json, object, objects, text } from '../feeds/json';

const UCUM = 'http://unitsofmeasure.org';
/** More than any concept has in earnest. Many entries may point to one, and each reads them all. */
const MAX_CODINGS = 20;
const short = (value: unknown): string => text(value).slice(0, 1024);

/** The instant, or what is wrong with it. */
export function instantOf(value: unknown, clock: Clock): number | string {
  return readTime(text(value), ISO_8601, clock);
}

/** For a time that may be absent or coarse without fault. */
export function optionalInstant(value: unknown, clock: Clock): number | undefined {
  const time = instantOf(value, clock);
  return typeof time === 'number' ? time : undefined;
}

export function dateOf(value: unknown): number {
  return readDate(text(value), ISO_8601);
}

/**
 * Finds a choice such as `effective[x]`. A period counts from its `edge`, or from the other where it has only that.
 * Returns the element's name with its text.
 */
export function timeElement(resource: Json, choice: string, edge: 'start' | 'end'): [name: string, value: unknown] {
  const name = [`${choice}DateTime`, `${choice}Instant`].find((candidate) => resource[candidate] !== undefined);
  if (name !== undefined) return [name, resource[name]];
  const period = object(resource[`${choice}Period`]);
  const side = [edge, 'start', 'end'].find((candidate) => period[candidate] !== undefined);
  return side === undefined ? [`${choice}[x]`, ''] : [`${choice}Period.${side}`, period[side]];
}

/** A CodeableConcept's codings, and then its text as one without a code. */
export function codingsOf(concept: unknown): Coding[] {
  const { coding, text: label } = object(concept);
  return [...objects(coding, MAX_CODINGS), { display: label }]
    .map(({ code, system, display }: Json) => ({ code: short(code), system: short(system), label: short(display) }))
    .filter(({ code, label: name }) => code !== '' || name !== '');
}

/** The first code, else the text. */
export function codeOf(concept: unknown): string {
  const codings = codingsOf(concept);
  return codings.find(({ code }) => code !== '')?.code ?? codings.at(0)?.label ?? '';
}

/** Null for a quantity without a value. */
export function quantityOf(quantity: unknown): Value | null {
  const { value, comparator, system, code, unit } = object(quantity);
  if (value === undefined || value === null) return null;
  const name = system === UCUM ? text(code) || text(unit) : text(unit) || text(code);
  return parseResult(text(comparator) + (text(value) || JSON.stringify(value)), name);
}
