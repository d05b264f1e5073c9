import type { Database, RootDatabase } from 'lmdb';
import type { Topic } from '../../../schemas/topics';
import type { FetchedRecords, Records } from '../records';
import { OffsetOutOfRange, type PartitionLog } from '../transport';
import { type Chunk, packChunks, unpackChunks, writtenAt } from './chunk';

const BATCH_BYTES = 256 * 1024;
const MAX_WAIT_MS = 1000;

/** How soon a waiting reader sees what another process wrote. */
const POLL_MS = 25;

/** Keeps each transaction of retention short. */
const MAX_PRUNED_CHUNKS = 2000;

interface Range {
  start: number;
  end: number;
}

/** A topic's one partition. */
export class TopicLog implements PartitionLog {
  private readonly ranges: Database<Range, Topic>;
  private readonly chunks: Database<Buffer, number>;
  private readonly sleepers = new Set<() => void>();

  constructor(
    private readonly database: RootDatabase,
    private readonly topic: Topic,
  ) {
    this.ranges = database.openDB('ranges', {});
    this.chunks = database.openDB(`topic:${topic}`, { encoding: 'binary' });
  }

  range(): Promise<Range> {
    this.database.resetReadTxn();
    return Promise.resolve(this.stored());
  }

  async read(offset: number, signal?: AbortSignal): Promise<FetchedRecords> {
    const deadline = performance.now() + MAX_WAIT_MS;
    while (this.stored().end === offset && !signal?.aborted && performance.now() < deadline) await this.sleep(signal);

    const { start, end } = this.stored();
    if (offset < start || offset > end) {
      throw new OffsetOutOfRange(`${this.topic} holds the offsets ${start} to ${end}, and not ${offset}`);
    }
    const chunks: Chunk[] = [];
    let size = 0;
    for (const chunk of this.chunks.getRange({ start: offset + 1 })) {
      chunks.push(chunk);
      size += chunk.value.length;
      if (size >= BATCH_BYTES) break;
    }
    return unpackChunks(chunks, offset, end);
  }

  /** Within a transaction, after which the caller must `wake`. Returns the new end. */
  append(records: Records): number {
    const { start, end } = this.stored();
    for (const { key, value } of packChunks(records, end)) this.chunks.putSync(key, value, { append: true });
    if (records.count > 0) this.ranges.putSync(this.topic, { start, end: end + records.count });
    return end + records.count;
  }

  wake(): void {
    for (const wake of this.sleepers) wake();
  }

  /** Deletes the records that were written before `time` and lie before `offset`. */
  async prune(time: number, offset: number): Promise<void> {
    for (;;) {
      const keys: number[] = [];
      for (const chunk of this.chunks.getRange({ limit: MAX_PRUNED_CHUNKS })) {
        if (chunk.key > offset || writtenAt(chunk) >= time) break;
        keys.push(chunk.key);
      }
      if (keys.length === 0) return;
      await this.database.childTransaction(() => {
        for (const key of keys) this.chunks.removeSync(key);
        this.ranges.putSync(this.topic, { start: keys[keys.length - 1], end: this.stored().end });
      });
    }
  }

  private stored(): Range {
    return this.ranges.get(this.topic) ?? { start: 0, end: 0 };
  }

  private sleep(signal: AbortSignal | undefined): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', wake);
        this.sleepers.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, POLL_MS);
      signal?.addEventListener('abort', wake);
      this.sleepers.add(wake);
    });
  }
}
