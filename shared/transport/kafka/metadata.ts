import type Broker from 'kafkajs/src/broker';
import Decoder from 'kafkajs/src/protocol/decoder';
import Encoder from 'kafkajs/src/protocol/encoder';
import { UserError } from '../../errors';
import type { Address } from './connection';

const METADATA = { apiName: 'Metadata', apiKey: 3, apiVersion: 10 };
const TOPIC_ID_BYTES = 16;

export interface Metadata {
  clusterId: string;
  brokers: Map<number, Address>;
  controller: number;
  topics: Map<string, TopicMetadata>;
}

export interface TopicMetadata {
  errorCode: number;
  /** A topic that is deleted and made again under the same name has another. */
  id: string;
  /** Each partition's broker, or -1. */
  leaders: number[];
  /** Each rises when its partition gets another leader. */
  epochs: number[];
}

/** A broker that is cut off from its cluster goes on telling of old leaders, so the newer of each stands. */
export function keepNewerLeaders(answer: Metadata, known?: Metadata): Metadata {
  for (const [name, { id, leaders, epochs }] of answer.topics) {
    const old = known?.topics.get(name);
    if (old?.id !== id) continue;
    old.epochs.forEach((epoch, partition) => {
      if (epoch > epochs[partition]) [leaders[partition], epochs[partition]] = [old.leaders[partition], epoch];
    });
  }
  return answer;
}

/** kafkajs stops at a version without topic ids, and refuses the whole answer when one partition has no leader. */
export function requestMetadata(broker: Broker, topics: readonly string[]): Promise<Metadata> {
  if ((broker.versions[METADATA.apiKey]?.maxVersion ?? 0) < METADATA.apiVersion) {
    throw new UserError('Vitalgate needs Kafka 2.8 or later');
  }
  // The first byte ends the header, with no tagged fields.
  const body = new Encoder().writeInt8(0).writeUVarInt(topics.length + 1);
  for (const topic of topics) body.writeBuffer(Buffer.alloc(TOPIC_ID_BYTES)).writeUVarIntString(topic).writeInt8(0);
  // Create no topic, list the rights on neither cluster nor topics, and no tagged fields.
  body.writeInt32(0);
  return broker.connectionPool.send({
    request: { ...METADATA, encode: () => body },
    response: { decode, parse: (metadata) => metadata },
  });
}

function decode(bytes: Buffer): Metadata {
  const decoder = new Decoder(bytes);
  const text = (): string => decoder.readUVarIntString() ?? '';
  const skipInt32s = (): void => decoder.forward(4 * Math.max(0, decoder.readUVarInt() - 1));
  function skipTags(): void {
    for (let count = decoder.readUVarInt(); count > 0; count--) {
      decoder.readUVarInt();
      decoder.forward(decoder.readUVarInt());
    }
  }
  function each(read: () => void): void {
    for (let count = decoder.readUVarInt() - 1; count > 0; count--) {
      read();
      skipTags();
    }
  }

  skipTags();
  decoder.forward(4); // throttle time
  const brokers = new Map<number, Address>();
  each(() => {
    brokers.set(decoder.readInt32(), { host: text(), port: decoder.readInt32() });
    text(); // rack
  });
  const metadata: Metadata = { brokers, clusterId: text(), controller: decoder.readInt32(), topics: new Map() };
  each(() => {
    const errorCode = decoder.readInt16();
    const name = text();
    const id = decoder.readBytes(TOPIC_ID_BYTES)?.toString('base64url') ?? '';
    decoder.forward(1); // is internal
    const [leaders, epochs]: number[][] = [[], []];
    each(() => {
      decoder.forward(2); // error code
      const partition = decoder.readInt32();
      leaders[partition] = decoder.readInt32();
      epochs[partition] = decoder.readInt32();
      skipInt32s(); // replicas
      skipInt32s(); // those in sync
      skipInt32s(); // those offline
    });
    decoder.forward(4); // rights
    metadata.topics.set(name, { errorCode, id, leaders, epochs });
  });
  return metadata;
}
