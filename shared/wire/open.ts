import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Logger } from 'pino';
import { readSchema } from '../../schemas';
import { TOPIC_SCHEMAS, TOPICS } from '../../schemas/topics';
import { messageOf, UserError } from '../errors';
import { readJsonFile } from '../json-file';
import { type AvroType, avroType } from './avro';
import { AvroCodec } from './avro-codec';
import type { Codec, Wire } from './codec';
import { SchemaRegistry } from './registry';

export interface WireOptions {
  /** With it, values are written in Confluent's framing. */
  schemaRegistry?: string;
  /** A folder of the .avsc files that other writers use with the single-object encoding. */
  writerSchemas?: string;
  topicPrefix?: string;
}

/** With a registry, this waits for it, and registers each topic's schema under the subject `TOPIC-value`. */
export async function openWire(options: WireOptions = {}, logger?: Logger, signal?: AbortSignal): Promise<Wire> {
  const { schemaRegistry, writerSchemas, topicPrefix = '' } = options;
  const writers = writerSchemas === undefined ? [] : readWriters(writerSchemas);
  const registry = schemaRegistry === undefined ? undefined : new SchemaRegistry(schemaRegistry, logger);
  const wire: Record<string, Codec<unknown>> = {};
  for (const topic of TOPICS) {
    const schema = readSchema(TOPIC_SCHEMAS[topic]);
    const registered = registry && {
      registry,
      id: await registry.idOf(`${topicPrefix}${topic}-value`, schema, signal),
    };
    wire[topic] = new AvroCodec(avroType(schema), writers, registered);
  }
  return wire as unknown as Wire;
}

function readWriters(folder: string): AvroType[] {
  const names = readdirSync(folder).filter((name) => /\.avsc$/i.test(name));
  if (names.length === 0) throw new UserError(`--writer-schemas: ${folder} holds no .avsc file`);
  return names.map((name) => {
    const file = join(folder, name);
    const schema = readJsonFile(file, 'schema');
    try {
      return avroType(schema);
    } catch (error) {
      throw new UserError(`${file} is not an Avro schema: ${messageOf(error)}`);
    }
  });
}
