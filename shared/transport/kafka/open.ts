import type { Logger } from 'pino';
import { TOPICS } from '../../../schemas/topics';
import { UserError } from '../../errors';
import { partitionOf } from '../../wire/partition';
import { RedisConnection } from '../redis/connect';
import type { Transport } from '../transport';
import { waitFor } from '../wait';
import { groupIdOf } from './claim';
import { Cluster } from './cluster';
import { GroupMember } from './group';
import { KafkaLog } from './log';
import { KAFKA_DEFAULTS, type KafkaOptions } from './options';
import { Publisher } from './publisher';
import { ensureTopics } from './topics';

/** Waits for Kafka, and for Redis if it is named, and creates or checks the topics. */
export async function openKafka(options: KafkaOptions, logger: Logger, signal?: AbortSignal): Promise<Transport> {
  const { compression = KAFKA_DEFAULTS.compression, sessionTimeout = KAFKA_DEFAULTS.sessionTimeout } = options;
  const cluster = new Cluster(options);
  const redis = options.redis === undefined ? undefined : new RedisConnection({ ...options, redis: options.redis });
  function disconnect(): void {
    cluster.close();
    redis?.close();
  }

  let partitions: number;
  signal?.addEventListener('abort', disconnect);
  try {
    partitions = await waitFor('Kafka', () => ensureTopics(cluster, options, logger), logger, signal);
    if (redis) await waitFor('Redis', () => redis.ping(), logger, signal);
  } catch (error) {
    disconnect();
    throw error;
  } finally {
    signal?.removeEventListener('abort', disconnect);
  }

  const numbers = Array.from({ length: partitions }, (_, partition) => partition);
  const publishers = Object.fromEntries(
    TOPICS.map((topic) => [topic, numbers.map((partition) => new Publisher(cluster, topic, partition, compression))]),
  );

  return {
    partitions,

    publish: (topic, key, value) => publishers[topic][partitionOf(key, partitions)].publish(key, value),

    log: (topic, partition) => new KafkaLog(cluster, topic, partition),

    join(stage, work) {
      if (!redis) throw new UserError(`${stage.name} keeps its state in Redis: add --redis URL`);
      return new GroupMember({ cluster, redis, stage, compression, partitions, sessionTimeout, logger }, work);
    },

    async committed(stage) {
      const groupId = groupIdOf(cluster, stage.name);
      const topics = [{ topic: cluster.prefix + stage.input, partitions: numbers.map((partition) => ({ partition })) }];
      const { responses } = await cluster.callAlone(cluster.coordinator('group', groupId), (broker) =>
        broker.offsetFetch({ groupId, topics }),
      );
      const offsets = new Map(responses[0].partitions.map(({ partition, offset }) => [partition, Number(offset)]));
      return numbers.map((partition) => Math.max(0, offsets.get(partition) ?? 0));
    },

    async isReady() {
      try {
        // The first try may go to a broker that is down in a healthy cluster.
        await Promise.all([cluster.refresh().catch(() => cluster.refresh()), redis?.probe()]);
        return TOPICS.every((topic) => {
          const { leaders } = cluster.topic(topic);
          return leaders.length === partitions && !leaders.includes(-1);
        });
      } catch {
        return false;
      }
    },

    async close() {
      for (const { drained } of Object.values(publishers).flat()) await drained;
      disconnect();
    },
  };
}
