import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Topic } from '../../schemas/topics';
import type { RunnerContext } from '../service';
import type { Stage } from '../stage/stage';
import { MINUTE_MS, SECOND_MS } from '../time';
import type { FetchedRecords, Records } from '../transport/records';
import type { Claim, PartitionLog } from '../transport/transport';
import { Committer } from './committer';
import { catchUpPass, livePass, recallPass } from './passes';
import { Patients } from './patients';
import { findStartingPoint } from './starting-point';

/** Bounds the input that a stage holds in memory, and replays after a crash. Its partitions share it. */
const JOURNAL_BYTES = 128 * 1024 * 1024;

/** While alerts are fresh, snapshots stay small, as no record moves while one is taken. */
const MAX_CHANGED_WHEN_CAUGHT_UP = 500;
/** But the same busy patients are not written over and over. */
const LEAST_SNAPSHOT_INTERVAL_MS = SECOND_MS;

/** Under a steady feed, records gather for this long, as a read and a commit for each would cost more than its work. */
const GATHER_MS = 20;

const EXPIRY_INTERVAL_MS = MINUTE_MS;
const MAX_EXPIRED = 1000;

export interface RunnerOptions {
  /** How many patients' states a stage holds in memory, over all partitions. */
  cachePatients: number;
  /** Seconds between snapshots. */
  snapshotSeconds: number;
  /** Whether this stage sends misplaced input on to its patient's partition. One reader of a topic must. */
  forwards: boolean;
}

/** What a worker shows of itself. */
export interface Progress {
  recovering: boolean;
  /** When it last read the log, by `performance.now()`. */
  movedAt: number;
  /** Offsets between what it has processed and the end of the log. */
  lag: number;
  cached: number;
  processed(batch: Records): void;
  committed(outputs: Records): void;
}

/** Runs one stage on one claimed partition, until the claim is revoked or anything fails. */
export class Worker {
  private readonly patients: Patients;
  private readonly cacheLimit: number;
  private readonly journalLimit: number;
  private readonly failure = new AbortController();
  private committer: Committer | undefined;
  private flags = '';
  private writing: Promise<void> | undefined;
  private snapshotInput = 0;
  private snapshotAt = 0;
  private snapshotDueAt = 0;
  private expiryDueAt = 0;

  constructor(
    private readonly stage: Stage,
    private readonly claim: Claim,
    private readonly context: RunnerContext,
    private readonly options: RunnerOptions,
    private readonly progress: Progress,
    private readonly log: Logger,
  ) {
    const { partitions } = context.transport;
    const { store, partition } = claim;
    this.cacheLimit = Math.ceil(options.cachePatients / partitions);
    this.journalLimit = JOURNAL_BYTES / Math.min(Math.max(partitions, 4), 64);
    this.patients = new Patients({ stage, store, partition, partitions, limit: this.cacheLimit, log });
  }

  async run(): Promise<void> {
    try {
      const committed = await this.recover();
      if (committed !== undefined) await this.process(committed);
      await this.writing;
    } finally {
      // Ends the read that is ahead.
      this.failure.abort();
      await Promise.allSettled([this.committer?.abandon(), this.writing]);
    }
  }

  /** What is committed, once `run` has ended. Rejects when that is not known. */
  async outcome(): Promise<Pick<Claim, 'committed' | 'outputEnd'>> {
    if (!this.committer) return { committed: this.claim.committed, outputEnd: this.claim.outputEnd };
    await this.committer.abandon();
    return { committed: this.committer.position.input, outputEnd: this.committer.position.output };
  }

  /** Brings the states up to the committed offset and returns it, unless the claim is revoked first. */
  private async recover(): Promise<number | undefined> {
    const { stage, claim, context, patients } = this;
    this.progress.recovering = true;
    const start = await findStartingPoint(claim, this.log);
    let { input, output } = start;
    this.flags = JSON.stringify(start.flags);
    this.snapshotInput = claim.store.position?.input ?? 0;
    patients.lostUntil = start.flags.lostUntil;

    const catchUp = catchUpPass(stage, context);
    for await (const batch of this.batches(claim.input, stage.input, input, start.committed)) {
      let { count } = batch;
      while (count > 0 && batch.offsets[count - 1] >= start.committed) count--;
      await patients.apply(batch, catchUp, count);
      input = Math.min(batch.next, start.committed);
      this.report(batch, input);
      if (this.isFull()) await this.snapshot(input, output);
    }

    if (stage.recalls) {
      const recall = recallPass(stage, context);
      for await (const batch of this.batches(claim.output, stage.output, output, claim.outputEnd)) {
        await patients.apply(batch, recall);
        output = batch.next;
        if (this.isFull()) await this.snapshot(input, output);
      }
    }
    if (claim.revoked.aborted) {
      await this.snapshot(input, output);
      return undefined;
    }
    this.progress.recovering = false;
    this.log.debug({ from: start.input, to: start.committed }, 'recovered');
    return start.committed;
  }

