import type { EventStatus, Value } from '../../schemas/records';
import { ADMISSION, clinicalEvent, DEATH, DISCHARGE, LOCATION } from '../events/event';
import { type Json, object, objects, text } from '../feeds/json';
import { meansDeath } from '../feeds/kinds';
import type { Context } from './context';
import { codeOf, instantOf, optionalInstant } from './elements';
import { localReference, type Resolve } from './entries';

/** Where a patient is, going by the class of an encounter that lists no location. */
const PLACES = new Map([
  ['EMER', 'emergency'],
  ['AMB', 'outpatient'],
  ['HH', 'home'],
  ['VR', 'virtual'],
]);

const MOST_RETURNS = 100;

/** An Encounter is a stay. One that is `partOf` another, such as its time in intensive care, adds only its places. */
export function readEncounter(context: Context): void {
  const { resource, path, patient, updated, clock, reading } = context;
  const status = text(resource.status);
  if (status === 'planned') {
    reading.skip('a planned encounter');
    return;
  }
  const own = nameOf(resource, context.fullUrl);
  if (own === '') {
    reading.refuse(patient, `${path}.id`, 'the encounter has neither an id nor an identifier');
    return;
  }
  const whole = text(object(resource.partOf).reference);
  const stay = whole === '' ? own : nameOf(context.resolve(whole) ?? {}, whole);
  const cancelled = status === 'cancelled' || status === 'entered-in-error';
  const { start, end } = object(resource.period);

  function add(type: string, value: Partial<Value>, [name, when]: Moment, id: string, undone = false): void {
    const version: EventStatus = cancelled || undone ? 'withdrawn' : 'final';
    const instant = instantOf(when, clock);
    const time = typeof instant === 'string' && version === 'withdrawn' ? reading.received : instant;
    if (typeof time === 'string') {
      reading.refuse(patient, `${path}.${name}`, time);
      return;
    }
    if (time === null) return;
    // A withdrawal wins a tie, and a discharge may follow within the second that a server counts in.
    const issued = undone && updated !== undefined ? updated - 1 : updated;
    const event = clinicalEvent(type, value, time, { stay: stay || null, id, status: version, issued });
    reading.add(event, { patient, where: () => `${path}.${name}` });
  }

  const began: Moment = ['period.start', start];
  const places = placesOf(context, began);
  if (whole === '') {
    if (start !== undefined || cancelled || end === undefined) add(ADMISSION, {}, began, own);
    const place = PLACES.get(text(object(resource.class).code));
    if (place && places.length === 0 && start !== undefined) add(LOCATION, { category: place }, began, own);

    if (status === 'finished') {
      add(DISCHARGE, {}, ['period.end', end], own);
      const died = meansDeath(codeOf(object(resource.hospitalization).dischargeDisposition));
      if (died) add(DEATH, {}, ['period.end', end], own);
    } else if (cancelled || (updated !== undefined && reading.received !== null)) {
      // Only its date shows that this version came after one that was finished, and so takes the discharge back.
      for (const type of [DISCHARGE, DEATH]) add(type, {}, began, own, !cancelled);
    }
  }
  for (const { unit, bed, moment } of places) {
    const id = moment === began ? own : `${own}|${instantOf(moment[1], clock)}`;
    add(LOCATION, { category: unit, text: bed }, moment, id);
  }
  // Back from radiology or the theatre, the patient is in the place that was kept for them.
  for (const visited of places.slice(-MOST_RETURNS)) {
    const back = optionalInstant(visited.end?.[1], clock);
    if (back === undefined || !visited.end) continue;
    const holds = ({ moment, end: until }: Place): boolean =>
      (optionalInstant(moment[1], clock) ?? Infinity) <= back &&
      (optionalInstant(until?.[1], clock) ?? Infinity) > back;
    const kept = places.findLast(holds);
    if (kept && optionalInstant(kept.moment[1], clock) !== back && (optionalInstant(end, clock) ?? Infinity) > back)
      add(LOCATION, { category: kept.unit, text: kept.bed }, visited.end, `${own}|${back}`);
  }
  reading.skip('a part of another encounter, with no location');
}

type Moment = [name: string, value: unknown];

interface Place {
  unit: string;
  bed: string | null;
  moment: Moment;
  end?: Moment;
}

function nameOf(encounter: Json, url: string): string {
  const identifier = text(objects(encounter.identifier).at(0)?.value);
  return (
    text(encounter.id) || identifier || (localReference(url)?.split('/')[1] ?? (url.startsWith('urn:') ? url : ''))
  );
}

/** A ward, a room and a bed that are listed with one start are one place. */
function placesOf({ resource, resolve }: Context, began: Moment): Place[] {
  const byStart = new Map<string, Place>();
  for (const [index, listed] of objects(resource.location).entries()) {
    if (listed.status === 'planned' || listed.status === 'reserved') continue;
    const { start, end } = object(listed.period);
    const { name, target } = locationOf(listed.location, resolve);
    if (name === '') continue;
    const moment: Moment = start === undefined ? began : [`location[${index}].period.start`, start];
    const place = byStart.get(text(start)) ?? { unit: '', bed: null, moment };
    byStart.set(text(start), place);
    if (end !== undefined) place.end = [`location[${index}].period.end`, end];
    if (!isBedOrRoom(listed) && !isBedOrRoom(target)) place.unit = name;
    else {
      place.bed = place.bed === null ? name : `${place.bed} ${name}`;
      const parent = locationOf(target.partOf, resolve);
      place.unit ||= (isBedOrRoom(parent.target) ? locationOf(parent.target.partOf, resolve) : parent).name;
    }
  }
  // Where only a bed is known, its name is all that can tell the unit, as "ICU bed 4" does.
  return [...byStart.values()].map((place) => ({ ...place, unit: place.unit || (place.bed ?? '') }));
}

const isBedOrRoom = ({ physicalType }: Json): boolean => /^(bd|ro)$/.test(codeOf(physicalType));

/** The display comes first, as it is all that an Encounter that comes alone has. */
function locationOf(link: unknown, resolve: Resolve): { name: string; target: Json } {
  const { reference, display } = object(link);
  const target = resolve(text(reference)) ?? {};
  return { name: text(display) || text(target.name) || (localReference(text(reference))?.split('/')[1] ?? ''), target };
}
