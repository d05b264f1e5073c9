import type Broker from 'kafkajs/src/broker';
import Encoder from 'kafkajs/src/protocol/encoder';
import response from 'kafkajs/src/protocol/requests/produce/v7/response';
import type { Records } from '../records';
import { REQUEST_LIMIT_MS } from './cluster';
import type { Compression } from './options';
import { writeBatch } from './write-batch';

const PRODUCE = { apiName: 'Produce', apiKey: 0, apiVersion: 7 };
const ALL_REPLICAS = -1;
/** Room for the names and numbers before the batch. */
const HEADER_BYTES = 1024;

export interface Producer {
  producerId: string;
  producerEpoch: number;
  transactionalId?: string;
}

export interface Destination {
  topic: string;
  partition: number;
  compression: Compression;
  oldestMs: number;
  /** Takes a request to the partition's leader, as often as the caller sees fit. */
  send<Result>(request: (broker: Broker) => Promise<Result>): Promise<Result>;
}

/**
 * One producer's writes to one partition. Each batch is numbered and the next waits for its answer, so the broker can
 * tell a retry from a new batch. After a rejection the numbers are unknown, and it must not be used again.
 */
export class Appender {
  private sequence = 0;

  constructor(
    private readonly producer: Producer,
    private readonly destination: Destination,
  ) {}

  /** Resolves to the offset after the last record. */
  async append(records: Records): Promise<number> {
    const { transactionalId = null, ...producer } = this.producer;
    const { topic, partition, compression, oldestMs } = this.destination;
    let end = 0;
    for (let first = 0; first < records.count;) {
      const stamp = {
        ...producer,
        sequence: this.sequence,
        isTransactional: transactionalId !== null,
        compression,
        oldestMs,
      };
      const { batch, count } = await writeBatch(records, first, stamp);
      const body = new Encoder(batch.length + HEADER_BYTES)
        .writeString(transactionalId)
        .writeInt16(ALL_REPLICAS)
        .writeInt32(REQUEST_LIMIT_MS / 2)
        .writeInt32(1)
        .writeString(topic)
        .writeInt32(1)
        .writeInt32(partition)
        .writeBytes(batch);
      const request = { ...PRODUCE, encode: () => body };
      const { topics } = await this.destination.send((broker) => broker.connectionPool.send({ request, response }));
      end = Number(topics[0].partitions[0].baseOffset) + count;
      this.sequence = (this.sequence + count) % 2 ** 31;
      first += count;
    }
    return end;
  }
}
