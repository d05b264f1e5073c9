import type { ClinicalEvent } from '../../schemas/records';
import { isNarrative } from '../events/narrative';
import { IdFilter } from './id-filter';
import { Timeline } from './timeline';
import { compare, identityOf, standingVersion, type Version, withVersion } from './versions';

/** Whether an event says nothing of versions, so that a row of the timeline tells all there is to know of it. */
function isUnversioned(event: ClinicalEvent): boolean {
  return event.id === null && event.status === 'final' && event.issued === null;
}

/** A comment that is added later takes nothing back, and nor does saying the same words again. */
function saysTheSame(old: ClinicalEvent, next: ClinicalEvent): boolean {
  const { number, bound, category, text } = old.value;
  if (isNarrative(old)) return (text ?? category) === (next.value.text ?? next.value.category);
  return (
    old.time === next.time &&
    next.value.number === number &&
    next.value.bound === bound &&
    next.value.category === category
  );
}

/** The known time given to an unversioned event: it is earlier than any withdrawal. */
const LONG_AGO = -8.64e15;

/** What a chart has taken since it was last saved. */
export interface Unsaved {
  /** The timeline's rows from this one on, except those that have versions. */
  firstRow: number;
  versions: Version[];
}

/** A set of events with their versions. What stands in `timeline` depends on that set alone, never on arrival order. */
export class Chart {
  readonly timeline = new Timeline();
  /** Rows at or before this time have been let go. */
  horizon = -Infinity;

  private readonly versions = new Map<string, Version[]>();
  private hasVersionsWithoutId = false;
  private hasVisits = false;
  private dropped: IdFilter | null = null;
  private savedThrough = -Infinity;
  private unsaved: Version[] = [];

  /**
   * Takes one version of an event. Returns the earliest time at which the timeline changed, or Infinity. An event whose
   * value ceases to stand is added to `withdrawn`.
   */
  add(event: ClinicalEvent, known: number, withdrawn?: ClinicalEvent[]): number {
    this.hasVisits ||= event.stay !== null;
    if (isUnversioned(event) && !(this.hasVersionsWithoutId && this.versions.has(identityOf(event)))) {
      return this.addUnversioned(event);
    }
    const identity = identityOf(event);
    const before = this.versions.get(identity) ?? this.unversionedTwin(event);
    const arrival = { event, known: isUnversioned(event) ? LONG_AGO : known };
    const after = withVersion(before, arrival);
    if (after === null) return Infinity;
    if (!this.versions.has(identity)) this.unsaved.push(...before);
    this.unsaved.push(arrival);
    this.versions.set(identity, after);
    this.hasVersionsWithoutId ||= event.id === null;

    const old = before.length === 0 ? null : standingVersion(before);
    const next = after.length === 1 && event.status !== 'withdrawn' ? event : standingVersion(after);
    if (old === next) return Infinity;
    if (old) this.timeline.remove(this.timeline.find(old));
    if (next) this.timeline.insert(~this.timeline.find(next), next);
    if (old && !(next && saysTheSame(old, next))) withdrawn?.push(old);
    return Math.min(old?.time ?? Infinity, next?.time ?? Infinity);
  }

  /** Whether `add` would change nothing. */
  holds(event: ClinicalEvent, known: number): boolean {
    const versions = this.versions.get(identityOf(event));
    if (versions) return withVersion(versions, { event, known: isUnversioned(event) ? LONG_AGO : known }) === null;
    const row = this.timeline.find(event);
    return isUnversioned(event) && row >= 0 && this.timeline.visitAt(row) === event.stay;
  }

  /** Whether `add` can at most put a row at the event's own time and visit, and needs nothing that was let go. */
  onlyAdds(event: ClinicalEvent): boolean {
    if (event.time <= this.horizon || event.status === 'withdrawn') return false;
    if (event.id === null) {
      if (this.hasVersionsWithoutId && this.versions.has(identityOf(event))) return false;
      if (event.stay === null && !this.hasVisits) return true;
      const { timeline } = this;
      if (timeline.length === 0 || event.time > timeline.times[timeline.length - 1]) return true;
      const row = timeline.find(event);
      return row < 0 || timeline.visitAt(row) === event.stay;
    }
    const identity = identityOf(event);
    const versions = this.versions.get(identity);
    if (!versions) return !this.dropped?.mayHold(identity);
    return versions.every(
      (other) =>
        other.event.status !== 'withdrawn' && other.event.time === event.time && other.event.stay === event.stay,
    );
  }

  /** Whether a row of the timeline is the standing one among recorded versions. */
  hasVersions(row: number): boolean {
    const entry = this.timeline.entries[row];
    if (typeof entry !== 'string' && entry.id !== null) return true;
    return this.hasVersionsWithoutId && this.versions.has(identityOf(this.timeline.eventAt(row)));
  }

  /** A new chart of the events that pass. The versions of one event stay or go together. */
  filter(keep: (event: ClinicalEvent) => boolean): Chart {
    const kept = [...this.versions.values()]
      .filter((versions) => keep(standingVersion(versions) ?? versions[0].event))
      .flat();
    this.timeline.events().forEach((event, row) => {
      if (!this.hasVersions(row) && keep(event)) kept.push({ event, known: LONG_AGO });
    });
    const chart = new Chart();
    // In time order, each row goes at the timeline's end, and shifts no others.
    for (const { event, known } of kept.sort((a, b) => a.event.time - b.event.time)) chart.add(event, known);
    return chart;
  }

  /** The versions of one event that are on record, whether or not they stand. */
  versionsOf(event: ClinicalEvent): ClinicalEvent[] {
    return this.versions.get(identityOf(event))?.map((version) => version.event) ?? [];
  }

  /** Every version that is on record, whether or not it stands. */
  versionedEvents(): ClinicalEvent[] {
    return [...this.versions.values()].flat().map(({ event }) => event);
  }

  /** Returns what has come since the last call. Adding it again, in any order, rebuilds the chart. */
  takeUnsaved(): Unsaved {
    const unsaved = { firstRow: this.timeline.after(this.savedThrough), versions: this.unsaved };
    this.savedThrough = Math.max(this.savedThrough, this.timeline.times.at(-1) ?? -Infinity);
    this.unsaved = [];
    return unsaved;
  }

  /** Lets go of what lies at or before `time`. It must have been saved. */
  dropThrough(time: number): void {
    if (time <= this.horizon) return;
    this.horizon = time;
    this.timeline.dropBefore(this.timeline.after(time));
    const identities: string[] = [];
    for (const [identity, versions] of this.versions) {
      if (versions.some(({ event }) => event.time > time)) continue;
      this.versions.delete(identity);
      if (versions[0].event.id !== null) identities.push(identity);
    }
    if (identities.length > 0) (this.dropped ??= new IdFilter()).add(identities);
  }

  private addUnversioned(event: ClinicalEvent): number {
    const { timeline } = this;
    let row = timeline.find(event);
    if (row < 0) row = ~row;
    // Copies that differ only in their visit id are one event. The greater id is kept, so that order cannot matter.
    else if (compare(event.stay, timeline.visitAt(row)) > 0) timeline.remove(row);
    else return Infinity;
    timeline.insert(row, event);
    if (event.time <= this.savedThrough) this.unsaved.push({ event, known: LONG_AGO });
    return event.time;
  }

  private unversionedTwin(event: ClinicalEvent): Version[] {
    const row = event.id === null ? this.timeline.find(event) : -1;
    return row < 0 ? [] : [{ event: this.timeline.eventAt(row), known: LONG_AGO }];
  }
}
