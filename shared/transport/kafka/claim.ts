import type { RedisConnection } from '../redis/connect';
import { RedisStore } from '../redis/store';
import { retry } from '../retry';
import type { Claim, StageTopics } from '../transport';
import { type Cluster, Lane } from './cluster';
import { isTransient } from './errors';
import { KafkaLog, PATIENCE_MS } from './log';
import type { Compression } from './options';
import { type Send, transactionalIdOf, Transactions } from './transactions';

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
  const setting = { cluster, lane, stage, partition, groupId, compression };
  const ask: Send = (route, request) =>
    retry(() => lane.call(route, request), { isTransient, limitMs: PATIENCE_MS, signal: revoked });

  try {
    // Each beginning waits out the transaction before it, so the offsets that are read after the second are final.
    await (await Transactions.begin(setting, ask)).seal();
    const transactions = await Transactions.begin(setting);
    const { responses } = await ask(cluster.coordinator('group', groupId), (broker) =>
      broker.offsetFetch({ groupId, topics: [{ topic: cluster.prefix + stage.input, partitions: [{ partition }] }] }),
    );
    const committed = Number(responses[0].partitions[0].offset);
    const outputEnd = await output.highWatermark();
    const store = await RedisStore.claim(redis, {
      name: `${encodeURIComponent(clusterId)}:${transactionalIdOf(setting)}`,
      inputId: input.topicId,
      outputId: output.topicId,
    });

    let reached = outputEnd;
    await work({
      partition,
      revoked: AbortSignal.any([revoked, transactions.failed.signal]),
      committed: committed < 0 ? null : committed,
      outputEnd,
      input,
      output,
      store,
      commit: async (outputs, offset) => (reached = Math.max(await transactions.commit(outputs, offset), reached)),
    }).finally(() => transactions.settle());
  } finally {
    lane.close();
  }
}

export function groupIdOf(cluster: Cluster, stage: string): string {
  return `${cluster.prefix}vitalgate-${stage}`;
}
