import type { Logger } from 'pino';
import { type Topic, TOPICS } from '../../../schemas/topics';
import { messageOf, UserError } from '../../errors';
import { DAY_MS } from '../../time';
import { retry } from '../retry';
import type { Cluster } from './cluster';
import { isRefusedForNow, isTransient, NoAnswer, refusalOf } from './errors';
import { PATIENCE_MS } from './log';
import { KAFKA_DEFAULTS, type KafkaOptions } from './options';

const UNKNOWN_TOPIC = 3;
const TOPIC_RESOURCE = 2;
const MESSAGE_BYTES = 1024 * 1024;
const LONG_STAY_DAYS = 30;
/** Kafka 3.6 gave the second a new name. */
const AGE_LIMITS = ['message.timestamp.before.max.ms', 'message.timestamp.difference.max.ms'];

/** Creates the topics that are missing, checks all of them, and resolves to their number of partitions. */
export async function ensureTopics(cluster: Cluster, options: KafkaOptions, logger: Logger): Promise<number> {
  const { topics, brokers } = await cluster.refresh();
  const missing = TOPICS.filter((topic) => topics.get(cluster.prefix + topic)?.errorCode === UNKNOWN_TOPIC);
  const existing = TOPICS.filter((topic) => !missing.includes(topic));
  const partitions = partitionCount(cluster, existing, options.partitions) ?? KAFKA_DEFAULTS.partitions;

  // Only the brokers that are up are listed, and a topic keeps its replicas for good.
  const size = Math.max(brokers.size, new Set(options.kafka).size);
  const replicas = options.replicationFactor ?? Math.min(3, size);
  for (const topic of missing) {
    const settings = {
      'cleanup.policy': 'delete',
      'retention.ms': Math.round((options.retentionDays ?? KAFKA_DEFAULTS.retentionDays) * DAY_MS),
      'retention.bytes': -1,
      'min.insync.replicas': replicas < 3 ? 1 : 2,
      'unclean.leader.election.enable': false,
      // With no second copy, only the disk keeps an acknowledged message through a power cut.
      ...(replicas === 1 && topic === 'clinical-events' && { 'flush.messages': 1 }),
    };
    await createTopic(cluster, {
      topic: cluster.prefix + topic,
      numPartitions: partitions,
      replicationFactor: replicas,
      configEntries: Object.entries(settings).map(([name, value]) => ({ name, value: String(value) })),
    });
  }
  if (missing.length > 0)
    logger.info({ topics: missing.map((topic) => cluster.prefix + topic) }, 'created missing topics');

  // A broker learns of a new topic a moment after its creation.
  return retry(
    async () => {
      await cluster.refresh();
      partitionCount(cluster, TOPICS, partitions);
      await checkSettings(cluster, size, logger);
      return partitions;
    },
    { isTransient: isRefusedForNow, limitMs: PATIENCE_MS },
  );
}

function partitionCount(cluster: Cluster, topics: readonly Topic[], wanted?: number): number | undefined {
  let count = wanted;
  for (const topic of topics) {
    const name = cluster.prefix + topic;
    let found: number;
    try {
      found = cluster.topic(topic).leaders.length;
    } catch (error) {
      throw isTransient(error) ? error : new UserError(`cannot use the topic ${name}: ${messageOf(error)}`);
    }
    count ??= found;
    if (found !== count) {
      throw new UserError(
        `the topic ${name} has ${found} partitions, where ${count} are expected. All of Vitalgate's topics need the ` +
          'same number, and it cannot change later: to start anew with another, use a new --topic-prefix.',
      );
    }
  }
  return count;
}

async function createTopic(cluster: Cluster, plan: { topic: string } & Record<string, unknown>): Promise<void> {
  try {
    await cluster.callAlone(cluster.controller, (broker) => broker.createTopics({ topics: [plan] }));
  } catch (error) {
    if (error instanceof NoAnswer || error instanceof UserError) throw error;
    const cause = (error as { errors?: unknown[] }).errors?.[0] ?? error;
    const refusal = refusalOf(cause);
    if (refusal === 'TOPIC_ALREADY_EXISTS') return;
    // Too few brokers for the replicas is how a cluster looks while it starts.
    if (isTransient(cause) || refusal === 'INVALID_REPLICATION_FACTOR') throw cause;
    throw new UserError(
      `cannot create the topic ${plan.topic}: ${messageOf(cause)}. docs/topics.md says how to make it.`,
    );
  }
}

async function checkSettings(cluster: Cluster, brokers: number, logger: Logger): Promise<void> {
  const configNames = [
    'cleanup.policy',
    'max.message.bytes',
    'retention.ms',
    'retention.bytes',
    'min.insync.replicas',
    'unclean.leader.election.enable',
    ...AGE_LIMITS,
  ];
  const resources = TOPICS.map((topic) => ({ type: TOPIC_RESOURCE, name: cluster.prefix + topic, configNames }));
  const answer = await cluster
    .callAlone(cluster.anyBroker, (broker) => broker.describeConfigs({ resources }))
    .catch((error: unknown) => {
      if (refusalOf(error) !== 'TOPIC_AUTHORIZATION_FAILED') throw error;
      throw new UserError("cannot check the topics' settings: grant this user DescribeConfigs on them");
    });

  for (const { resourceName: topic, configEntries } of answer.resources) {
    const setting = (name: string): string =>
      configEntries.find((entry) => entry.configName === name)?.configValue ?? '';
    if (setting('cleanup.policy').includes('compact')) {
      throw new UserError(
        `the topic ${topic} is compacted, which keeps one record a patient. Set cleanup.policy=delete.`,
      );
    }
    if (Number(setting('max.message.bytes')) < MESSAGE_BYTES) {
      throw new UserError(
        `the topic ${topic} refuses large batches. Set max.message.bytes to ${MESSAGE_BYTES} or more.`,
      );
    }
    const days = Number(setting('retention.ms')) / DAY_MS;
    if ((days >= 0 && days < LONG_STAY_DAYS) || Number(setting('retention.bytes')) >= 0) {
      logger.warn({ topic }, `the topic may keep less than ${LONG_STAY_DAYS} days, too little to rebuild a long stay`);
    }
    if (
      (brokers >= 3 && setting('min.insync.replicas') === '1') ||
      setting('unclean.leader.election.enable') === 'true'
    ) {
      logger.warn(
        { topic },
        'the topic can lose acknowledged records: it needs min.insync.replicas=2 and clean elections',
      );
    }
    // Half of the limit is left for retries and for the broker's clock.
    const limits = AGE_LIMITS.map((name) => Math.floor(Number(setting(name) || Infinity) / 2));
    cluster.oldestRecordMs = Math.min(cluster.oldestRecordMs, ...limits);
  }
}
