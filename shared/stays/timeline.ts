import type { ClinicalEvent } from '../../schemas/records';
import { clinicalEvent } from '../events/event';
import { compare, compareValues } from './versions';

/** `find` walks back over this many rows of an instant before it bisects the rest. */
const SCANNED_ROWS = 32;

/** An exact number with nothing else said of it, as nearly all measurements are. */
function isBare({ value, stay, id }: ClinicalEvent): boolean {
  return (
    value.number !== null &&
    value.bound === 'exact' &&
    value.category === null &&
    value.text === null &&
    stay === null &&
    id === null
  );
}

/** Events in the canonical order: time, type, value, id. It is held in columns, and a bare event costs no object. */
export class Timeline {
  times: number[] = [];
  /** NaN where an event has no number. */
  numbers: number[] = [];
  /** A bare event's type, or else the event. */
  entries: (string | ClinicalEvent)[] = [];

  get length(): number {
    return this.times.length;
  }

  typeAt(row: number): string {
    const entry = this.entries[row];
    return typeof entry === 'string' ? entry : entry.type;
  }

  visitAt(row: number): string | null {
    const entry = this.entries[row];
    return typeof entry === 'string' ? null : entry.stay;
  }

  eventAt(row: number): ClinicalEvent {
    const entry = this.entries[row];
    return typeof entry === 'string' ? clinicalEvent(entry, { number: this.numbers[row] }, this.times[row]) : entry;
  }

  events(): ClinicalEvent[] {
    return this.times.map((_, row) => this.eventAt(row));
  }

  /** The first row that is later than `time`. */
  after(time: number): number {
    const { times } = this;
    let high = times.length;
    // Most searches end among the last few rows, so gallop back from the end.
    let low = high;
    for (let step = 1; low > 0 && times[low - 1] > time; step *= 2) {
      high = low - 1;
      low = Math.max(0, low - step);
    }
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (times[middle] > time) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  /** The row that has this event's time, type, value and id; or, where none does, the complement of its place. */
  find(event: ClinicalEvent): number {
    let high = this.after(event.time);
    // An instant seldom has more than a few rows, but one message may give it thousands.
    for (const stop = high - SCANNED_ROWS; high > stop; high--) {
      if (high === 0 || this.times[high - 1] !== event.time) return ~high;
      const type = this.typeAt(high - 1);
      if (type < event.type) return ~high;
      if (type === event.type) break;
    }
    let low = this.after(event.time - 1);
    while (low < high) {
      const middle = (low + high) >>> 1;
      const other = this.eventAt(middle);
      const order =
        compare(other.type, event.type) || compareValues(other.value, event.value) || compare(other.id, event.id);
      if (order === 0) return middle;
      if (order < 0) low = middle + 1;
      else high = middle;
    }
    return ~low;
  }

  insert(row: number, event: ClinicalEvent): void {
    const { times, numbers, entries } = this;
    // Shifting by hand beats `splice`, which allocates, for the few rows that usually follow.
    let at = times.length;
    for (; at > row; at--) {
      times[at] = times[at - 1];
      numbers[at] = numbers[at - 1];
      entries[at] = entries[at - 1];
    }
    times[at] = event.time;
    numbers[at] = event.value.number ?? NaN;
    entries[at] = isBare(event) ? event.type : event;
  }

  remove(row: number): void {
    this.times.splice(row, 1);
    this.numbers.splice(row, 1);
    this.entries.splice(row, 1);
  }

  /** Keeps only the rows from `first` on. */
  dropBefore(first: number): void {
    this.times = this.times.slice(first);
    this.numbers = this.numbers.slice(first);
    this.entries = this.entries.slice(first);
  }
}
