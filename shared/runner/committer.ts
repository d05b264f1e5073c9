import { SECOND_MS } from '../time';
import { type Records, RecordsBuilder } from '../transport/records';
import type { Claim } from '../transport/transport';

/** Past this, work waits for the commit in flight. */
const MAX_PENDING_BYTES = 1024 * 1024;

/** Most batches of an alerting stage give nothing, and a transaction for each would only burn time. */
const EMPTY_COMMIT_INTERVAL_MS = SECOND_MS;

/** Outputs that change no alert gather for this long, which leaves the broker free for those that do. */
const ROUTINE_COMMIT_INTERVAL_MS = 200;

export interface CommitEvents {
  committed(outputs: Records): void;
  failed(error: unknown): void;
}

/** Keeps one commit in flight while the outputs of later batches gather for the next. */
export class Committer {
  outputs = new RecordsBuilder();
  /** Whether any of `outputs` changes an alert. */
  isUrgent = false;

  private spare = new RecordsBuilder();
  private prerequisites: Promise<void>[] = [];
  /** The input offset that `outputs` reach to, or undefined in the middle of a batch. */
  private next: number | undefined;
  private inFlight: Promise<void> | undefined;
  private startedAt = -Infinity;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly claim: Claim,
    /** The committed offset, and an offset that lies after the outputs up to it. */
    public position: { input: number; output: number },
    private readonly events: CommitEvents,
  ) {
    this.next = position.input;
  }

  beginBatch(): void {
    this.next = undefined;
  }

  /** Holds back the commit of the present batch until `publishing` has succeeded. */
  waitFor(publishing: Promise<void>): void {
    publishing.catch((error: unknown) => this.events.failed(error));
    this.prerequisites.push(publishing);
    this.isUrgent = true;
  }

  async endBatch(next: number): Promise<void> {
    this.next = next;
    this.startIfDue();
    if (this.outputs.size > MAX_PENDING_BYTES || this.prerequisites.length > 0) await this.inFlight;
  }

  /** Commits every batch that has ended. */
  async flush(): Promise<void> {
    while (this.next !== undefined && this.next !== this.position.input) {
      if (!this.inFlight) this.start(this.next);
      await this.inFlight;
    }
  }

  /** Drops what is not yet in flight, and waits for what is. Rejects if any commit has failed. */
  async abandon(): Promise<void> {
    this.next = undefined;
    clearTimeout(this.timer);
    await this.inFlight;
  }

  private startIfDue(): void {
    if (this.inFlight || this.next === undefined || this.next === this.position.input) return;
    const { count, size } = this.outputs;
    const wait =
      this.startedAt + (count > 0 ? ROUTINE_COMMIT_INTERVAL_MS : EMPTY_COMMIT_INTERVAL_MS) - performance.now();
    clearTimeout(this.timer);
    if (this.isUrgent || size > MAX_PENDING_BYTES / 2 || wait <= 0) this.start(this.next);
    else this.timer = setTimeout(() => this.startIfDue(), wait + 1);
  }

  private start(next: number): void {
    const { outputs, prerequisites } = this;
    this.outputs = this.spare;
    this.spare = outputs;
    this.prerequisites = [];
    this.isUrgent = false;
    this.startedAt = performance.now();
    // A failed commit stays in flight, so that none can follow it.
    this.inFlight = this.commit(outputs, prerequisites, next);
    this.inFlight.catch((error: unknown) => this.events.failed(error));
  }

  private async commit(outputs: RecordsBuilder, prerequisites: Promise<void>[], next: number): Promise<void> {
    if (prerequisites.length > 0) await Promise.all(prerequisites);
    this.position = { input: next, output: await this.claim.commit(outputs, next) };
    this.events.committed(outputs);
    outputs.clear();
    this.inFlight = undefined;
    this.startIfDue();
  }
}
