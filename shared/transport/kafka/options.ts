import { SECOND_MS } from '../../time';
import type { RedisOptions } from '../redis/connect';

export const COMPRESSIONS = ['none', 'gzip', 'snappy', 'lz4', 'zstd'] as const;
export type Compression = (typeof COMPRESSIONS)[number];

export const SASL_MECHANISMS = ['plain', 'scram-sha-256', 'scram-sha-512'] as const;

export interface KafkaOptions extends Partial<RedisOptions> {
  /** Brokers to start from, each as host:port. */
  kafka: string[];
  /** Goes before the name of every topic, consumer group and transactional id. */
  topicPrefix?: string;
  /** For new topics. Without it, they get the count of those that exist. */
  partitions?: number;
  replicationFactor?: number;
  retentionDays?: number;
  compression?: Compression;
  /** In ms. A worker that is silent for this long loses its partitions. */
  sessionTimeout?: number;
  kafkaTls?: boolean;
  /** PEM files. Each turns TLS on. */
  kafkaCa?: string;
  kafkaCert?: string;
  kafkaKey?: string;
  kafkaSasl?: (typeof SASL_MECHANISMS)[number];
  kafkaUser?: string;
  kafkaPassword?: string;
}

export const KAFKA_DEFAULTS = {
  partitions: 4,
  retentionDays: 90,
  compression: 'none',
  sessionTimeout: 10 * SECOND_MS,
} as const;
