import { closeSync, mkdtempSync, openSync, readSync, rmSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ClinicalEvent } from '../../../schemas/records';
import { potassiumResults, type TrueStay, trueStays } from '../../evaluation/truth';
import { HEART_RATE } from '../../events/event';
import type { PatientHistory } from '../../history/history';
import type { IcuTest } from '../../stays/derive';
import { isYoungerThan } from '../../stays/stay';
import { HOUR_MS } from '../../time';
import { feedStart, modelHours } from '../feed';
import type { Manifest } from '../model';
import type { Census } from './census';

/** Adults in intensive care. */
export const POPULATION: Manifest['population'] = { leastAge: 18, leastMeasurements: 3 };

/** A row is an event's kind, its number (NaN for none), its hours, and the hours at which it became known. */
export const ROW_FLOATS = 4;

/** One stay to learn from. Times are hours since hour zero. */
export interface Example {
  /** Numbers the patients, as splits go by patient. */
  patient: number;
  /** Where its rows lie in the corpus file. */
  firstRow: number;
  rowCount: number;
  /** The first rows are its descriptors. */
  descriptors: number;
  /** The last time at which it would have been scored. */
  lastHours: number;
  died: boolean | null;
  outcomeHours: number | null;
  potassium: { hours: number; value: number }[];
}

export function readRows(file: number, { firstRow, rowCount }: Example): Float32Array {
  const rows = new Float32Array(rowCount * ROW_FLOATS);
  readSync(file, rows, 0, rows.byteLength, firstRow * ROW_FLOATS * 4);
  return rows;
}

/** The stays to learn from. Their events are kept on disk, so there may be more than memory holds. */
export class Corpus {
  readonly file: number;
  readonly examples: Example[] = [];
  patients = 0;
  rows = 0;

  constructor(
    private readonly census: Census,
    private readonly isIcu: IcuTest,
  ) {
    const folder = mkdtempSync(join(tmpdir(), 'vitalgate-'));
    this.file = openSync(join(folder, 'corpus'), 'w+', 0o600);
    // The open file outlives its name, so no patient data is left behind however the process ends.
    rmSync(folder, { recursive: true });
  }

  /** Adds those of a patient's stays that are in the model's population, and returns whether there were any. */
  add(history: PatientHistory, patient: number): boolean {
    const knownOf = knownTimes(history);
    const before = this.examples.length;
    for (const truth of trueStays(history, this.isIcu).filter(isInPopulation)) {
      const { stay, scoredUntil, died, outcomeTime } = truth;
      const hours = (time: number): number => Math.fround(modelHours(stay, time));
      const measurements = truth.events.filter(({ time }) => time > feedStart(stay) && time <= scoredUntil);
      if (measurements.length === 0) continue;
      const events = [...stay.descriptors, ...measurements];
      const rows = new Float32Array(events.length * ROW_FLOATS);
      let lastHours = 0;
      events.forEach((event, index) => {
        const { type, value, time } = event;
        const at = index * ROW_FLOATS;
        rows[at] = this.census.count(type, value.category, value.number, patient, died !== null);
        rows[at + 1] = value.number ?? NaN;
        rows[at + 2] = index < stay.descriptors.length ? 0 : hours(time);
        rows[at + 3] = hours(knownOf(event));
        lastHours = Math.max(lastHours, rows[at + 3]);
      });
      writeSync(this.file, rows);
      this.examples.push({
        patient,
        firstRow: this.rows,
        rowCount: events.length,
        descriptors: stay.descriptors.length,
        lastHours: Math.min(lastHours, hours(scoredUntil)),
        died,
        outcomeHours: outcomeTime === null ? null : (outcomeTime - stay.hourZero) / HOUR_MS,
        potassium: potassiumResults(truth)
          .filter(({ time }) => time >= stay.hourZero && time <= scoredUntil)
          .map(({ time, value }) => ({ hours: hours(time), value })),
      });
      this.rows += events.length;
    }
    if (this.examples.length === before) return false;
    this.patients = Math.max(this.patients, patient + 1);
    return true;
  }

  close(): void {
    closeSync(this.file);
  }
}

function isInPopulation({ stay, events }: TrueStay): boolean {
  if (isYoungerThan(stay, POPULATION.leastAge)) return false;
  return stay.inIcu !== null || events.some(({ type }) => type === HEART_RATE);
}

/** Returns the function that tells when an event's value first became known. */
function knownTimes({ messages }: PatientHistory): (event: ClinicalEvent) => number {
  const keyOf = ({ type, time, value }: ClinicalEvent): string =>
    `${type} ${time} ${value.number ?? value.category ?? ''}`;
  const late = new Map<string, number>();
  for (const { events, known } of messages.toReversed()) {
    for (const event of events) {
      if (known !== event.time) late.set(keyOf(event), known);
      else if (late.size > 0) late.delete(keyOf(event));
    }
  }
  return (event) => (late.size > 0 ? late.get(keyOf(event)) : undefined) ?? event.time;
}
