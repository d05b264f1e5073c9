import { type Clock, offsetOf, readDate, readTime } from '../feeds/clock';
import type { Segment } from './segment';

/** YYYY[MM[DD[HH[MM[SS[.S…]]]]]][+/-ZZZZ] */
export const DTM =
  /^(\d{4})(?:(\d\d)(?:(\d\d)(?:(\d\d)(?:(\d\d)(?:(\d\d)(?:\.(\d+))?)?)?)?)?)?(Z|[+-](?:0\d|1[0-4]):?[0-5]\d)?$/;
const DATE_LENGTH = 8;

export type Field = readonly [segment: Segment | undefined, field: number];

export interface Timed {
  /** NaN where there is a fault. */
  time: number;
  where: string;
  fault?: string;
}

/** The clock of a message's times: MSH-7's offset, else the zone. */
export function clockOf(msh: Segment, zone: Clock['zone'], received: number | null): Clock {
  const clock = { offset: offsetOf(msh.get(7), DTM), zone, received: received ?? Infinity };
  // A file keeps no time of receipt, so the time of sending stands in for it.
  return received === null ? { ...clock, received: timeOf(clock, [msh, 7]) ?? Infinity } : clock;
}

/** Reads the first of the fields that is filled. A bare date gives way to a later field with a time on that day. */
export function firstTime(clock: Clock, ...fields: Field[]): Timed {
  let text = '';
  let where = '';
  for (const [segment, field] of fields) {
    if (segment === undefined) continue;
    const candidate = segment.get(field);
    if (where === '' || (candidate.length > text.length && candidate.startsWith(text))) {
      text = candidate;
      where = `${segment.name}-${field}`;
    }
    if (text.length > DATE_LENGTH) break;
  }
  const time = readTime(text, DTM, clock);
  return typeof time === 'number' ? { time, where } : { time: NaN, where, fault: time };
}

/** The first of the fields that holds a whole time, where a missing one is no fault. */
export function timeOf(clock: Clock, ...fields: Field[]): number | undefined {
  for (const field of fields) {
    const { time, fault } = firstTime(clock, field);
    if (fault === undefined) return time;
  }
  return undefined;
}

export function dateOf(segment: Segment, field: number): number {
  return readDate(segment.get(field), DTM);
}
