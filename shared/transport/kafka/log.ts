import type Broker from 'kafkajs/src/broker';
import Decoder from 'kafkajs/src/protocol/decoder';
import { createErrorFromCode } from 'kafkajs/src/protocol/error';
import fetchRequest from 'kafkajs/src/protocol/requests/fetch/v11/request';
import type { Topic } from '../../../schemas/topics';
import { SECOND_MS } from '../../time';
import type { FetchedRecords } from '../records';
import { retry } from '../retry';
import { OffsetOutOfRange, type PartitionLog } from '../transport';
import type { Cluster, Route } from './cluster';
import { isTransient, refusalOf } from './errors';
import { type FetchAnswer, readBatches } from './read-batches';

/** Shared among a topic's partitions, which bounds both a reader's memory and its work between two heartbeats. */
const TOPIC_FETCH_BYTES = 8 * 1024 * 1024;
const MAX_FETCH_BYTES = 2 * 1024 * 1024;
const FETCH_WAIT_MS = SECOND_MS;
/** Long enough for a leader to move or a broker to restart. */
export const PATIENCE_MS = 30 * SECOND_MS;

const REQUEST_TIMED_OUT = 7;
const EARLIEST = -2;
const LATEST = -1;
const READ_UNCOMMITTED = 0;
const READ_COMMITTED = 1;

export class KafkaLog implements PartitionLog {
  /** Offsets mean nothing in a topic that was deleted and made again, so a log reads only the one that it began on. */
  readonly topicId: string;
  private readonly name: string;
  private readonly route: Route;
  private end = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly topic: Topic,
    private readonly partition: number,
  ) {
    this.topicId = cluster.topic(topic).id;
    this.name = cluster.prefix + topic;
    this.route = cluster.leader(topic, partition);
  }

  async range(): Promise<{ start: number; end: number }> {
    return { start: await this.offsetAt(EARLIEST, READ_COMMITTED), end: await this.offsetAt(LATEST, READ_COMMITTED) };
  }

  /** Unlike the range's end, it is not held back by another producer's open transaction. */
  highWatermark(): Promise<number> {
    return this.offsetAt(LATEST, READ_UNCOMMITTED);
  }

  async read(offset: number, signal?: AbortSignal): Promise<FetchedRecords> {
    const nothing: FetchAnswer = { batches: Buffer.alloc(0), aborted: [], end: Math.max(offset, this.end) };
    if (signal?.aborted) return readBatches(nothing, offset);
    let onAbort = (): void => undefined;
    try {
      const answer = await new Promise<FetchAnswer>((resolve, reject) => {
        signal?.addEventListener('abort', (onAbort = () => resolve(nothing)));
        this.ask((broker) => this.fetch(broker, offset), signal).then(resolve, reject);
      });
      this.end = answer.end;
      return await readBatches(answer, offset);
    } catch (error) {
      if (refusalOf(error) !== 'OFFSET_OUT_OF_RANGE') throw error;
      throw new OffsetOutOfRange(`partition ${this.partition} of ${this.name} has no offset ${offset}`);
    } finally {
      signal?.removeEventListener('abort', onAbort);
    }
  }

  private async offsetAt(timestamp: number, isolationLevel: number): Promise<number> {
    const topics = [{ topic: this.name, partitions: [{ partition: this.partition, timestamp }] }];
    const { responses } = await this.ask((broker) => broker.listOffsets({ isolationLevel, topics }));
    return Number(responses[0].partitions[0].offset);
  }

  private ask<Result>(request: (broker: Broker) => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    const checked = (broker: Broker): Promise<Result> => {
      if (this.cluster.topic(this.topic).id === this.topicId) return request(broker);
      throw new OffsetOutOfRange(`${this.name} was deleted and made again`);
    };
    return retry(() => this.cluster.callAlone(this.route, checked), { isTransient, limitMs: PATIENCE_MS, signal });
  }

  private fetch(broker: Broker, fetchOffset: number): Promise<FetchAnswer> {
    const partitions = this.cluster.topic(this.topic).leaders.length;
    const maxBytes = Math.min(Math.ceil(TOPIC_FETCH_BYTES / partitions), MAX_FETCH_BYTES);
    const request = fetchRequest({
      replicaId: -1,
      isolationLevel: READ_COMMITTED,
      maxWaitTime: FETCH_WAIT_MS,
      minBytes: 1,
      maxBytes,
      topics: [{ topic: this.name, partitions: [{ partition: this.partition, fetchOffset, maxBytes }] }],
    });
    return broker.connectionPool.send({ request, response: { decode: decodeFetch, parse: (answer) => answer } });
  }
}

/** The answer for one partition, with its batches left as bytes. */
function decodeFetch(bytes: Buffer): FetchAnswer & { clientSideThrottleTime: number } {
  const decoder = new Decoder(bytes);
  const int64 = (): string => decoder.readInt64().toString();
  function checkError(): void {
    const code = decoder.readInt16();
    if (code !== 0) throw createErrorFromCode(code);
  }

  const clientSideThrottleTime = decoder.readInt32();
  checkError();
  decoder.forward(4); // session
  // A broker that throttles us leaves the partition out.
  if (decoder.readInt32() === 0) throw createErrorFromCode(REQUEST_TIMED_OUT);
  decoder.readString(); // topic
  decoder.forward(8); // partition count, partition
  checkError();
  decoder.forward(8); // high watermark
  const end = Number(int64());
  decoder.forward(8); // log start
  const aborted = decoder.readArray(() => ({ producerId: BigInt(int64()), firstOffset: Number(int64()) }));
  decoder.forward(4); // preferred replica
  return { batches: decoder.readBytes() ?? Buffer.alloc(0), aborted, end, clientSideThrottleTime };
}
