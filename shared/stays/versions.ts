import type { ClinicalEvent, EventStatus, Value } from '../../schemas/records';

/** One version of an event, with the time at which it came. */
export interface Version {
  event: ClinicalEvent;
  known: number;
}

const RANKS: Record<EventStatus, number> = { withdrawn: 0, preliminary: 1, final: 2, corrected: 3 };

/** What all versions of one event share. */
export function identityOf({ type, id, time, value }: ClinicalEvent): string {
  return id === null
    ? JSON.stringify([type, time, value.number, value.bound, value.category, value.text])
    : `${type.length}:${type}${id}`;
}

/** Absent sorts first. */
export function compare<T extends string | number>(a: T | null, b: T | null): number {
  if (a === b) return 0;
  return a === null || (b !== null && a < b) ? -1 : 1;
}

export function compareValues(a: Value, b: Value): number {
  return (
    compare(a.number, b.number) ||
    compare(a.bound, b.bound) ||
    compare(a.category, b.category) ||
    compare(a.text, b.text)
  );
}

function compareContents(a: ClinicalEvent, b: ClinicalEvent): number {
  return a.time - b.time || compareValues(a.value, b.value) || compare(a.stay, b.stay);
}

/**
 * Returns the versions with `arrival` among them, or null where it adds nothing. A resend keeps the time at which it
 * first came, so it cannot undo what was said in between. A repeated withdrawal takes its latest time.
 */
export function withVersion(versions: readonly Version[], arrival: Version): Version[] | null {
  const { event, known } = arrival;
  const twin = versions.find(
    (other) =>
      other.event.status === event.status &&
      other.event.issued === event.issued &&
      !compareContents(other.event, event),
  );
  if (twin && (event.status !== 'withdrawn' ? known >= twin.known : event.issued !== null || known <= twin.known)) {
    return null;
  }
  return [...versions.filter((version) => version !== twin), arrival];
}

/** The version that stands. It depends on the set of versions, and not on their order. */
export function standingVersion(versions: readonly Version[]): ClinicalEvent | null {
  const issued = ({ event, known }: Version): number => event.issued ?? known;
  const values = versions.filter(({ event }) => event.status !== 'withdrawn');
  // A withdrawal cannot precede what it withdraws: one that is undated and came first is meant for the first value.
  const firstValue = values.reduce((first, version) => Math.min(first, issued(version)), Infinity);
  const withdrawnAt = versions
    .filter(({ event }) => event.status === 'withdrawn')
    .reduce((latest, { event, known }) => Math.max(latest, event.issued ?? Math.max(known, firstValue)), -Infinity);
  const [best] = values
    .filter((version) => issued(version) > withdrawnAt)
    .sort(
      (a, b) =>
        RANKS[b.event.status] - RANKS[a.event.status] ||
        issued(b) - issued(a) ||
        // Sources date a report to the minute, or keep its date when they amend it.
        (a.event.id === null ? 0 : b.known - a.known) ||
        compareContents(b.event, a.event),
    ) as (Version | undefined)[];
  return best?.event ?? null;
}
