import type { EventStatus, Value } from '../../schemas/records';
import { quoted } from '../events/check-value';
import { clinicalEvent } from '../events/event';
import { parseResult } from '../events/result';
import { type Coding, type Material, observationType } from '../feeds/coding';
import { addComments } from '../feeds/comments';
import { refusesResult } from '../feeds/doubts';
import { isObject, type Json, object, objects, text } from '../feeds/json';
import { writtenValue } from '../feeds/written-value';
import { type Term, termOf } from '../terminology/lookup';
import type { Context } from './context';
import { codeOf, codingsOf, instantOf, optionalInstant, quantityOf, timeElement } from './elements';
import { mimicType } from './mimic-codes';

const STATUSES = new Map<string, EventStatus>([
  ['registered', 'preliminary'],
  ['preliminary', 'preliminary'],
  ['final', 'final'],
  ['unknown', 'final'],
  ['', 'final'],
  ['amended', 'corrected'],
  ['corrected', 'corrected'],
  ['cancelled', 'withdrawn'],
  ['entered-in-error', 'withdrawn'],
]);
const MAX_NOTES = 20;
const BLOOD_PRESSURE_PANELS = new Set(['85354-9', '55284-4', '35094-2']);
const BLOOD_PRESSURES = ['systolic-bp', 'diastolic-bp', 'mean-bp'];

/**
 * Gives an event for the value and for each component. They carry no stay and join one by their time: the Encounter
 * that they name may be only a part of it, which cannot be known of a resource that comes alone.
 */
export function readObservation(context: Context): void {
  const { resource, path, patient, clock, mappings, reading } = context;
  const [timeName, timeText] = effectiveOf(context);
  const instant = instantOf(timeText, clock);
  const said = STATUSES.get(text(resource.status).toLowerCase());
  const released = optionalInstant(resource.issued ?? context.report?.issued, clock);
  const issued = context.updated === undefined ? released : Math.max(context.updated, released ?? -Infinity);
  // A server dates a resource anew whenever it is moved or indexed, so only a change is known from that date.
  const stated = said === 'corrected' || said === 'withdrawn' ? issued : released;
  const id = idOf(context, instant);
  const material = materialOf(context);
  const notes = objects(resource.note, MAX_NOTES).map((note) => text(note.text));
  const flags = objects(resource.interpretation, MAX_NOTES).map(codeOf);
  const seen = new Map<string, number>();

  function add(type: string, value: Value | null, partPath: string, doubt?: string): void {
    const concept = mappings.code(type)?.concept ?? termOf(type)?.name ?? type;
    const count = (seen.get(concept) ?? 0) + 1;
    seen.set(concept, count);
    // An amendment to nothing takes the value back.
    const status = said === 'corrected' && value === null ? 'withdrawn' : said;
    if (value === null && status !== 'withdrawn') return;

    const names: Partial<Record<string, string>> = {
      time: `${path}.${timeName}`,
      status: `${path}.status`,
      id: `${path}.id`,
      type: `${partPath}.code`,
      unit: `${partPath}.valueQuantity.unit`,
    };
    const origin = { patient, stated, where: (field: string) => names[field] ?? `${partPath}.value[x]` };
    const details = { id: id !== null && count > 1 ? `${id}|${count}` : id, status, issued };
    const event = clinicalEvent(type, value ?? {}, typeof instant === 'number' ? instant : NaN, details);
    if (typeof instant === 'string') {
      // The id alone finds what is withdrawn.
      if (status !== 'withdrawn' || id === null) {
        reading.refuseEvent(event, origin, 'time', instant);
        return;
      }
      event.time = reading.received ?? issued ?? NaN;
    }
    if (said === undefined) {
      reading.refuseEvent(event, origin, 'status', `${quoted(text(resource.status))} is no status`);
      return;
    }
    if (refusesResult(reading, event, origin, { concept, doubt, flags })) return;
    if (value !== null || id !== null) reading.add(event, origin);
    if (id === null && (said === 'corrected' || value === null)) {
      reading.refuse(patient, `${path}.id`, 'the earlier result still stands: without an id it cannot be found');
    }
  }

  const components = objects(resource.component);
  for (const [index, part] of [resource, ...components].entries()) {
    const partPath = index === 0 ? path : `${path}.component[${index - 1}]`;
    const codings = codingsOf(part.code);
    if (codings.length === 0) {
      reading.refuse(patient, `${partPath}.code`, 'the observation has no code');
      continue;
    }
    const { type, doubt } = observationType(codings, material, mappings, mimicType);
    const term = termOf(mappings.code(type)?.concept ?? type);
    if (term === null) reading.labels.push([type, codings[0].label]);
    const value = valueOf(part, term);
    if (value !== null) addComments(value, term, notes);
    if (value !== null || index > 0 || (components.length === 0 && !isPressurePanel(codings))) {
      add(type, value, partPath, doubt);
    }
  }
  // A panel that is cancelled or amended may no longer list the components that it had.
  if (isPressurePanel(codingsOf(resource.code)) && id !== null) {
    for (const type of BLOOD_PRESSURES) if (!seen.has(type)) add(type, null, path);
  }
  reading.skip('an observation without a number, a code or a text');
}

