import type { Logger } from 'pino';
import { UserError } from '../errors';
import type { SavedState, Stage } from '../stage/stage';
import { HOUR_MS, MINUTE_MS } from '../time';
import type { FetchedRecords } from '../transport/records';
import type { PatientChange, SnapshotPosition, StateStore } from '../transport/transport';
import { partitionOf } from '../wire/partition';
import { patientOrder } from '../wire/patient-order';
import { type AnyRecord, framesOf, type Pass, type PatientRecord, type State } from './passes';

/** Long enough to keep a patient who is charted hourly. */
const IDLE_MS = 2 * HOUR_MS;
const SETTLED_IDLE_MS = MINUTE_MS;

/** A smaller batch seldom holds a patient twice, so it is taken in the order of the log. */
const GROUPED_FROM_RECORDS = 1000;

interface Patient {
  readonly id: string;
  /** Undefined while it waits to be loaded. */
  state: State | undefined;
  /** Not saved since it was loaded, so it holds its whole history. */
  whole: boolean;
  /** It has had records since the last snapshot. */
  changed: boolean;
  /** Where the stage recalls, its outputs since the last snapshot, which catching up does not bring back. */
  readonly emitted: AnyRecord[] | undefined;
  historyLost: boolean;
  /** When it may leave the cache, in ms. */
  cachedUntil: number;
}

/** A batch that was applied since the last snapshot, with the patient who took each record. */
interface Applied {
  batch: FetchedRecords;
  pass: Pass;
  takers: (Patient | undefined)[];
}

export interface PatientsOptions {
  stage: Stage;
  store: StateStore;
  partition: number;
  partitions: number;
  /** How many states to hold in memory. */
  limit: number;
  log: Logger;
}

/**
 * The states of one partition's patients. Each is its stored snapshot plus its records in the journal, so one that is
 * absent, lacks old history or was left half-changed by an error is mended in the same way: it is loaded anew.
 */
export class Patients {
  /** A patient whose record entered the log before this time may have had records that are lost. */
  lostUntil = 0;
  journalBytes = 0;

  private readonly cache = new Map<string, Patient>();
  private journal: Applied[] = [];
  private changed: Patient[] = [];
  private unloaded: Patient[] = [];
  private unreadable: string[] = [];

  constructor(private readonly options: PatientsOptions) {}

  get size(): number {
    return this.cache.size;
  }

  get changedCount(): number {
    return this.changed.length;
  }

  /** Each patient's records keep their order. Different patients' records may pass one another. */
  async apply(batch: FetchedRecords, pass: Pass, count = batch.count): Promise<void> {
    if (count === 0) return;
    const applied: Applied = { batch, pass, takers: new Array<Patient | undefined>(count) };
    this.journal.push(applied);
    this.journalBytes += batch.bytes.length;

    let waiting = this.applyCached(applied, count);
    while (this.unloaded.length > 0) {
      await this.load();
      // Decoding twice costs less than keeping thousands of records alive through garbage collections.
      waiting = waiting.filter(({ patient, index }) => {
        const record = patient.state && (pass.again ?? pass).decode(batch, index);
        return !record || !this.offer(patient, record, applied, index);
      });
    }
  }

  /** Stores all that changed, deletes the `expired` who have had no record since, and thins the cache. */
  snapshot(position: SnapshotPosition, expired: readonly string[]): Promise<void> {
    const now = Date.now();
    const deletions = expired.filter((id) => !this.cache.get(id)?.changed);
    for (const id of deletions) this.cache.delete(id);
    const changes = this.changed.map((patient) => this.save(patient, now));
    deletions.push(...this.unreadable);
    this.journal = [];
    this.changed = [];
    this.unreadable = [];
    this.journalBytes = 0;
    this.evict(now);
    // Later loads queue behind this write, so an evicted patient is found as it was saved here.
    return this.options.store.write(position, changes, deletions);
  }

  private applyCached(applied: Applied, count: number): { patient: Patient; index: number }[] {
    const { batch, pass } = applied;
    const waiting = [];
    const order = count < GROUPED_FROM_RECORDS ? undefined : patientOrder(pass.codec, batch, count);
    for (let at = 0; at < count; at++) {
      const index = order ? order[at] : at;
      const record = pass.decode(batch, index);
      if (record === undefined) continue;
      const patient = this.cache.get(record.patient) ?? this.admit(record, applied, index);
      if (patient && !this.offer(patient, record, applied, index)) waiting.push({ patient, index });
    }
    return waiting;
  }

