import type { FastifyInstance } from 'fastify';
import type { Logger } from 'pino';
import type { Registry } from 'prom-client';
import type { SendDeadLetter } from './runner/dead-letters';
import type { Transport } from './transport/transport';
import type { Wire } from './wire/codec';

/** What a stage's runner stands on. */
export interface RunnerContext {
  /** Connected, with its topics in place. */
  transport: Transport;
  wire: Wire;
  sendDeadLetter: SendDeadLetter;
  /** Neither metrics nor the log may hold patient data. */
  metrics: Registry;
  log: Logger;
}

/** What `serve` gives each service of the main thread as it starts. */
export interface ServiceContext extends RunnerContext {
  /** It listens once every service has started. Each route declares `config.right`, and gets `request.principal`. */
  http: FastifyInstance;
  /** Which services of this process have failed to start, and why, without making it not ready. */
  notices: () => string[];
}

/** A running box of the diagram. */
export interface Service {
  /** Why it is not doing its job now, for /readyz. Empty when it is. */
  problems(): string[];
  /** Takes no more work and finishes what it has. Open HTTP requests finish after it, and the transport closes last. */
  stop(): Promise<void>;
}
