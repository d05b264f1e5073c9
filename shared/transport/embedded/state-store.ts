import type { Database } from 'lmdb';
import type { SavedState } from '../../stage/stage';
import type { PatientChange, SnapshotPosition, StateStore } from '../transport';
import type { Folder } from './folder';

/** A state's log is stored in parts, numbered from 0, so that a snapshot writes only what is new. */
interface Head {
  head: Buffer;
  parts: number;
  expires: number | null;
}

/** Where each stage's snapshot stands. */
export function snapshotPositions({ database }: Folder): Database<SnapshotPosition, string> {
  return database.openDB('snapshots', {});
}

/** One stage's snapshot. Patients are keyed by their bytes, as LMDB's own string keys cannot hold every character. */
export class EmbeddedStateStore implements StateStore {
  readonly position: SnapshotPosition | null;
  private readonly positions: Database<SnapshotPosition, string>;
  private readonly heads: Database<Head, Buffer>;
  private readonly parts: Database<Buffer, Buffer>;
  /** Patients, by the time at which they expire. */
  private readonly expiries: Database<string, Buffer>;
  private lastWrite: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly folder: Folder,
    private readonly stage: string,
  ) {
    const { database } = folder;
    this.positions = snapshotPositions(folder);
    this.heads = database.openDB(`heads:${stage}`, { keyEncoding: 'binary' });
    this.parts = database.openDB(`logs:${stage}`, { keyEncoding: 'binary', encoding: 'binary' });
    this.expiries = database.openDB(`expiries:${stage}`, { keyEncoding: 'binary' });
    this.position = this.positions.get(stage) ?? null;
  }

  async load(patients: readonly string[]): Promise<(SavedState | undefined)[]> {
    await this.lastWrite;
    return patients.map((patient) => {
      const stored = this.heads.get(Buffer.from(patient));
      if (!stored) return undefined;
      const parts = this.parts.getRange({ start: partKey(patient, 0), end: partKey(patient, stored.parts) });
      return { head: stored.head, log: Buffer.concat([...parts.map(({ value }) => value)]) };
    });
  }

  write(position: SnapshotPosition, changes: readonly PatientChange[], deletions: readonly string[]): Promise<void> {
    return this.transaction(() => {
      for (const patient of deletions) {
        this.clear(patient, true);
        this.heads.removeSync(Buffer.from(patient));
      }
      for (const { patient, head, log, replacesLog, expires } of changes) {
        let parts = this.clear(patient, replacesLog);
        if (log.length > 0) this.parts.putSync(partKey(patient, parts++), log);
        if (expires !== null) this.expiries.putSync(expiryKey(expires, patient), patient);
        this.heads.putSync(Buffer.from(patient), { head, parts, expires });
      }
      this.positions.putSync(this.stage, position);
    });
  }

  async expired(now: number, limit: number): Promise<string[]> {
    await this.lastWrite;
    return [...this.expiries.getRange({ end: expiryKey(Math.floor(now) + 1, ''), limit }).map(({ value }) => value)];
  }

  reset(): Promise<void> {
    return this.transaction(() => {
      for (const table of [this.heads, this.parts, this.expiries]) table.clearSync();
      this.positions.removeSync(this.stage);
    });
  }

  /** Removes a patient's expiry and, if asked, the log. Returns how many parts of the log remain. */
  private clear(patient: string, log: boolean): number {
    const stored = this.heads.get(Buffer.from(patient));
    if (!stored) return 0;
    if (stored.expires !== null) this.expiries.removeSync(expiryKey(stored.expires, patient));
    if (!log) return stored.parts;
    for (let part = 0; part < stored.parts; part++) this.parts.removeSync(partKey(patient, part));
    return 0;
  }

  private transaction(action: () => void): Promise<void> {
    const written = this.folder.transact(action);
    this.lastWrite = written;
    return written;
  }
}

/** The length comes first, so that no patient's parts lie among another's. */
function partKey(patient: string, part: number): Buffer {
  const length = Buffer.byteLength(patient);
  const key = Buffer.allocUnsafe(length + 6);
  key.write(patient, key.writeUInt16BE(length));
  key.writeUInt32BE(part, length + 2);
  return key;
}

/** Positive doubles sort as their big-endian bytes do. */
function expiryKey(time: number, patient: string): Buffer {
  const key = Buffer.allocUnsafe(8 + Buffer.byteLength(patient));
  key.write(patient, key.writeDoubleBE(time));
  return key;
}