  private admit(record: PatientRecord, { batch, pass }: Applied, index: number): Patient | undefined {
    const home = partitionOf(record.patient, this.options.partitions);
    if (home !== this.options.partition) {
      pass.misplaced?.(batch, index, record, home);
      return undefined;
    }
    const patient: Patient = {
      id: record.patient,
      state: undefined,
      whole: true,
      changed: false,
      emitted: this.options.stage.recalls ? [] : undefined,
      historyLost: batch.timestamps[index] < this.lostUntil,
      cachedUntil: 0,
    };
    this.cache.set(patient.id, patient);
    this.unloaded.push(patient);
    return patient;
  }

  /** False when the record must wait for a load. */
  private offer(patient: Patient, record: PatientRecord, { batch, pass, takers }: Applied, index: number): boolean {
    const { state } = patient;
    if (state === undefined) return false;
    try {
      if (!patient.whole && pass.needsLog(state, record)) {
        this.unload(patient);
        return false;
      }
      pass.apply(state, record, batch.timestamps[index], patient.emitted);
      takers[index] = patient;
    } catch (error) {
      pass.failed?.(batch, index, record, error);
      this.unload(patient);
    }
    if (!patient.changed) this.changed.push(patient);
    patient.changed = true;
    return true;
  }

  private unload(patient: Patient): void {
    patient.state = undefined;
    this.unloaded.push(patient);
  }

  private async load(): Promise<void> {
    const patients = this.unloaded;
    const saved = await this.options.store.load(patients.map(({ id }) => id));
    this.unloaded = [];
    patients.forEach((patient, at) => this.open(patient, saved[at]));

    const behind = new Set(patients.filter(({ changed }) => changed));
    if (behind.size === 0) return;
    for (const { batch, pass, takers } of this.journal) {
      const again = pass.again ?? pass;
      for (let index = 0; index < takers.length; index++) {
        const patient = takers[index];
        if (patient === undefined || !behind.has(patient) || patient.state === undefined) continue;
        // The record is taken anew unless it now throws, so this cannot go round for ever.
        takers[index] = undefined;
        const record = again.decode(batch, index);
        if (record) this.offer(patient, record, { batch, pass: again, takers }, index);
      }
    }
    for (const { state, emitted = [] } of behind) for (const output of emitted) state?.recall?.(output);
  }

  private open(patient: Patient, saved: SavedState | undefined): State {
    const { stage } = this.options;
    try {
      patient.state = stage.open(patient.id, saved);
    } catch (error) {
      // A state in a newer format is sound, and must not be overwritten.
      if (error instanceof UserError || saved === undefined) throw error;
      return this.startOver(patient, error);
    }
    patient.whole = true;
    if (patient.historyLost) patient.state.markHistoryLost?.();
    return patient.state;
  }

  private startOver(patient: Patient, error: unknown): State {
    this.options.log.error(
      { frames: framesOf(error) },
      "a patient's state is damaged, and starts anew without history",
    );
    this.unreadable.push(patient.id);
    patient.historyLost = true;
    return this.open(patient, undefined);
  }

  private save(patient: Patient, now: number): PatientChange {
    let state = patient.state as State;
    let change;
    try {
      change = state.save();
    } catch (error) {
      state = this.startOver(patient, error);
      change = state.save();
    }
    const settled = state.isSettled();
    patient.whole = patient.changed = patient.historyLost = false;
    patient.emitted?.splice(0);
    patient.cachedUntil = now + (settled ? SETTLED_IDLE_MS : IDLE_MS);
    const { head, log, replacesLog } = change;
    const expires = settled ? now + this.options.stage.keepMs + (state.extraKeepMs?.() ?? 0) : null;
    return { patient: patient.id, head, log, replacesLog, expires };
  }

  /** Only while nothing has changed since the last snapshot. */
  evict(now: number): void {
    const { cache } = this;
    for (const patient of cache.values()) if (patient.cachedUntil <= now) cache.delete(patient.id);
    if (cache.size <= this.options.limit) return;
    // Room for a quarter more, or every batch would call for a snapshot.
    const excess = cache.size - Math.floor(0.75 * this.options.limit);
    const idlestFirst = [...cache.values()].sort((a, b) => a.cachedUntil - b.cachedUntil);
    for (const { id } of idlestFirst.slice(0, excess)) cache.delete(id);
  }
}
