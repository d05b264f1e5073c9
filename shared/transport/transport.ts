import type { Topic } from '../../schemas/topics';
import type { SavedState, StateChange } from '../stage/stage';
import type { FetchedRecords, Records } from './records';

/** A durable, partitioned log with a store for stages' state. Every topic has the same number of partitions. */
export interface Transport {
  readonly partitions: number;

  /**
   * Resolves once the record is durable, in the partition that `partitionOf` gives its key. Concurrent calls are
   * batched, and the records of one key keep the order of the calls. It rejects when the log cannot be reached in time;
   * the record may then have been stored or not. Callers bound how many calls they leave open.
   */
  publish(topic: Topic, key: string, value: Buffer): Promise<void>;

  /** One partition of a topic, for a reader that keeps its own position. */
  log(topic: Topic, partition: number): PartitionLog;

  /**
   * Joins a stage's consumer group, and runs `work` for each partition that the group hands to this process. When
   * `work` fails, the partition is claimed anew after a pause, so `work` need not retry anything.
   */
  join(stage: StageTopics, work: (claim: Claim) => Promise<void>): Membership;

  /** For each partition, the next input offset that a stage's workers, in any process, have committed, or 0. */
  committed(stage: Pick<StageTopics, 'name' | 'input'>): Promise<number[]>;

  /** Whether the servers answer now. It never rejects. */
  isReady(): Promise<boolean>;

  /** Waits for open `publish` calls. Leave every group first. */
  close(): Promise<void>;
}

export interface StageTopics {
  readonly name: string;
  readonly input: Topic;
  readonly output: Topic;
}

export interface Membership {
  /** True while the group counts this process as a member, even one with no partition. */
  isJoined(): boolean;
  /** Revokes each claim, waits for its work to return, and leaves the group. */
  leave(): Promise<void>;
}

/** Committed records only. Offsets rise but have gaps, so "caught up" is `next >= end`, never a record's offset. */
export interface PartitionLog {
  /** `start` is the oldest offset that is still kept, and `end` the offset after all that can be read now. */
  range(): Promise<{ start: number; end: number }>;

  /**
   * Reads a batch of bounded size from `offset` on. Where there is nothing yet it waits a while, and returns as soon
   * as there is or `signal` aborts. A batch may be empty and still move `next`. Throws `OffsetOutOfRange`.
   */
  read(offset: number, signal?: AbortSignal): Promise<FetchedRecords>;
}

/** The exclusive right to one partition of a stage's input. Every earlier owner has been fenced. */
export interface Claim {
  readonly partition: number;

  /** Aborts when the claim is revoked. The work should then finish its commit, write a snapshot and return. */
  readonly revoked: AbortSignal;

  /** The next input offset to process, as last committed before this claim. Null where there was no commit. */
  readonly committed: number | null;

  /** Every output of earlier owners lies before this offset of `output`. */
  readonly outputEnd: number;

  readonly input: PartitionLog;

  /** The same partition of the output topic. */
  readonly output: PartitionLog;

  readonly store: StateStore;

  /**
   * Publishes `outputs` and moves the committed offset to `next`, both or neither. One call at a time, and `outputs`
   * must stay untouched until it settles. Resolves to an offset of `output` that lies after every output so far. After
   * a rejection the outcome is unknown, and the work must end with it.
   */
  commit(outputs: Records, next: number): Promise<number>;
}

/** What a snapshot reflects. */
export interface SnapshotPosition {
  /** The next input offset. */
  input: number;
  /** What `commit` resolved to for that offset. */
  output: number;
  /** The runner's own. */
  flags: string;
}

export interface PatientChange extends StateChange {
  patient: string;
  /** For a settled state, the time from which `expired` lists it, in ms. Null keeps it. */
  expires: number | null;
}

/**
 * The snapshot of one claim. It remembers what it last found or wrote, and each call throws `SnapshotLost` when the
 * store holds anything else: it was emptied, rolled back, or taken by another owner. Calls run in the order made.
 */
export interface StateStore {
  /** Where the stored snapshot stood when the claim began. Null where there was none. */
  readonly position: SnapshotPosition | null;

  /** In the order asked, with undefined for a patient who has no state. */
  load(patients: readonly string[]): Promise<(SavedState | undefined)[]>;

  /**
   * Applies all of it or none: deletions first, then changes in order. The buffers must stay untouched until it
   * settles. After a rejection the outcome is unknown, and the work must end with it.
   */
  write(position: SnapshotPosition, changes: readonly PatientChange[], deletions: readonly string[]): Promise<void>;

  /** Up to `limit` patients whose stored `expires` is at most `now`. */
  expired(now: number, limit: number): Promise<string[]>;

  /** Deletes every state and the position. */
  reset(): Promise<void>;
}

/** The work should end with it: the next claim finds what the store really holds, and replays the log from there. */
export class SnapshotLost extends Error {
  override readonly name = 'SnapshotLost';
}

/** The offset lies before the log's start, or past its end. */
export class OffsetOutOfRange extends Error {
  override readonly name = 'OffsetOutOfRange';
}
