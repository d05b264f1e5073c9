import type Broker from 'kafkajs/src/broker';
import { SECOND_MS } from '../../time';
import type { RedisConnection } from '../redis/connect';
import { RedisStore } from '../redis/store';
import { retry } from '../retry';
import type { Claim, StageTopics } from '../transport';
import { Appender, type Producer } from './appender';
import { type Cluster, Lane, type Route } from './cluster';
import { isRefusedForNow, isTransient } from './errors';
import { KafkaLog, PATIENCE_MS } from './log';
import type { Compression } from './options';

/** A dead worker's open transaction holds back its output partition's readers until a takeover, or for this long. */
const TRANSACTION_LIMIT_MS = 10 * SECOND_MS;

const SEAL_AFTER_MS = 2 * SECOND_MS;

export interface ClaimSetting {
  cluster: Cluster;
  redis: RedisConnection;
  stage: StageTopics;
  compression: Compression;
}

/** Fences the partition's earlier owners, and runs `work` as its only one. */
export async function withClaim(
  { cluster, redis, stage, compression }: ClaimSetting,
  partition: number,
  revoked: AbortSignal,
  work: (claim: Claim) => Promise<void>,
): Promise<void> {
  const { clusterId } = await retry(() => cluster.refresh(), { isTransient, limitMs: PATIENCE_MS, signal: revoked });
  const lane = new Lane(cluster);
  const input = new KafkaLog(cluster, stage.input, partition);
  const output = new KafkaLog(cluster, stage.output, partition);
  const groupId = groupIdOf(cluster, stage.name);
  const transactionalId = `${groupId}-${partition}`;
  const group = cluster.coordinator('group', groupId);
  const transactions = cluster.coordinator('transaction', transactionalId);
  const leader = cluster.leader(stage.output, partition);
  const inputName = cluster.prefix + stage.input;
  const outputName = cluster.prefix + stage.output;

  const ask = <Result>(route: Route, request: (broker: Broker) => Promise<Result>): Promise<Result> =>
    retry(() => lane.call(route, request), { isTransient, limitMs: PATIENCE_MS, signal: revoked });

  // A request that got no answer is never repeated within a transaction: the first copy could still arrive, and act on
  // the next one. The claim ends instead, and the next claim's epoch shuts that copy out.
  const act = <Result>(route: Route, request: (broker: Broker) => Promise<Result>): Promise<Result> =>
    retry(() => lane.call(route, request), { isTransient: isRefusedForNow, limitMs: TRANSACTION_LIMIT_MS });

  const begin = async (send: typeof ask): Promise<Producer & { transactionalId: string }> => {
    const { producerId, producerEpoch } = await send(transactions, (broker) =>
      broker.initProducerId({ transactionalId, transactionTimeout: TRANSACTION_LIMIT_MS }),
    );
    return { transactionalId, producerId, producerEpoch };
  };
  type Transactional = Awaited<ReturnType<typeof begin>>;
  const addOutput = (producer: Transactional): Promise<unknown> => {
    const topics = [{ topic: outputName, partitions: [partition] }];
    return act(transactions, (broker) => broker.addPartitionsToTxn({ ...producer, topics }));
  };
  const addOffsets = (producer: Transactional): Promise<unknown> =>
    act(transactions, (broker) => broker.addOffsetsToTxn({ ...producer, groupId }));
  const end = (producer: Transactional): Promise<unknown> =>
    act(transactions, (broker) => broker.endTxn({ ...producer, transactionResult: true }));

  /**
   * A broker that is killed while it commits can come back and call the transaction complete without writing its
   * markers (seen on Kafka 4.4). Its outputs then stay hidden, or its offset unmoved so that they would be sent twice.
   * The producer's next markers complete both, so this writes some with an empty transaction.
   */
  async function seal(producer: Transactional): Promise<void> {
    await addOutput(producer);
    await addOffsets(producer);
    await end(producer);
  }

  const failed = new AbortController();
  let sealing: NodeJS.Timeout | undefined;
  try {
    // Each beginning waits out the transaction before it, so the offsets that are read after the second are final.
    await seal(await begin(ask));
    const producer = await begin(act);
    const { responses } = await ask(group, (broker) =>
      broker.offsetFetch({ groupId, topics: [{ topic: inputName, partitions: [{ partition }] }] }),
    );
    const committed = Number(responses[0].partitions[0].offset);
    const outputEnd = await output.highWatermark();
    const store = await RedisStore.claim(redis, {
      name: `${encodeURIComponent(clusterId)}:${transactionalId}`,
      inputId: input.topicId,
      outputId: output.topicId,
    });
    const appender = new Appender(producer, {
      topic: outputName,
      partition,
      compression,
      send: (request) => act(leader, request),
    });

    let reached = outputEnd;
    // Outputs are sealed by the next transaction, or after a pause by one for the purpose.
    let isSealed = true;
    let sealed = Promise.resolve();
    function sealNow(): void {
      isSealed = true;
      sealed = seal(producer);
      sealed.catch((error: unknown) => failed.abort(error));
    }

    const commit: Claim['commit'] = async (outputs, offset) => {
      clearTimeout(sealing);
      await sealed;
      if (outputs.count > 0 || !isSealed) await addOutput(producer);
      const topics = [{ topic: inputName, partitions: [{ partition, offset, metadata: null }] }];
      const [appended] = await Promise.all([
        appender.append(outputs),
        addOffsets(producer).then(() =>
          act(group, (broker) => broker.txnOffsetCommit({ ...producer, groupId, topics })),
        ),
      ]);
      await end(producer);
      isSealed = outputs.count === 0;
      if (!isSealed) sealing = setTimeout(sealNow, SEAL_AFTER_MS);
      return (reached = Math.max(reached, appended));
    };

    await work({
      partition,
      revoked: AbortSignal.any([revoked, failed.signal]),
      committed: committed < 0 ? null : committed,
      outputEnd,
      input,
      output,
      store,
      commit,
    });
    await sealed;
  } finally {
    clearTimeout(sealing);
    lane.close();
  }
}

export function groupIdOf(cluster: Cluster, stage: string): string {
  return `${cluster.prefix}vitalgate-${stage}`;
}
