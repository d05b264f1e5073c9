import type { ClinicalEvent } from '../../schemas/records';
import { AGE, BIRTH, clinicalEvent, DEATH, MOVEMENTS, SEX } from '../events/event';
import { Chart } from '../stays/chart';
import { saveCharts } from '../stays/chart-log';
import { ageAt } from '../stays/derive';
import { compare, compareValues } from '../stays/versions';
import { DAY_MS } from '../time';

/** A value or a diagnosis that is older than this no longer describes the patient. */
export const LOOKBACK_MS = 90 * DAY_MS;

/** An operation may be booked a year ahead. */
const KEPT_MS = 400 * DAY_MS;
const LIFELONG: ReadonlySet<string> = new Set([BIRTH, SEX, DEATH]);

export const BMI = 'bmi';

/** The types that a record must keep for `valueAt` to give these. */
export function typesBehind(types: readonly string[]): string[] {
  return [
    ...MOVEMENTS,
    ...types.flatMap((type) => (type === AGE ? [AGE, BIRTH] : type === BMI ? [BMI, 'height', 'weight'] : type)),
  ];
}

/** An event's value as it would stand in a table. */
export function written({ value: { number, category, text } }: ClinicalEvent): string {
  return number === null ? (category ?? text ?? '') : String(number);
}

export const textOf = (event: ClinicalEvent): string => event.value.text ?? written(event);

/** The few types of a patient's events that one text model reads. What it says depends only on the events that stand. */
export class CaseRecord {
  private readonly charts = new Map<string, Chart>();
  /** By type, until it next changes. */
  private readonly lists = new Map<string, readonly ClinicalEvent[]>();
  private replacesLog = false;
  /** A stage reads no clock. Its present is the latest time that a source has stated of the patient, in any event. */
  now = -Infinity;

  /** Files an event under `type`, as `Chart.add` does. Returns whether anything changed. */
  add(type: string, event: ClinicalEvent, known: number, withdrawn?: ClinicalEvent[]): boolean {
    let chart = this.charts.get(type);
    if (!chart) this.charts.set(type, (chart = new Chart()));
    this.lists.delete(type);
    return chart.add(event, known, withdrawn) < Infinity;
  }

  /** The time of the newest event that it holds. */
  get newest(): number {
    let newest = -Infinity;
    for (const { timeline } of this.charts.values()) newest = Math.max(newest, timeline.times.at(-1) ?? newest);
    return newest;
  }

  /** In time order. */
  events(type: string): readonly ClinicalEvent[] {
    let events = this.lists.get(type);
    if (!events) this.lists.set(type, (events = this.charts.get(type)?.timeline.events() ?? []));
    return events;
  }

  get movements(): ClinicalEvent[] {
    return [...MOVEMENTS].flatMap((type) => this.events(type));
  }

  /** Each time that a standing event's value was stated, the first one first. Feeds say it all again with each update. */
  statementsOf(event: ClinicalEvent): ClinicalEvent[] {
    const versions = this.charts.get(event.type.toLowerCase())?.versionsOf(event) ?? [];
    return (versions.length > 0 ? versions : [event])
      .filter(({ status, value }) => status !== 'withdrawn' && compareValues(value, event.value) === 0)
      .sort((a, b) => a.time - b.time || compare(a.stay, b.stay));
  }

  /** The newest value of a type at `time`. An age follows from a date of birth, and a BMI from height and weight. */
  valueAt(type: string, time: number): ClinicalEvent | undefined {
    const timeline = this.charts.get(type)?.timeline;
    const row = (timeline?.after(LIFELONG.has(type) ? Infinity : time) ?? 0) - 1;
    if (timeline && row >= 0 && (LIFELONG.has(type) || timeline.times[row] > time - LOOKBACK_MS))
      return timeline.eventAt(row);

    const birth = type === AGE && this.valueAt(BIRTH, time);
    if (birth) return clinicalEvent(AGE, { number: ageAt(birth.time, time) }, time);
    const [height, weight] = type === BMI ? ['height', 'weight'].map((each) => this.valueAt(each, time)) : [];
    if (!height?.value.number || !weight?.value.number) return undefined;
    return clinicalEvent(
      BMI,
      { number: Number((weight.value.number / (height.value.number / 100) ** 2).toFixed(1)) },
      weight.time,
    );
  }

  /** After loading, so that what was read is not written again. */
  markSaved(): void {
    for (const chart of this.charts.values()) chart.takeUnsaved();
  }

  clear(): void {
    this.replacesLog ||= this.charts.size > 0;
    this.charts.clear();
    this.lists.clear();
    this.now = -Infinity;
  }

  /** Once in a long while, lets go of what is too old to matter. */
  prune(): void {
    const oldest = this.newest - KEPT_MS;
    const charts = [...this.charts];
    if (!charts.some(([type, { timeline }]) => !LIFELONG.has(type) && timeline.times[0] < oldest - LOOKBACK_MS)) return;
    for (const [type, chart] of charts)
      this.charts.set(
        type,
        chart.filter(({ time }) => LIFELONG.has(type) || time >= oldest),
      );
    this.lists.clear();
    this.replacesLog = true;
  }

  /** What has come since the last call. */
  save(): { log: Buffer; replacesLog: boolean } {
    const change = { log: saveCharts(...this.charts.values()), replacesLog: this.replacesLog };
    this.replacesLog = false;
    return change;
  }
}
