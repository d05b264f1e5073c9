import type { ClinicalEvent } from '../../schemas/records';
import { AGE, BIRTH, clinicalEvent, DEATH, DISCHARGE, MOVEMENTS, SEX } from '../events/event';
import { Chart } from '../stays/chart';
import { saveCharts } from '../stays/chart-log';
import { ageAt } from '../stays/derive';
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

export const wordsIn = (event: ClinicalEvent): string => event.value.text ?? written(event);

/** The few types of a patient's events that one text model reads. What it says depends only on the events that stand. */
export class CaseRecord {
  private readonly charts = new Map<string, Chart>();
  private replacesLog = false;

  /** Files an event under `type`, as `Chart.add` does. Returns whether anything changed. */
  add(type: string, event: ClinicalEvent, known: number, withdrawn?: ClinicalEvent[]): boolean {
    let chart = this.charts.get(type);
    if (!chart) this.charts.set(type, (chart = new Chart()));
    return chart.add(event, known, withdrawn) < Infinity;
  }

  /** The newest clinical time. A stage reads no clock, so this is its present. */
  get now(): number {
    return Math.max(...Array.from(this.charts.values(), ({ timeline }) => timeline.times.at(-1) ?? -Infinity));
  }

  /** In time order. */
  events(...types: string[]): ClinicalEvent[] {
    return types.flatMap((type) => this.charts.get(type)?.timeline.events() ?? []).sort((a, b) => a.time - b.time);
  }

  /** Whether the patient has died, or has been discharged from `visit` since `time`. */
  hasLeft(visit: string | null, time: number): boolean {
    const isOwn = ({ stay }: ClinicalEvent): boolean => visit === null || stay === null || stay === visit;
    return this.events(DEATH).length > 0 || this.events(DISCHARGE).some((event) => event.time >= time && isOwn(event));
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
  }

  /** What has come since the last call. Once in a long while, it lets go of what is too old to matter. */
  save(): { log: Buffer; replacesLog: boolean } {
    const oldest = this.now - KEPT_MS;
    const charts = [...this.charts];
    if (charts.some(([type, { timeline }]) => !LIFELONG.has(type) && timeline.times[0] < oldest - LOOKBACK_MS)) {
      for (const [type, chart] of charts)
        this.charts.set(
          type,
          chart.filter(({ time }) => LIFELONG.has(type) || time >= oldest),
        );
      this.replacesLog = true;
    }
    const change = { log: saveCharts(...this.charts.values()), replacesLog: this.replacesLog };
    this.replacesLog = false;
    return change;
  }
}
