import type { Row } from '../csv/scanner';
import { timeReader } from '../table-times';

const readTime = timeReader('UTC', () => undefined);

/** MIMIC's dates are shifted at random, so no zone's rules apply to them. NaN for a missing or unreadable time. */
export function timeAt(row: Row, column: number): number {
  const time = row.isEmpty(column) ? NaN : readTime(row, column);
  return typeof time === 'number' ? time : NaN;
}
