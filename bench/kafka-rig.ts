import { randomUUID } from 'node:crypto';
import pino from 'pino';
import type { Servers } from '../infra/servers';
import type { ClinicalMessage } from '../schemas/records';
import { MOVEMENTS } from '../shared/events/event';
import { openHistory } from '../shared/history/open';
import { openKafka } from '../shared/transport/kafka/open';
import type { KafkaOptions } from '../shared/transport/kafka/options';
import type { Transport } from '../shared/transport/transport';
import { openWire } from '../shared/wire/open';

/** As many as the Kafka Streams peer has. */
export const PARTITIONS = 4;

/** Each stay's messages. */
export async function readStays(folder: string): Promise<ClinicalMessage[][]> {
  const stays: ClinicalMessage[][] = [];
  for await (const { messages } of (await openHistory(folder, {})).patients()) stays.push(messages);
  return stays;
}

/** Leaves out the admissions that our reader adds, which are no rows of the data. */
export function eventsIn({ events }: ClinicalMessage): number {
  return events.filter(({ type }) => !MOVEMENTS.has(type)).length;
}

/** Fresh topics on the given servers. */
export interface Rig {
  options: KafkaOptions;
  /** What `serve` needs to work on them. */
  flags: string[];
  transport: Transport;
  publish: (message: ClinicalMessage) => Promise<void>;
}

export async function withRig<Result>(servers: Servers, work: (rig: Rig) => Promise<Result>): Promise<Result> {
  const options = { kafka: servers.kafka.brokers, topicPrefix: `${randomUUID()}.`, partitions: PARTITIONS };
  const flags = ['--kafka', options.kafka.join(), '--redis', servers.redis.url, '--topic-prefix', options.topicPrefix];
  const codec = (await openWire())['clinical-events'];
  const transport = await openKafka(options, pino({ level: 'error' }));
  const publish: Rig['publish'] = (message) =>
    transport.publish('clinical-events', message.patient, codec.encode(message));
  try {
    return await work({ options, flags, transport, publish });
  } finally {
    await transport.close();
    await servers.redis.empty();
  }
}

/** In rounds of about a quarter of a megabyte a partition, which is the peer's batch size. */
export async function publishAll({ publish }: Rig, messages: readonly ClinicalMessage[]): Promise<void> {
  const round = 1250 * PARTITIONS;
  for (let first = 0; first < messages.length; first += round) {
    await Promise.all(messages.slice(first, first + round).map(publish));
  }
}
