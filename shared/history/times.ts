import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../time';

/** Where a source gives only times since admission, each stay starts here. */
export const BASE_TIME = Date.UTC(2000, 0, 1);

const DAYS_BEFORE_MONTH = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];

/** As `Date.UTC`, but faster, and NaN for a day or time that does not exist. */
function instant(year: number, month: number, day: number, hour: number, minute: number, second: number): number {
  if (!(year >= 1000 && month >= 1 && month <= 12 && day >= 1 && hour < 24 && minute < 60 && second < 60)) return NaN;
  const leap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0) ? 1 : 0;
  if (day > DAYS_BEFORE_MONTH[month] - DAYS_BEFORE_MONTH[month - 1] + (month === 2 ? leap : 0)) return NaN;
  const leapDays = ((year - 1) >> 2) - Math.floor((year - 1) / 100) + Math.floor((year - 1) / 400) - 477;
  const days = (year - 1970) * 365 + leapDays + DAYS_BEFORE_MONTH[month - 1] + (month > 2 ? leap : 0) + day - 1;
  return days * DAY_MS + hour * HOUR_MS + minute * MINUTE_MS + second * SECOND_MS;
}

function twoDigits(text: string, at: number): number {
  const tens = text.charCodeAt(at) - 48;
  const ones = text.charCodeAt(at + 1) - 48;
  return tens >= 0 && tens <= 9 && ones >= 0 && ones <= 9 ? tens * 10 + ones : NaN;
}

/** Reads the 19 characters `2024-03-01 08:30:00` at `at`, with a space or a T, as UTC. NaN for anything else. */
export function fixedTime(text: string, at: number): number {
  const between = text.charCodeAt(at + 10);
  if (text.charCodeAt(at + 4) !== 45 || text.charCodeAt(at + 7) !== 45 || (between !== 32 && between !== 84))
    return NaN;
  if (text.charCodeAt(at + 13) !== 58 || text.charCodeAt(at + 16) !== 58) return NaN;
  return instant(
    twoDigits(text, at) * 100 + twoDigits(text, at + 2),
    twoDigits(text, at + 5),
    twoDigits(text, at + 8),
    twoDigits(text, at + 11),
    twoDigits(text, at + 14),
    twoDigits(text, at + 17),
  );
}
