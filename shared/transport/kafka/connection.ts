import Broker from 'kafkajs/src/broker';
import ConnectionPool from 'kafkajs/src/network/connectionPool';
import { connect, isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { messageOf, UserError } from '../../errors';
import { SECOND_MS } from '../../time';
import { isTlsRefusal } from '../tls';
import { NoAnswer } from './errors';
import type { Security } from './security';

const CONNECT_LIMIT_MS = 10 * SECOND_MS;
const KEEP_ALIVE_MS = 60 * SECOND_MS;
const BROKEN = /^KafkaJS(Connection|ConnectionClosed)Error$/;

export interface Address {
  host: string;
  port: number;
}

/** kafkajs would log each refusal, even those that are part of every transaction. Callers log what matters. */
const ignore = (): void => undefined;
const SILENCE = { debug: ignore, info: ignore, warn: ignore, error: ignore, namespace: (): object => SILENCE };

/**
 * One socket to one broker. It is never reopened: at the first fault or missed time limit it is destroyed, so that no
 * request of its own can follow a retry on the next one.
 */
export class Connection {
  private fault?: Error;
  private socket?: Socket;
  private readonly calls = new Set<(fault: Error) => void>();
  private readonly broker: Broker;
  private connected?: Promise<void>;

  constructor(
    private readonly address: Address,
    private readonly security: Security,
  ) {
    const connectionPool = new ConnectionPool({
      ...address,
      // kafkajs would store an authenticator in it.
      sasl: security.sasl && { ...security.sasl },
      clientId: 'vitalgate',
      logger: SILENCE,
      connectionTimeout: CONNECT_LIMIT_MS,
      enforceRequestTimeout: false,
      socketFactory: ({ onConnect }: { onConnect: () => void }) => this.openSocket(onConnect),
    });
    // kafkajs would open a second socket for fetches, and keep a 1 ms timer running on each idle one.
    const [only] = connectionPool.pool;
    connectionPool.pool.fill(only);
    const queue = only.requestQueue;
    const schedule = queue.scheduleCheckPendingRequests.bind(queue);
    queue.scheduleCheckPendingRequests = () => {
      if (queue.pending.length > 0) schedule();
    };
    this.broker = new Broker({ connectionPool, logger: SILENCE });
  }

  get isOpen(): boolean {
    return this.fault === undefined;
  }

  async call<Result>(request: (broker: Broker) => Promise<Result>, limitMs: number): Promise<Result> {
    if (this.fault) throw this.fault;
    let fail: (fault: Error) => void = ignore;
    const timer = setTimeout(() => this.close(new Error(`no answer within ${limitMs} ms`)), limitMs);
    try {
      return await new Promise<Result>((resolve, reject) => {
        this.calls.add((fail = reject));
        this.connected ??= this.broker.connect().catch((error: unknown) => {
          this.close(error);
          throw error;
        });
        this.connected
          .then(() => request(this.broker))
          .then(resolve, (error: unknown) => {
            if (error instanceof Error && !BROKEN.test(error.name)) reject(error);
            else this.close(error);
          });
      });
    } finally {
      clearTimeout(timer);
      this.calls.delete(fail);
    }
  }

  close(cause: unknown = new Error('the connection was closed')): void {
    this.fault ??= this.explain(cause);
    // The error makes kafkajs drop its own timers and queues.
    this.socket?.destroy(this.fault);
    for (const fail of this.calls) fail(this.fault);
  }

  private openSocket(onConnect: () => void): Socket {
    if (this.socket) this.close();
    if (this.fault) throw this.fault;
    const { host, port } = this.address;
    const { tls } = this.security;
    this.socket = tls
      ? connectTls({ host, port, servername: isIP(host) ? undefined : host, ...tls }, onConnect)
      : connect({ host, port }, onConnect);
    const hint = 'it closed the connection, as a broker also does when it expects other TLS or SASL settings';
    return this.socket
      .setNoDelay()
      .setKeepAlive(true, KEEP_ALIVE_MS)
      .on('error', (error) => this.close(error))
      .on('end', () => this.close(new Error(hint)));
  }

  private explain(cause: unknown): Error {
    const { name, type, code } = Object(cause) as Partial<Record<string, string>>;
    const text = `Kafka at ${this.address.host}:${this.address.port}: ${messageOf(cause) || (code ?? '')}`;
    if (isTlsRefusal(cause)) return new UserError(`${text}. Check --kafka-ca, --kafka-cert and --kafka-key.`);
    if (`${name ?? ''}${type ?? ''}`.includes('SASL')) {
      return new UserError(`${text}. Check --kafka-sasl, --kafka-user and --kafka-password.`);
    }
    return new NoAnswer(text);
  }
}
