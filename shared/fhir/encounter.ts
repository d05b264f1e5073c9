import type { EventStatus, Value } from '../../schemas/records';
import { ADMISSION, clinicalEvent, DEATH, DISCHARGE, LOCATION, OUTPATIENT } from '../events/event';
import { meansDeath } from '../feeds/disposition';
import { type Json, object, objects, text } from '../feeds/json';
import type { Context } from './context';
import { codeOf, instantOf } from './elements';
import { localReference } from './entries';
import { type Moment, placesOf } from './places';

/** Where a patient is, going by the class of an encounter that lists no location. */
const PLACES = new Map([
  ['EMER', 'emergency'],
  ['AMB', 'outpatient'],
  ['HH', 'home'],
  ['VR', 'virtual'],
]);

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
  const isDated = updated !== undefined && reading.received !== null;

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
    const kind = text(object(resource.class).code);
    const place = PLACES.get(kind);
    const category = place && kind !== 'EMER' ? OUTPATIENT : null;
    if (start !== undefined || cancelled || end === undefined) add(ADMISSION, { category }, began, own);
    if (place && places.length === 0 && start !== undefined) add(LOCATION, { category: place }, began, own);

    if (status === 'finished') {
      add(DISCHARGE, {}, ['period.end', end], own);
      const died = meansDeath(codeOf(object(resource.hospitalization).dischargeDisposition));
      if (died) add(DEATH, {}, ['period.end', end], own);
    } else if (cancelled || isDated) {
      // Only its date shows that this version came after one that was finished, and so takes the discharge back.
      for (const type of [DISCHARGE, DEATH]) add(type, {}, began, own, !cancelled);
    }
  }
  for (const { unit, bed, moment, end: over } of places) {
    const id = moment === began ? own : `${own}|${instantOf(moment[1], clock)}`;
    add(LOCATION, { category: unit, text: bed }, moment, id);
    if (over?.backTo) add(LOCATION, { category: over.backTo.unit, text: over.backTo.bed }, over.moment, `${id}|back`);
    else if (over && isDated) add(LOCATION, {}, over.moment, `${id}|back`, true);
  }
  reading.skip('a part of another encounter, with no location');
}

function nameOf(encounter: Json, url: string): string {
  const identifier = text(objects(encounter.identifier).at(0)?.value);
  return (
    text(encounter.id) || identifier || (localReference(url)?.split('/')[1] ?? (url.startsWith('urn:') ? url : ''))
  );
}
