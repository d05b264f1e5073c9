import { destination, type Logger, pino, stdTimeFunctions } from 'pino';
import { UserError } from '../../shared/errors';
import type { ServiceContext } from '../../shared/service';
import { MINUTE_MS } from '../../shared/time';
import type { FolderUse } from '../../shared/transport/embedded/folder';
import type { EmbeddedOptions } from '../../shared/transport/embedded/open';
import { KAFKA_DEFAULTS } from '../../shared/transport/kafka/options';
import type { Transport } from '../../shared/transport/transport';
import { openWire } from '../../shared/wire/open';
import { DEFAULT_DATA, type LogOptions } from './log-options';

export type Log = Pick<ServiceContext, 'transport' | 'wire'>;

/** JSON lines on standard error, written at once so that a crash loses none. */
export function createLogger(level: string): Logger {
  return pino(
    { level, timestamp: stdTimeFunctions.isoTime, formatters: { level: (label) => ({ level: label }) } },
    destination({ dest: 2, sync: true }),
  );
}

/** Waits for Kafka, Redis and the schema registry until `signal` aborts. */
export async function openLog(
  options: LogOptions & Pick<EmbeddedOptions, 'stages'>,
  use: FolderUse,
  logger: Logger,
  signal?: AbortSignal,
): Promise<Log> {
  if (options.kafka && options.data !== undefined) throw new UserError('give either --data or --kafka, not both');
  const wire = await openWire(options, logger, signal);
  return { wire, transport: await openTransport(options, use, logger, signal) };
}

/** For a command that reads or writes the topics beside `serve`. */
export async function withLog<Result>(
  options: LogOptions,
  use: 'read' | 'write',
  work: (log: Log) => Promise<Result>,
): Promise<Result> {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), MINUTE_MS);
  const log = await openLog(options, use, createLogger('info'), patience.signal)
    .catch((error: unknown) => {
      throw patience.signal.aborted ? new UserError('gave up waiting after a minute') : error;
    })
    .finally(() => clearTimeout(timer));
  try {
    return await work(log);
  } finally {
    await log.transport.close();
  }
}

async function openTransport(
  options: LogOptions & Pick<EmbeddedOptions, 'stages'>,
  use: FolderUse,
  logger: Logger,
  signal?: AbortSignal,
): Promise<Transport> {
  const { kafka, data = DEFAULT_DATA, retentionDays = KAFKA_DEFAULTS.retentionDays } = options;
  if (kafka) {
    const { openKafka } = await import('../../shared/transport/kafka/open');
    return openKafka({ ...options, kafka }, logger, signal);
  }
  const { openEmbedded } = await import('../../shared/transport/embedded/open');
  return openEmbedded({ data, retentionDays, stages: options.stages }, use, logger);
}
