import { messageOf } from '../errors';
import type { SavedState } from '../stage/stage';
import { type PatientChange, SnapshotLost, type SnapshotPosition, type StateStore } from '../transport/transport';

/** For all partitions of a stage together. */
export const STAND_IN_BYTES = 256 * 1024 * 1024;

export class StoreDown extends Error {
  override readonly name = 'StoreDown';
}

/** The same store, whose failures can be told from those of the log. */
export function reportingOutages(store: StateStore): StateStore {
  const report = (error: unknown): never => {
    throw error instanceof SnapshotLost ? error : new StoreDown(`the state store failed: ${messageOf(error)}`);
  };
  return {
    position: store.position,
    load: (patients) => store.load(patients).catch(report),
    write: (position, changes, deletions) => store.write(position, changes, deletions).catch(report),
    expired: (now, limit) => store.expired(now, limit).catch(report),
    reset: () => store.reset().catch(report),
  };
}

/** Stands in for a store that is down. It starts empty, so the worker rebuilds its states from the log. */
export class StandInStore implements StateStore {
  readonly position = null;
  private readonly states = new Map<string, SavedState>();
  private bytes = 0;

  constructor(private readonly maxBytes: number) {}

  load(patients: readonly string[]): Promise<(SavedState | undefined)[]> {
    return Promise.resolve(patients.map((patient) => this.states.get(patient)));
  }

  write(_: SnapshotPosition, changes: readonly PatientChange[], deletions: readonly string[]): Promise<void> {
    for (const patient of deletions) this.take(patient);
    for (const { patient, head, log, replacesLog } of changes) {
      const old = this.take(patient);
      const state = { head, log: old && !replacesLog ? Buffer.concat([old.log, log]) : log };
      this.states.set(patient, state);
      this.bytes += head.length + state.log.length;
    }
    if (this.bytes <= this.maxBytes) return Promise.resolve();
    return Promise.reject(new Error('the states do not fit in memory, so this partition waits for the state store'));
  }

  /** Outages are short beside the time for which a state is kept. */
  expired(): Promise<string[]> {
    return Promise.resolve([]);
  }

  reset(): Promise<void> {
    return this.write({ input: 0, output: 0, flags: '' }, [], [...this.states.keys()]);
  }

  private take(patient: string): SavedState | undefined {
    const state = this.states.get(patient);
    if (state) this.bytes -= state.head.length + state.log.length;
    this.states.delete(patient);
    return state;
  }
}
