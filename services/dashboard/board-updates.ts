import type { BoardUpdate, Patient, Status } from '../../shared/client/api';
import { isOnBoard, lookOf, rowOf } from './rows';
import type { Stream } from './streams';
import type { Ward } from './ward';

/** Keeps the open boards current: each gets every row, and then the rows that change. */
export class BoardUpdates {
  /** True for a board that has missed an update, and needs every row again. */
  private readonly boards = new Map<Stream, boolean>();
  /** How each row looked when it was last sent. */
  private readonly shown = new Map<string, string>();

  constructor(
    private readonly ward: Ward,
    private readonly status: () => Status,
  ) {}

  rows(now: number): Patient[] {
    return [...this.ward.entries.values()].filter((entry) => isOnBoard(entry, now)).map((entry) => rowOf(entry, now));
  }

  add(stream: Stream): void {
    stream.closed.addEventListener('abort', () => this.boards.delete(stream));
    if (!stream.closed.aborted) this.boards.set(stream, true);
    this.send();
  }

  /** Finds the rows that time alone has changed, as when a silence ends. */
  age(now: number): void {
    if (this.boards.size === 0) this.shown.clear();
    for (const [patient, look] of this.shown) {
      const entry = this.ward.entries.get(patient);
      if (!entry || lookOf(entry, now) !== look) this.ward.changed.add(patient);
    }
  }

  /** With nothing changed, it is the heartbeat by which a board knows that it is live. */
  send(): void {
    const patients = [...this.ward.changed];
    this.ward.changed.clear();
    let all: Buffer | undefined;
    let some: Buffer | undefined;
    for (const [stream, needsAll] of this.boards) {
      this.boards.set(stream, stream.isBlocked);
      if (stream.isBlocked) continue;
      void stream.write(
        needsAll ? (all ??= this.print(this.ward.entries.keys(), true)) : (some ??= this.print(patients, false)),
      );
    }
  }

  private print(patients: Iterable<string>, whole: boolean): Buffer {
    const now = Date.now();
    const update: BoardUpdate = { status: this.status(), whole, changed: [], removed: [] };
    for (const patient of patients) {
      const entry = this.ward.entries.get(patient);
      if (entry && isOnBoard(entry, now)) {
        update.changed.push(rowOf(entry, now));
        this.shown.set(patient, lookOf(entry, now));
      } else if (!whole && this.shown.delete(patient)) update.removed.push(patient);
    }
    return Buffer.from(`data: ${JSON.stringify(update)}\n\n`);
  }
}
