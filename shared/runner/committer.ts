import { SECOND_MS } from '../time';
import { type Records, RecordsBuilder } from '../transport/records';
import type { Claim } from '../transport/transport';

/** Past this, work waits for the commit in flight. */
const MAX_PENDING_BYTES = 1024 * 1024;

/** Most batches of an alerting stage give nothing, and a transaction for each would only burn time. */
const EMPTY_COMMIT_INTERVAL_MS = SECOND_MS;

export interface CommitEvents {
  committed(outputs: Records): void;
  failed(error: unknown): void;
}

/** Keeps one commit in flight while the outputs of later batches gather for the next. */
export class Committer {
  outputs = new RecordsBuilder();

  private spare = new RecordsBuilder();
  private prerequisites: Promise<void>[] = [];
  /** The input offset that `outputs` reach to, or undefined in the middle of a batch. */
  private next: number | undefined;
  private inFlight: Promise<void> | undefined;
  private startedAt = 0;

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
    await this.inFlight;
  }

  private startIfDue(): void {
    if (this.inFlight || this.next === undefined || this.next === this.position.input) return;
    const empty = this.outputs.count === 0 && this.prerequisites.length === 0;
    if (!empty || performance.now() - this.startedAt >= EMPTY_COMMIT_INTERVAL_MS) this.start(this.next);
  }

  private start(next: number): void {
    const { outputs, prerequisites } = this;
    this.outputs = this.spare;
    this.spare = outputs;
    this.prerequisites = [];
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
