import { setTimeout as sleep } from 'node:timers/promises';
import { BroadcastChannel } from 'node:worker_threads';
import type { Database } from 'lmdb';
import type { Logger } from 'pino';
import { type Topic, TOPICS } from '../../../schemas/topics';
import { DAY_MS, MINUTE_MS, SECOND_MS } from '../../time';
import { MAX_VALUE_BYTES, RecordsBuilder } from '../records';
import type { Claim, Membership, StageTopics, Transport } from '../transport';
import { type Folder, type FolderUse, openFolder } from './folder';
import { EmbeddedStateStore, snapshotPositions } from './state-store';
import { TopicLog } from './topic-log';

const RETRY_MS = SECOND_MS;
const MAX_PRUNE_INTERVAL_MS = 10 * MINUTE_MS;

export interface EmbeddedOptions {
  data: string;
  /** How long `serve` keeps a record that every stage is done with. */
  retentionDays: number;
  /** Those stages, on whichever threads they run. An optional one counts once it has run. Without any, nothing is deleted. */
  stages?: readonly (StageTopics & { isOptional?: boolean })[];
}

/** The transport that needs no server: one partition of each topic, and the stages' snapshots, in one LMDB file. */
export async function openEmbedded(options: EmbeddedOptions, use: FolderUse, logger: Logger): Promise<Transport> {
  return new EmbeddedTransport(await openFolder(options.data, use), options, logger);
}

class EmbeddedTransport implements Transport {
  readonly partitions = 1;
  private readonly logs: Record<Topic, TopicLog>;
  private readonly offsets: Database<number, string>;
  /** Tells the other threads of this process which topic has grown. */
  private readonly channel: BroadcastChannel;
  private readonly gathering = new Map<Topic, { records: RecordsBuilder; stored: Promise<void> }>();
  private readonly closing = new AbortController();
  private readonly retention: Promise<void> | undefined;
  private lastWrite: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly folder: Folder,
    { retentionDays, stages }: EmbeddedOptions,
    private readonly logger: Logger,
  ) {
    const logs = TOPICS.map((topic) => [topic, new TopicLog(folder.database, topic)]);
    this.logs = Object.fromEntries(logs) as Record<Topic, TopicLog>;
    this.offsets = folder.database.openDB('offsets', {});
    this.channel = new BroadcastChannel(`vitalgate ${folder.path}`).unref();
    this.channel.onmessage = (message) => {
      folder.database.resetReadTxn();
      this.logs[(message as { data: Topic }).data].wake();
    };
    this.retention = stages && this.retain(stages, retentionDays * DAY_MS);
  }

  publish(topic: Topic, key: string, value: Buffer): Promise<void> {
    if (this.closing.signal.aborted) return Promise.reject(new Error('the log is closed'));
    if (value.length > MAX_VALUE_BYTES) {
      return Promise.reject(new RangeError(`a record may hold ${MAX_VALUE_BYTES} bytes, and this has ${value.length}`));
    }
    let group = this.gathering.get(topic);
    if (!group) {
      // The transaction begins when the one before it is on disk. All that comes until then shares its flush.
      const records = new RecordsBuilder();
      const close = (): void => {
        if (this.gathering.get(topic)?.records === records) this.gathering.delete(topic);
      };
      const append = (): void => {
        close();
        this.logs[topic].append(records);
      };
      const stored = Promise.resolve().then(() => this.write(topic, append));
      this.lastWrite = stored.catch(() => undefined);
      group = { records, stored: stored.finally(close) };
      this.gathering.set(topic, group);
    }
    group.records.addBytes(key, value, Date.now());
    return group.stored;
  }

  log(topic: Topic): TopicLog {
    return this.logs[topic];
  }

  join(stage: StageTopics, work: (claim: Claim) => Promise<void>): Membership {
    const leaving = new AbortController();
    const { signal } = leaving;
    const claimUntilLeaving = async (): Promise<void> => {
      while (!signal.aborted) {
        try {
          await work(await this.claim(stage, signal));
        } catch (error) {
          this.logger.error({ service: stage.name, err: error }, 'a worker failed, and begins again');
        }
        await sleep(RETRY_MS, undefined, { signal }).catch(() => undefined);
      }
    };
    const working = claimUntilLeaving();
    return {
      isJoined: () => !signal.aborted,
      leave: () => {
        leaving.abort();
        return working;
      },
    };
  }

  committed({ name }: Pick<StageTopics, 'name'>): Promise<number[]> {
    return Promise.resolve([this.offsets.get(name) ?? 0]);
  }

  isReady(): Promise<boolean> {
    // LMDB ends the process when it cannot write.
    return Promise.resolve(!this.closing.signal.aborted);
  }

  async close(): Promise<void> {
    this.closing.abort();
    await Promise.allSettled([this.lastWrite, this.retention]);
    await this.lastWrite;
    this.channel.close();
    await this.folder.close();
  }

  private async claim(stage: StageTopics, revoked: AbortSignal): Promise<Claim> {
    const output = this.logs[stage.output];
    const store = new EmbeddedStateStore(this.folder, stage.name);
    return {
      partition: 0,
      revoked,
      outputEnd: (await output.range()).end,
      committed: this.offsets.get(stage.name) ?? null,
      input: this.logs[stage.input],
      output,
      store,
      commit: (outputs, next) =>
        this.write(stage.output, () => {
          this.offsets.putSync(stage.name, next);
          return output.append(outputs);
        }),
    };
  }

  /** Runs `action` in a transaction that may append to `topic`. */
  private write<Result>(topic: Topic, action: () => Result): Promise<Result> {
    const written = this.folder.transact(action);
    const wake = (): void => {
      this.logs[topic].wake();
      this.channel.postMessage(topic);
    };
    this.lastWrite = written.then(wake, wake);
    return written;
  }

  /** Never deletes what a stage would read after a crash, however old it is. */
  private async retain(stages: Required<EmbeddedOptions>['stages'], retentionMs: number): Promise<void> {
    const { signal } = this.closing;
    const interval = Math.min(MAX_PRUNE_INTERVAL_MS, retentionMs);
    const positions = snapshotPositions(this.folder);
    while (await sleep(interval, true, { signal }).catch(() => false)) {
      try {
        // A reader that was killed would otherwise keep freed pages from being used again.
        this.folder.database.readerCheck();
        for (const topic of TOPICS) {
          let needed = Infinity;
          for (const { name, input, output, isOptional } of stages) {
            if (isOptional && !positions.get(name)) continue;
            if (input === topic) needed = Math.min(needed, positions.get(name)?.input ?? 0);
            if (output === topic) needed = Math.min(needed, positions.get(name)?.output ?? 0);
          }
          await this.logs[topic].prune(Date.now() - retentionMs, needed);
        }
      } catch (error) {
        this.logger.error({ err: error }, 'old records could not be deleted');
      }
    }
  }
}