/** A result without a time of its own has that of its report, or of its specimen. */
function effectiveOf({ resource, report = {}, resolve }: Context): [name: string, value: unknown] {
  const own = timeElement(resource, 'effective', 'start');
  if (own[1] !== '') return own;
  const { collection } = resolve(text(object(resource.specimen).reference)) ?? {};
  const others = [timeElement(report, 'effective', 'start'), timeElement(object(collection), 'collected', 'start')];
  return [own[0], others.find(([, value]) => value !== '')?.[1] ?? ''];
}

const isPressurePanel = (codings: Coding[]): boolean => codings.some(({ code }) => BLOOD_PRESSURE_PANELS.has(code));

/** An identifier may be that of a whole order, so it needs the code and the time beside it to name one result. */
function idOf({ resource }: Context, instant: number | string): string | null {
  if (text(resource.id) !== '') return text(resource.id);
  const { system, value } = object(objects(resource.identifier).at(0));
  if (text(value) === '' || typeof instant === 'string') return null;
  return [text(system), text(value), codeOf(resource.code), instant].join('|');
}

function materialOf({ resource, resolve }: Context): Material {
  const { reference, display } = object(resource.specimen);
  const names = codingsOf(resolve(text(reference))?.type).map(({ code, label }) => `${code} ${label}`);
  const specimen = names.join(' ') || text(display);
  return { specimens: specimen === '' ? [] : [specimen], order: '' };
}

function valueOf(part: Json, term: Term | null): Value | null {
  const { valueQuantity, valueString, valueInteger, valueBoolean, valueCodeableConcept, valueRange } = part;
  const blank = parseResult('');
  if (isObject(valueQuantity)) return quantityOf(valueQuantity);
  // A bare number in place of a quantity is still a result, and may be a critical one.
  const written = text(valueString) || text(valueInteger) || text(valueQuantity);
  if (written !== '') return writtenValue(written, null, term);
  if (typeof valueBoolean === 'boolean') return { ...blank, number: Number(valueBoolean) };
  if (isObject(valueRange)) {
    const [low, high] = [quantityOf(valueRange.low), quantityOf(valueRange.high)];
    if (low && high) return { ...blank, text: `${String(low.number)}-${String(high.number)}` };
    return low ? { ...low, bound: 'at_least' } : high && { ...high, bound: 'at_most' };
  }
  const codings = codingsOf(valueCodeableConcept);
  if (codings.length === 0) {
    // A concept's result in a form that we do not know must be refused, not passed over.
    const other = Object.entries(part).find(([name, value]) => name.startsWith('value') && Boolean(value));
    return term !== null && other ? parseResult(JSON.stringify(other[1])) : null;
  }
  const label = codings.find((coding) => coding.label !== '')?.label;
  const code = codeOf(valueCodeableConcept);
  // Beside a label, a code is no number, even if it is all digits.
  if (term?.kind === 'quantity') return parseResult(label ?? code);
  return { ...blank, category: term?.categoryOf(label ?? '') ?? code, text: term === null ? (label ?? null) : null };
}
