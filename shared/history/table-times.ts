import { quoted } from '../events/check-value';
import { readTime } from '../feeds/clock';
import { memoize } from '../memoize';
import { MINUTE_MS } from '../time';
import type { Row } from './csv/scanner';
import { fixedTime } from './times';

/** ISO 8601, and what spreadsheets and databases make of it while the year stays first. */
const DATE_TIME =
  /^(\d{4})[-/.]?(\d\d|(?<!\d)\d(?!\d))[-/.]?(\d\d|(?<!\d)\d(?!\d))(?:(?:T| +)(\d\d?):?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)? ?(Z|[+-](?:0\d|1[0-4]):?[0-5]\d)?)?$/;
/** Finds a time with an offset in a piece of a table. */
export const HAS_OFFSET = /\d{2}[T ]+\d\d?:?\d\d(:?\d\d([.,]\d+)?)? ?(Z|UTC|GMT|[+-]\d\d(:?\d\d)?)(?![\w-])/i;
const FIXED_LENGTH = 19;
const QUARTER_HOUR_MS = 15 * MINUTE_MS;

/** Returns the instant in a row's column, or what is wrong with it. */
export type TimeReader = (row: Row, column: number) => number | string;

/** Reads a table's times. Those with no offset are in `zone`; with no zone they are refused. */
export function timeReader(zone: string | undefined, onOffset: (row: Row) => void): TimeReader {
  const read = (text: string, received: number): number | string =>
    readTime(text, DATE_TIME, { zone: () => zone, received });
  const spelledTime = (text: string): number | string => {
    const iso = text
      .toUpperCase()
      .replace(/UTC$|GMT$/, 'Z')
      .replace(/:\d\d(\.\d+)? ?[+-]\d\d$/, '$&:00');
    const time = read(iso, Infinity);
    if (typeof time === 'string')
      return DATE_TIME.test(iso) || text === '' ? time : `${time} such as 2024-03-01T08:30Z`;
    return time === read(iso, -Infinity) ? time : `${quoted(text)} came twice in ${zone ?? ''}; add its offset`;
  };
  const shiftOfSuffix = memoize((suffix) => {
    const time =
      suffix.trim() === '' || !HAS_OFFSET.test(`01T00:00:00${suffix}`)
        ? NaN
        : spelledTime(`1970-01-01T00:00:00${suffix}`);
    return typeof time === 'number' ? time : NaN;
  });
  const shifts = new Map<number, number>();
  const shiftOfZone = (wall: number): number => {
    if (zone === 'UTC') return 0;
    const quarter = Math.floor(wall / QUARTER_HOUR_MS);
    let shift = shifts.get(quarter);
    if (shift === undefined) {
      const time = spelledTime(new Date(wall).toISOString().slice(0, FIXED_LENGTH));
      shift = typeof time === 'number' ? time - wall : NaN;
      if (shifts.size > 1e6) shifts.clear();
      shifts.set(quarter, shift);
    }
    return shift;
  };
  const remembered = memoize(spelledTime);

  return (row, column) => {
    const start = row.start(column);
    const rest = row.end(column) - start - FIXED_LENGTH;
    const wall = rest >= 0 ? fixedTime(row.source, start) : NaN;
    if (!Number.isNaN(wall)) {
      const at = start + FIXED_LENGTH;
      const time = wall + (rest === 0 ? shiftOfZone(wall) : shiftOfSuffix(row.source.slice(at, at + rest)));
      if (!Number.isNaN(time)) {
        if (rest > 0) onOffset(row);
        return time;
      }
    }
    const text = row.text(column);
    if (HAS_OFFSET.test(text)) onOffset(row);
    return remembered(text);
  };
}
