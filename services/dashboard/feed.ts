import { EventEmitter, once } from 'node:events';
import { setImmediate as yieldTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Topic } from '../../schemas/topics';
import { messageOf } from '../../shared/errors';
import type { ServiceContext } from '../../shared/service';
import { SECOND_MS } from '../../shared/time';
import { OffsetOutOfRange, type PartitionLog } from '../../shared/transport/transport';
import { Batch } from './batch';
import type { Table } from './store';

/** Subscribers that keep up share these. One that falls further behind reads the log for itself. */
const SHARED_BATCHES = 8;
/** Under a steady feed, records gather for this long, which spares a read for each. */
const GATHER_MS = 20;
const RETRY_MS = SECOND_MS;

export interface Position {
  next: number;
  /** The last record that was read, by which the log is recognised after a restart. */
  last?: { offset: number; timestamp: number };
}

/** The dashboard's reading of one partition of one topic. */
export class Feed {
  readonly log: PartitionLog;
  /** The end of the log, as last seen. */
  end = 0;
  /** Whether it has once read all that the log held when the dashboard started. */
  hasCaughtUp = false;
  /** When it last found nothing more to read. */
  currentAt = Date.now();
  /** When the log last answered. */
  answeredAt = Date.now();
  /** When it last found that records were deleted before it had read them. */
  skippedAt = -Infinity;
  private readonly key: string;
  private readonly shared: Batch[] = [];
  private readonly arrivals = new EventEmitter().setMaxListeners(0);

  constructor(
    readonly topic: Topic,
    readonly partition: number,
    private readonly context: ServiceContext,
    private readonly positions: Table<Position>,
  ) {
    this.log = context.transport.log(topic, partition);
    this.key = `${topic}/${partition}`;
  }

  get next(): number {
    return this.positions.rows.get(this.key)?.next ?? 0;
  }

  /** False where the stored position is of another log, as after a topic was deleted and made again. */
  async recognisesLog(): Promise<boolean> {
    const { start, end } = await this.log.range();
    const last = this.positions.rows.get(this.key)?.last;
    if (this.next > end) return false;
    if (!last || last.offset < start) return true;
    const { count, offsets, timestamps } = await this.log.read(last.offset);
    return count > 0 && offsets[0] === last.offset && timestamps[0] === last.timestamp;
  }

  /** Fixes where reading begins, and what counts as caught up. */
  async open(): Promise<void> {
    const { start, end } = await this.log.range();
    this.end = end;
    if (!this.positions.rows.has(this.key)) this.positions.set(this.key, { next: start });
    this.hasCaughtUp = this.next >= end;
  }

  /** Hands each batch to `take` until `signal` aborts. The position moves in the same turn, so no checkpoint parts them. */
  async follow(take: (batch: Batch) => Promise<void> | undefined, signal: AbortSignal): Promise<void> {
    const firstEnd = this.end;
    const isOver = (): boolean => signal.aborted;
    while (!isOver()) {
      try {
        const batch = await this.fetch(this.next, signal);
        const { count, offsets, timestamps, next, end } = batch.records;
        const taken = count > 0 ? take(batch) : undefined;
        this.end = end;
        this.answeredAt = Date.now();
        if (next >= end) this.currentAt = this.answeredAt;
        this.hasCaughtUp ||= next >= firstEnd;
        if (next === batch.from) continue;
        const last = count > 0 ? { offset: offsets[count - 1], timestamp: timestamps[count - 1] } : undefined;
        this.positions.set(this.key, { next, last: last ?? this.positions.rows.get(this.key)?.last });
        if (this.shared.push(batch) > SHARED_BATCHES) this.shared.shift();
        this.arrivals.emit('batch', batch);
        await taken;
        await (next >= end ? sleep(GATHER_MS) : yieldTurn());
      } catch (error) {
        if (!isOver()) await this.recover(error, signal);
      }
    }
  }

  /** For a subscriber: the batch that begins at `offset`, as soon as there is one. */
  async read(offset: number, signal: AbortSignal): Promise<Batch> {
    if (offset === this.next) return ((await once(this.arrivals, 'batch', { signal })) as [Batch])[0];
    return this.shared.find(({ from }) => from === offset) ?? this.fetch(offset, signal);
  }

  private async fetch(offset: number, signal: AbortSignal): Promise<Batch> {
    const codec = this.context.wire[this.topic];
    const records = await this.log.read(offset, signal);
    await codec.prepare(records, signal);
    return new Batch(this.topic, offset, records, codec);
  }

  private async recover(error: unknown, signal: AbortSignal): Promise<void> {
    const { topic, partition } = this;
    this.context.log.warn({ topic, partition, reason: messageOf(error) }, 'cannot read a topic');
    // Subscribers are cut off, so that they know.
    if (this.arrivals.listenerCount('error') > 0) this.arrivals.emit('error', error);
    const range = error instanceof OffsetOutOfRange ? await this.log.range().catch(() => undefined) : undefined;
    if (range && this.next < range.start) {
      this.positions.set(this.key, { next: range.start });
      this.skippedAt = Date.now();
    } else await sleep(RETRY_MS, undefined, { signal }).catch(() => undefined);
  }
}
