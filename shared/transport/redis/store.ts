import { randomUUID } from 'node:crypto';
import type { SavedState } from '../../stage/stage';
import type { PatientChange, SnapshotPosition, StateStore } from '../transport';
import type { Argument, RedisConnection, Script } from './connect';
import { packParts } from './parts';

const FORMAT_VERSION = 1;
const LOAD_PATIENTS = 250;

/** Whose snapshot it is. Offsets count only in the very topics that they came from. */
export interface SnapshotOwner {
  /** The cluster, topic prefix, stage and partition. */
  name: string;
  inputId: string;
  outputId: string;
}

/**
 * A large snapshot in one script would stall Redis. So it is queued in parts, committed by one small script, and then
 * applied part by part. An owner that finds committed parts applies them first, so nobody ever reads half of one.
 */
export class RedisStore implements StateStore {
  position: SnapshotPosition | null = null;
  private readonly keys: string[];
  private readonly token = randomUUID();
  private changeCount = 0;
  private lastCall: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly redis: RedisConnection,
    private readonly owner: SnapshotOwner,
  ) {
    const snapshot = `vitalgate:${FORMAT_VERSION}:{${owner.name}}`;
    this.keys = [snapshot, `${snapshot}:queue`, `${snapshot}:expiries`];
  }

  /** Where Redis is down, the store has no position and all its calls fail, and the work can go on from the log. */
  static async claim(redis: RedisConnection, owner: SnapshotOwner): Promise<StateStore> {
    const store = new RedisStore(redis, owner);
    await store.inTurn(() => store.takeOver()).catch(() => undefined);
    return store;
  }

  load(patients: readonly string[]): Promise<(SavedState | undefined)[]> {
    return this.inTurn(async () => {
      const states: (SavedState | undefined)[] = [];
      for (let first = 0; first < patients.length; first += LOAD_PATIENTS) {
        const found = (await this.read('load', ...patients.slice(first, first + LOAD_PATIENTS))) as Buffer[][];
        for (const state of found) states.push(state.length > 0 ? { head: state[0], log: state[1] } : undefined);
      }
      return states;
    });
  }

  write(position: SnapshotPosition, changes: readonly PatientChange[], deletions: readonly string[]): Promise<void> {
    return this.inTurn(async () => {
      let parts = 0;
      for (const part of packParts(changes, deletions)) {
        await this.change('enqueue', part);
        parts++;
      }
      await this.change('commit', JSON.stringify({ ...position, outputId: this.owner.outputId }), parts);
      await this.apply(parts);
    });
  }

  expired(now: number, limit: number): Promise<string[]> {
    return this.inTurn(async () => ((await this.read('expired', now, limit)) as Buffer[]).map(String));
  }

  reset(): Promise<void> {
    return this.inTurn(() => this.clear());
  }

  private async takeOver(): Promise<void> {
    const [origin, position, unapplied] = (await this.change('claim')) as [Buffer, Buffer, number];
    if (String(origin) !== this.owner.inputId) await this.clear();
    else if (position.length > 0) {
      await this.apply(unapplied);
      const { input, output, flags, outputId } = JSON.parse(String(position)) as SnapshotPosition & SnapshotOwner;
      this.position = { input, output: outputId === this.owner.outputId ? output : 0, flags };
    }
  }

  private async clear(): Promise<void> {
    await this.change('reset', this.owner.inputId);
    let cursor = '0';
    do cursor = String(await this.read('sweep', cursor));
    while (cursor !== '0');
  }

  private async apply(parts: number): Promise<void> {
    for (let part = 0; part < parts; part++) await this.change('apply');
  }

  /** After one failure every later call fails too, as a snapshot may then be half applied. */
  private inTurn<Result>(call: () => Promise<Result>): Promise<Result> {
    const result = this.lastCall.then(call);
    this.lastCall = result;
    return result;
  }

  private change(script: Script, ...parameters: Argument[]): Promise<unknown> {
    const expected = `${this.token}:${this.changeCount++}`;
    return this.redis.run(script, [...this.keys, expected, `${this.token}:${this.changeCount}`, ...parameters]);
  }

  private read(script: Script, ...parameters: Argument[]): Promise<unknown> {
    return this.redis.run(script, [...this.keys, `${this.token}:${this.changeCount}`, '', ...parameters]);
  }
}
