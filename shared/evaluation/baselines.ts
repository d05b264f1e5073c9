import type { ClinicalEvent, ClinicalMessage } from '../../schemas/records';
import { POTASSIUM } from '../events/event';
import { DAY_MS } from '../time';

/** The simple rules that a model must beat. NaN where there is nothing to go by. */
export interface Baselines {
  lastPotassium: number;
  /** The National Early Warning Score 2 (Royal College of Physicians, 2017), on SpO2 scale 1. */
  news2: number;
}

/** The points for a value: those of the first band whose upper limit it does not pass. */
const banded =
  (...bands: [upTo: number, points: number][]) =>
  ({ value: { number } }: ClinicalEvent): number | undefined =>
    number === null ? undefined : bands.find(([upTo]) => number <= upTo)?.[1];

const saturation = banded([91, 3], [93, 2], [95, 1], [Infinity, 0]);
const systolic = banded([90, 3], [100, 2], [110, 1], [219, 0], [Infinity, 3]);

type Scale = (event: ClinicalEvent) => number | undefined;

/** For each concept, the part of NEWS2 that it tells and its points. A GCS below 15 stands in for "not alert". */
const NEWS2 = new Map<string, [part: string, points: Scale]>([
  ['respiratory-rate', ['respiration', banded([8, 3], [11, 1], [20, 0], [24, 2], [Infinity, 3])]],
  ['spo2', ['saturation', saturation]],
  ['sao2', ['saturation', saturation]],
  ['fio2', ['oxygen', banded([0.215, 0], [Infinity, 2])]],
  ['oxygen-flow', ['oxygen', banded([0, 0], [Infinity, 2])]],
  ['systolic-bp', ['pressure', systolic]],
  ['arterial-systolic-bp', ['pressure', systolic]],
  ['heart-rate', ['pulse', banded([40, 3], [50, 1], [90, 0], [110, 1], [130, 2], [Infinity, 3])]],
  ['gcs', ['consciousness', banded([14, 3], [Infinity, 0])]],
  ['consciousness', ['consciousness', ({ value }) => (value.category === 'alert' ? 0 : 3)]],
  ['temperature', ['temperature', banded([35, 3], [36, 1], [38, 0], [39, 1], [Infinity, 2])]],
]);

/** A part of NEWS2 counts for nothing once its newest value is older than this, as does one that was never charted. */
const NEWS2_MEMORY_MS = DAY_MS;

/** The baselines from the newest values that were known at each message's time. */
export function baselinesByKnown(messages: ClinicalMessage[]): Map<number, Baselines> {
  const newest = new Map<string, { event: ClinicalEvent; value: number }>();
  const byKnown = new Map<number, Baselines>();
  for (const { known, events } of messages) {
    for (const event of events) {
      const scale = NEWS2.get(event.type);
      const part = event.type === POTASSIUM ? POTASSIUM : scale?.[0];
      if (part === undefined) continue;
      const held = newest.get(part)?.event;
      const value = scale ? scale[1](event) : event.value.number;
      if (event.status === 'withdrawn') {
        if (held?.id === event.id && (event.id !== null || held.time === event.time)) newest.delete(part);
      } else if (value != null && event.time >= (held?.time ?? -Infinity)) newest.set(part, { event, value });
    }
    let news2 = 0;
    for (const [part, { event, value }] of newest) {
      if (part !== POTASSIUM && event.time >= known - NEWS2_MEMORY_MS) news2 += value;
    }
    byKnown.set(known, { lastPotassium: newest.get(POTASSIUM)?.value ?? NaN, news2 });
  }
  return byKnown;
}
