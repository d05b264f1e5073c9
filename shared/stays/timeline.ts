import type { ClinicalEvent } from '../../schemas/records';
import { clinicalEvent } from '../events/event';
import { compare, compareValues } from './versions';

/** Walking over this many rows by hand beats a search, or `splice`. */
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

function compareWithinType(a: ClinicalEvent, b: ClinicalEvent): number {
  return compareValues(a.value, b.value) || compare(a.id, b.id);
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
    const { times } = this;
    let high = this.after(event.time);
    if (high === 0 || times[high - 1] !== event.time) return ~high;
    let low = high - 1;
    while (low > 0 && high - low < SCANNED_ROWS && times[low - 1] === event.time) low--;
    if (high - low === SCANNED_ROWS) low = this.after(event.time - 1);
    // The last row is tried first, as the events of a message often come in order.
    for (let middle = high - 1; low < high; middle = (low + high) >>> 1) {
      const type = this.typeAt(middle);
      const order = type === event.type ? compareWithinType(this.eventAt(middle), event) : type < event.type ? -1 : 1;
      if (order === 0) return middle;
      if (order < 0) low = middle + 1;
      else high = middle;
    }
    return ~low;
  }

  insert(row: number, event: ClinicalEvent): void {
    const { times, numbers, entries } = this;
    const number = event.value.number ?? NaN;
    const entry = isBare(event) ? event.type : event;
    if (times.length - row > SCANNED_ROWS) {
      times.splice(row, 0, event.time);
      numbers.splice(row, 0, number);
      entries.splice(row, 0, entry);
      return;
    }
    for (let at = times.length; at > row; at--) {
      times[at] = times[at - 1];
      numbers[at] = numbers[at - 1];
      entries[at] = entries[at - 1];
    }
    times[row] = event.time;
    numbers[row] = number;
    entries[row] = entry;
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
