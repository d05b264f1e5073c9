import type Broker from 'kafkajs/src/broker';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Topic } from '../../../schemas/topics';
import { MAX_VALUE_BYTES, RecordsBuilder } from '../records';
import { retry } from '../retry';
import { Appender } from './appender';
import type { Cluster, Route } from './cluster';
import { isTransient } from './errors';
import { PATIENCE_MS } from './log';
import type { Compression } from './options';

/** What Kafka's default limit of 1 MiB leaves beside the largest value. */
const MAX_KEY_BYTES = 32 * 1024;

/** Records that are written together, and the promise that their callers share. */
class Round {
  readonly records = new RecordsBuilder();
  resolve!: () => void;
  reject!: (error: unknown) => void;
  readonly durable = new Promise<void>((resolve, reject) => Object.assign(this, { resolve, reject }));
}

/** Publishes to one partition outside any transaction. What comes during one write goes out as the next. */
export class Publisher {
  /** Settles when nothing is left to write. */
  drained?: Promise<void>;
  private waiting?: Round;
  private appender?: Appender;
  private readonly route: Route;

  constructor(
    private readonly cluster: Cluster,
    private readonly topic: Topic,
    private readonly partition: number,
    private readonly compression: Compression,
  ) {
    this.route = cluster.leader(topic, partition);
  }

  publish(key: string, value: Buffer): Promise<void> {
    // Refused here, as the broker would refuse everyone else's records with it.
    if (value.length > MAX_VALUE_BYTES || Buffer.byteLength(key) > MAX_KEY_BYTES) {
      return Promise.reject(new RangeError(`a value may hold ${MAX_VALUE_BYTES} bytes, and a key ${MAX_KEY_BYTES}`));
    }
    this.waiting ??= new Round();
    this.waiting.records.addBytes(key, value, Date.now());
    this.drained ??= this.drain();
    return this.waiting.durable;
  }

  private async drain(): Promise<void> {
    await nextTurn();
    for (let round = this.takeRound(); round; round = this.takeRound()) {
      try {
        this.appender ??= await this.startAppender();
        await this.appender.append(round.records);
        round.resolve();
      } catch (error) {
        this.appender = undefined;
        round.reject(error);
        // Those behind it would otherwise overtake a record of the same patient.
        this.takeRound()?.reject(error);
      }
    }
    this.drained = undefined;
  }

  private takeRound(): Round | undefined {
    const round = this.waiting;
    this.waiting = undefined;
    return round;
  }

  private async startAppender(): Promise<Appender> {
    const send = <Result>(request: (broker: Broker) => Promise<Result>): Promise<Result> =>
      retry(() => this.cluster.callAlone(this.route, request), { isTransient, limitMs: PATIENCE_MS });
    const producer = await send((broker) => broker.initProducerId({ transactionTimeout: PATIENCE_MS }));
    const { partition, compression } = this;
    const { prefix, oldestRecordMs: oldestMs } = this.cluster;
    return new Appender(producer, { topic: prefix + this.topic, partition, compression, oldestMs, send });
  }
}
