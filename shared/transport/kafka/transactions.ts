import type Broker from 'kafkajs/src/broker';
import { SECOND_MS } from '../../time';
import type { Records } from '../records';
import { retry } from '../retry';
import { Appender, type Producer } from './appender';
import type { Cluster, Lane, Route } from './cluster';
import { isRefusedForNow } from './errors';
import type { Compression } from './options';
import type { StageTopics } from '../transport';

/** A dead worker's open transaction holds back its output partition's readers until a takeover, or for this long. */
const TRANSACTION_LIMIT_MS = 10 * SECOND_MS;

const SEAL_AFTER_MS = 2 * SECOND_MS;

export type Send = <Result>(route: Route, request: (broker: Broker) => Promise<Result>) => Promise<Result>;

export interface TransactionSetting {
  cluster: Cluster;
  lane: Lane;
  stage: StageTopics;
  partition: number;
  groupId: string;
  compression: Compression;
}

export const transactionalIdOf = ({ groupId, partition }: TransactionSetting): string => `${groupId}-${partition}`;

/**
 * A request that got no answer is never repeated within a transaction: the first copy could still arrive, and act on
 * the next one. The claim ends instead, and the next claim's epoch shuts that copy out.
 */
function sendingOnce(lane: Lane): Send {
  return (route, request) =>
    retry(() => lane.call(route, request), { isTransient: isRefusedForNow, limitMs: TRANSACTION_LIMIT_MS });
}

/** The transactions of one epoch of a partition's producer. */
export class Transactions {
  /** Aborts when a seal fails between two commits. */
  readonly failed = new AbortController();
  private readonly send: Send;
  private readonly coordinator: Route;
  private readonly appender: Appender;
  private isSealed = true;
  private sealed = Promise.resolve();
  private sealing: NodeJS.Timeout | undefined;

  private constructor(
    private readonly setting: TransactionSetting,
    private readonly producer: Required<Producer>,
  ) {
    const { cluster, lane, stage, partition, compression } = setting;
    const leader = cluster.leader(stage.output, partition);
    this.send = sendingOnce(lane);
    this.coordinator = cluster.coordinator('transaction', producer.transactionalId);
    const topic = cluster.prefix + stage.output;
    this.appender = new Appender(producer, {
      topic,
      partition,
      compression,
      oldestMs: cluster.oldestRecordMs,
      send: (request) => this.send(leader, request),
    });
  }

  /** Fences every earlier epoch, and waits out its last transaction. */
  static async begin(setting: TransactionSetting, send = sendingOnce(setting.lane)): Promise<Transactions> {
    const transactionalId = transactionalIdOf(setting);
    const { producerId, producerEpoch } = await send(
      setting.cluster.coordinator('transaction', transactionalId),
      (broker) => broker.initProducerId({ transactionalId, transactionTimeout: TRANSACTION_LIMIT_MS }),
    );
    return new Transactions(setting, { transactionalId, producerId, producerEpoch });
  }

  /** Resolves to the offset after the outputs. They are sealed by the next commit, or else after a pause. */
  async commit(outputs: Records, offset: number): Promise<number> {
    const { cluster, stage, partition, groupId } = this.setting;
    await this.settle();
    if (outputs.count > 0 || !this.isSealed) await this.addOutput();
    const topics = [{ topic: cluster.prefix + stage.input, partitions: [{ partition, offset, metadata: null }] }];
    const [appended] = await Promise.all([
      this.appender.append(outputs),
      this.addOffsets().then(() =>
        this.send(cluster.coordinator('group', groupId), (broker) =>
          broker.txnOffsetCommit({ ...this.producer, groupId, topics }),
        ),
      ),
    ]);
    await this.end();
    this.isSealed = outputs.count === 0;
    if (!this.isSealed) this.sealing = setTimeout(() => this.sealNow(), SEAL_AFTER_MS);
    return appended;
  }

  /**
   * A broker that is killed while it commits can come back and call the transaction complete without writing its
   * markers (seen on Kafka 4.4). Its outputs then stay hidden, or its offset unmoved so that they would be sent twice.
   * The producer's next markers complete both, so this writes some with an empty transaction.
   */
  async seal(): Promise<void> {
    await this.addOutput();
    await this.addOffsets();
    await this.end();
  }

  /** Waits for a seal that has begun, and begins no other. */
  settle(): Promise<void> {
    clearTimeout(this.sealing);
    return this.sealed;
  }

  private sealNow(): void {
    this.isSealed = true;
    this.sealed = this.seal();
    this.sealed.catch((error: unknown) => this.failed.abort(error));
  }

  private addOutput(): Promise<unknown> {
    const { cluster, stage, partition } = this.setting;
    const topics = [{ topic: cluster.prefix + stage.output, partitions: [partition] }];
    return this.send(this.coordinator, (broker) => broker.addPartitionsToTxn({ ...this.producer, topics }));
  }

  private addOffsets(): Promise<unknown> {
    return this.send(this.coordinator, (broker) =>
      broker.addOffsetsToTxn({ ...this.producer, groupId: this.setting.groupId }),
    );
  }

  private end(): Promise<unknown> {
    return this.send(this.coordinator, (broker) => broker.endTxn({ ...this.producer, transactionResult: true }));
  }
}
