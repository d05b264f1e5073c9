import { DateTime } from 'luxon';
import { quoted } from '../events/check-value';
import { memoize } from '../memoize';
import { MINUTE_MS, SECOND_MS } from '../time';

/** A sender's clock may run this far ahead of ours without its times being put in the wrong one of two equal hours. */
const SKEW_MS = 5 * MINUTE_MS;
/** Zones change their offsets on the quarter hour. */
const STEP_MS = 15 * MINUTE_MS;

/** What settles a time that has no offset of its own. */
export interface Clock {
  /** In minutes east of UTC: the offset of the message as a whole. */
  offset?: number;
  zone: () => string | undefined;
  /** When the time was received. It tells which of autumn's two equal hours is meant. */
  received: number;
}

/** How a standard writes times. The groups are year, month, day, hour, minute, second, fraction and offset. */
type TimePattern = RegExp;

export const ISO_8601: TimePattern =
  /^(\d{4})(?:-(\d\d)(?:-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(?:\.(\d+))?)?(Z|[+-](?:0\d|1[0-4]):?[0-5]\d)?)?)?)?$/;

/** Returns the instant, or what is wrong with the text. */
export function readTime(text: string, pattern: TimePattern, clock: Clock): number | string {
  const { wall, hasTimeOfDay, offset = clock.offset } = written(text, pattern);
  if (Number.isNaN(wall)) return text === '' ? 'the time is missing' : `${quoted(text)} is not a time`;
  if (!hasTimeOfDay) return `${quoted(text)} is too coarse: it has no time of day`;
  if (offset !== undefined) return wall - offset * MINUTE_MS;
  const zone = clock.zone();
  if (zone === undefined) return `${quoted(text)} has no offset from UTC: send one, or set --time-zone`;

  const instants = offsetsAt(`${Math.floor(wall / STEP_MS)} ${zone}`).map((east) => wall - east * MINUTE_MS);
  return instants.findLast((instant) => instant <= clock.received + SKEW_MS) ?? instants[0];
}

/** The start of the day, month or year in UTC, whatever the offset: a date of birth is the same in every zone. */
export function readDate(text: string, pattern: TimePattern): number {
  return wallClock(partsOf(text, pattern).slice(0, 3));
}

export function offsetOf(text: string, pattern: TimePattern): number | undefined {
  return written(text, pattern).offset;
}

interface Written {
  text: string;
  pattern: TimePattern;
  wall: number;
  hasTimeOfDay: boolean;
  offset: number | undefined;
}

/** Results that follow one another mostly share the time of their sample, and that of their report. */
let recent: Written[] = [];

function written(text: string, pattern: TimePattern): Written {
  const known = recent.find((each) => each.text === text && each.pattern === pattern);
  if (known) return known;
  const parts = partsOf(text, pattern);
  const read = {
    text,
    pattern,
    wall: wallClock(parts),
    hasTimeOfDay: parts[3] !== undefined,
    offset: minutesEast(parts[7]),
  };
  recent = [read, ...recent.slice(0, 2)];
  return read;
}

function partsOf(text: string, pattern: TimePattern): (string | undefined)[] {
  return pattern.exec(text)?.slice(1) ?? [];
}

/** The time as if it were in UTC. NaN for one that no calendar has. */
function wallClock([year, month = '1', day = '1', hour, minute, second, fraction]: (string | undefined)[]): number {
  const [hours, minutes, seconds] = [Number(hour ?? 0), Number(minute ?? 0), Number(second ?? 0)];
  const date = new Date(0);
  date.setUTCFullYear(Number(year), Number(month) - 1, Number(day));
  // Midnight may be written as 24:00, and a leap second as 60.
  const pastMidnight = hours * 3600 + minutes * 60 + seconds > 24 * 3600;
  if (date.getUTCMonth() !== Number(month) - 1 || minutes > 59 || seconds > 60 || pastMidnight) return NaN;
  const milliseconds = fraction === undefined ? 0 : Number(fraction.slice(0, 3).padEnd(3, '0'));
  return date.getTime() + (hours * 60 + minutes) * MINUTE_MS + seconds * SECOND_MS + milliseconds;
}

function minutesEast(offset: string | undefined): number | undefined {
  if (offset === undefined) return undefined;
  if (offset === 'Z') return 0;
  return (offset.startsWith('-') ? -1 : 1) * (Number(offset.slice(1, 3)) * 60 + Number(offset.slice(-2)));
}

/** The offsets that a quarter hour of a zone's wall clock can have, the earlier instant first. Luxon is slow to ask. */
const offsetsAt = memoize((key): number[] => {
  const [step, zone] = key.split(' ');
  const wall = DateTime.fromMillis(Number(step) * STEP_MS, { zone: 'utc' });
  const local = wall.setZone(zone, { keepLocalTime: true });
  const offsets = local.getPossibleOffsets().map(({ offset }) => offset);
  // In spring's missing hour, luxon moves the clock on. The difference is then the offset that the sender still used.
  return offsets.length > 1 ? offsets.sort((a, b) => b - a) : [(wall.toMillis() - local.toMillis()) / MINUTE_MS];
});
