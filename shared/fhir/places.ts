// Where an Encounter's list of locations puts the patient, and when.
import { type Json, object, objects, text } from '../feeds/json';
import { icuTest } from '../stays/icu-units';
import { HOUR_MS } from '../time';
import type { Context } from './context';
import { codeOf, optionalInstant } from './elements';
import { localReference, type Resolve } from './entries';

/** More than any stay has, and it bounds the work of one resource. */
const MOST_COMPARED = 200;

export type Moment = [name: string, value: unknown];

export interface Place {
  unit: string;
  bed: string | null;
  moment: Moment;
  /** NaN without a start of its own: such a place may be the whole hospital. */
  from: number;
  until: number;
  isWard: boolean;
  /** When it ended, with the place that had been kept for the patient if they went back there. */
  end?: { moment: Moment; backTo?: Place };
}

export function placesOf(context: Context, began: Moment): Place[] {
  const all = listed(context, began);
  const places = all.slice(-MOST_COMPARED);
  const openAt = (time: number, among: Place[]): Place | undefined =>
    among
      .filter(({ from, until }) => from <= time && time < until)
      .sort((a, b) => b.from - a.from)
      .at(0);

  const wards = places.filter(({ unit }) => unit !== '');
  for (const place of places) place.unit ||= openAt(place.from, wards)?.unit ?? '';
  // Where only a bed is known, its name is all that can tell the unit, as "ICU bed 4" does.
  for (const place of all) place.unit ||= place.bed ?? '';

  const left = optionalInstant(object(context.resource.period).end, context.clock) ?? Infinity;
  for (const { from, until, end } of places) {
    const follows = (next: Place): boolean => next.from > from && (next.from >= until || next.until > until);
    const movedOn = places.some((next) => follows(next) && next.from < until + HOUR_MS);
    if (!end || movedOn || until >= left) continue;
    end.backTo = openAt(until, places) ?? places.find((place) => isKeptThroughout(place) && place.until > until);
  }
  return all;
}

const isKeptThroughout = ({ from, isWard, bed, unit }: Place): boolean =>
  Number.isNaN(from) && (isWard || bed !== null || icuTest()(unit));

/** A ward, a room and a bed that are listed with one start are one place. */
function listed({ resource, resolve, clock }: Context, began: Moment): Place[] {
  const byStart = new Map<string, Place>();
  for (const [index, entry] of objects(resource.location).entries()) {
    if (entry.status === 'planned' || entry.status === 'reserved') continue;
    const { start, end } = object(entry.period);
    const { name, target } = locationOf(entry.location, resolve);
    if (name === '') continue;
    const moment: Moment = start === undefined ? began : [`location[${index}].period.start`, start];
    const from = optionalInstant(start, clock) ?? NaN;
    const place = byStart.get(text(start)) ?? { unit: '', bed: null, moment, from, until: -Infinity, isWard: false };
    byStart.set(text(start), place);

    const ended = optionalInstant(end, clock);
    const until = ended ?? (entry.status === 'completed' ? -Infinity : Infinity);
    if (until > place.until) {
      place.until = until;
      place.end = ended === undefined ? undefined : { moment: [`location[${index}].period.end`, end] };
    }
    place.isWard ||= [entry, target].some(({ physicalType }) => codeOf(physicalType) === 'wa');
    if (!isBedOrRoom(entry) && !isBedOrRoom(target)) place.unit = name;
    else {
      place.bed = place.bed === null ? name : `${place.bed} ${name}`;
      const parent = locationOf(target.partOf, resolve);
      place.unit ||= (isBedOrRoom(parent.target) ? locationOf(parent.target.partOf, resolve) : parent).name;
    }
  }
  return [...byStart.values()];
}

const isBedOrRoom = ({ physicalType }: Json): boolean => /^(bd|ro)$/.test(codeOf(physicalType));

/** The display comes first, as it is all that an Encounter that comes alone has. */
function locationOf(link: unknown, resolve: Resolve): { name: string; target: Json } {
  const { reference, display } = object(link);
  const target = resolve(text(reference)) ?? {};
  return { name: text(display) || text(target.name) || (localReference(text(reference))?.split('/')[1] ?? ''), target };
}