  private async process(from: number): Promise<void> {
    const { stage, claim, context, patients, progress, log } = this;
    const committer = new Committer(
      claim,
      { input: from, output: claim.outputEnd },
      { committed: (outputs) => progress.committed(outputs), failed: (error) => this.failure.abort(error) },
    );
    this.committer = committer;
    const live = livePass(stage, context, {
      partition: claim.partition,
      committer,
      forwards: this.options.forwards,
      log,
    });
    const commitAndSnapshot = async (expired: string[] = []): Promise<void> => {
      await committer.flush();
      const { input, output } = committer.position;
      const moved = input !== this.snapshotInput || patients.changedCount > 0;
      if (moved || expired.length > 0) await this.snapshot(input, output, expired);
      else patients.evict(Date.now());
      this.scheduleSnapshot();
    };

    this.scheduleSnapshot();
    for await (const batch of this.batches(claim.input, stage.input, from, Infinity)) {
      committer.beginBatch();
      await patients.apply(batch, live);
      this.report(batch, batch.next);
      progress.processed(batch);
      await committer.endBatch(batch.next);

      const caughtUp = batch.next >= batch.end;
      const isLarge = caughtUp && patients.changedCount >= MAX_CHANGED_WHEN_CAUGHT_UP;
      const due =
        performance.now() >=
        Math.min(this.snapshotDueAt, isLarge ? this.snapshotAt + LEAST_SNAPSHOT_INTERVAL_MS : Infinity);
      if (this.isFull() || (due && !this.writing)) await commitAndSnapshot(caughtUp ? await this.findExpired() : []);
    }
    await commitAndSnapshot();
  }

  /** Reads one batch ahead. */
  private async *batches(log: PartitionLog, topic: Topic, from: number, to: number): AsyncGenerator<FetchedRecords> {
    const { revoked } = this.claim;
    const signal = AbortSignal.any([revoked, this.failure.signal]);
    const read = (offset: number): Promise<FetchedRecords | undefined> | undefined =>
      offset >= to || signal.aborted
        ? undefined
        : log
            .read(offset, signal)
            .then(async (batch) => {
              await this.context.wire[topic].prepare(batch, signal);
              return batch;
            })
            .catch((error: unknown) => {
              if (!signal.aborted) this.failure.abort(error);
              return undefined;
            });

    for (let reading = read(from); reading;) {
      const batch = await reading;
      if (!batch) break;
      this.progress.movedAt = performance.now();
      const { count, next, end } = batch;
      reading = count > 0 && next >= end ? sleep(GATHER_MS).then(() => read(next)) : read(next);
      // Lets that request, the commit in flight and heartbeats use their sockets before the work begins.
      await setImmediate();
      if (signal.aborted) break;
      yield batch;
    }
    this.failure.signal.throwIfAborted();
  }

  private report(batch: FetchedRecords, next: number): void {
    this.progress.lag = Math.max(0, batch.end - next);
    this.progress.cached = this.patients.size;
  }

  private isFull(): boolean {
    return this.patients.journalBytes >= this.journalLimit || this.patients.size > this.cacheLimit;
  }

  /** The jitter keeps partitions from all pausing at once. */
  private scheduleSnapshot(): void {
    this.snapshotAt = performance.now();
    this.snapshotDueAt = this.snapshotAt + this.options.snapshotSeconds * SECOND_MS * (0.75 + Math.random() / 2);
  }

  private async findExpired(): Promise<string[]> {
    if (performance.now() < this.expiryDueAt) return [];
    const expired = await this.claim.store.expired(Date.now(), MAX_EXPIRED);
    if (expired.length < MAX_EXPIRED) {
      this.expiryDueAt = performance.now() + Math.min(EXPIRY_INTERVAL_MS, this.stage.keepMs);
    }
    return expired;
  }

  /** Starts the write and does not wait for it. */
  private async snapshot(input: number, output: number, expired: string[] = []): Promise<void> {
    await this.writing;
    this.snapshotInput = input;
    this.writing = this.patients.snapshot({ input, output, flags: this.flags }, expired).then(() => {
      this.writing = undefined;
    });
    this.writing.catch((error: unknown) => this.failure.abort(error));
  }
}
