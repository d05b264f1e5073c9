import { Command } from 'commander';
import { setFlagsFromString } from 'node:v8';
import type { Logger } from 'pino';
import { AggregatorRegistry, collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import { UserError } from '../../shared/errors';
import { createHttpServer, listen } from '../../shared/http/server';
import { deadLetterSender } from '../../shared/runner/dead-letters';
import type { Service } from '../../shared/service';
import { ICU_STAGES } from '../../shared/stage/flow';
import { SECOND_MS } from '../../shared/time';
import { createLogger, type Log, openLog } from './open-log';
import { addServeOptions, type ServeOptions } from './serve-options';
import { PORT_SERVICES, SERVICE_NAMES, threadsFor } from './services';
import { StageThread } from './stage-threads';

/** Probes read the last answer, so a server that hangs cannot make them hang. */
const READY_CHECK_MS = SECOND_MS;

export interface Server extends Log {
  /** The address of the HTTP port. */
  url: string;
  /** Drains every service, and closes the ports and the transport. */
  stop(): Promise<void>;
}

/** Starts the named services, or all. Absent settings have their defaults. `signal` gives up waiting for servers. */
export async function serve(given: Partial<ServeOptions>, names: string[] = [], signal?: AbortSignal): Promise<Server> {
  const options = { ...addServeOptions(new Command()).opts<ServeOptions>(), ...given };
  const chosen = chooseServices(options, names);
  const stages = ICU_STAGES.filter(({ name }) => chosen.includes(name));
  // After one burst of long-lived records, V8 would put every later event straight into its old generation.
  setFlagsFromString('--no-allocation-site-pretenuring');
  const log = createLogger(options.logLevel);
  const metrics = new Registry();
  const services: Service[] = [];
  const threads: StageThread[] = [];
  let reachable = true;
  let stopping: Promise<void> | undefined;

  const problems = (): string[] => [
    ...(stopping ? ['stopping'] : []),
    ...(reachable ? [] : ['Kafka or Redis does not answer']),
    ...new Set([...services, ...threads].flatMap((service) => service.problems())),
  ];
  async function allMetrics(): Promise<string> {
    const parts = await Promise.all([metrics.getMetricsAsJSON(), ...threads.map((thread) => thread.metrics())]);
    return AggregatorRegistry.aggregate(parts).metrics();
  }
  const probes = { metrics: { contentType: metrics.contentType, metrics: allMetrics }, problems };
  const http = createHttpServer(options, probes, log);
  collectDefaultMetrics({ register: metrics });
  new Gauge({
    name: 'vitalgate_ready',
    help: '1 while /readyz finds no problem.',
    registers: [metrics],
    collect() {
      this.set(problems().length === 0 ? 1 : 0);
    },
  });

  const redis = stages.length > 0 ? options.redis : undefined;
  const { transport, wire } = await answeringProbes(options, log, () =>
    openLog({ ...options, redis, stages }, 'serve', log, signal),
  );
  const readyCheck = setInterval(() => void transport.isReady().then((ready) => (reachable = ready)), READY_CHECK_MS);

  async function drain(): Promise<void> {
    clearInterval(readyCheck);
    await Promise.all([...services, ...threads].map((service) => service.stop()));
    await http.close();
    await transport.close();
    log.info('stopped');
  }

  try {
    const sendDeadLetter = deadLetterSender(transport, wire, metrics);
    for (const group of threadsFor(
      stages.map(({ name }) => name),
      options,
    ))
      threads.push(new StageThread(group, options));
    await Promise.all(threads.map(({ started }) => started));
    for (const { name, start } of PORT_SERVICES.filter((service) => chosen.includes(service.name))) {
      services.push(
        await start(options, { transport, wire, http, sendDeadLetter, metrics, log: log.child({ service: name }) }),
      );
    }
    const url = await listen(http, options);
    log.info({ url, services: chosen }, 'serving');
    return { url, transport, wire, stop: () => (stopping ??= drain()) };
  } catch (error) {
    await drain();
    throw error;
  }
}

function chooseServices({ kafka, redis }: ServeOptions, names: string[]): string[] {
  const unknown = names.find((name) => !SERVICE_NAMES.includes(name));
  if (unknown !== undefined) {
    throw new UserError(`"${unknown}" is not a service: choose from ${SERVICE_NAMES.join(', ')}`);
  }
  const chosen = SERVICE_NAMES.filter((name) => names.length === 0 || names.includes(name));

  if (!kafka && redis !== undefined) throw new UserError('--redis goes with --kafka: give both, or neither');
  if (!kafka && chosen.length < SERVICE_NAMES.length) {
    throw new UserError('without --kafka, one process runs every service: name none, or give --kafka and --redis');
  }
  const stage = chosen.find((name) => !PORT_SERVICES.some((service) => service.name === name));
  if (kafka && redis === undefined && stage) throw new UserError(`on Kafka, ${stage} needs --redis for its state`);
  return chosen;
}

/** While brokers are awaited, the port says that the process is alive and not ready, so that nobody restarts it. */
async function answeringProbes(options: ServeOptions, log: Logger, connect: () => Promise<Log>): Promise<Log> {
  if (!options.kafka) return connect();
  const waiting = 'waiting for Kafka, Redis or the schema registry';
  const probes = { metrics: new Registry(), problems: () => [waiting] };
  const http = createHttpServer(options, probes, log.child({}, { level: 'silent' }));
  http.setNotFoundHandler((_, reply) => reply.code(503).send({ error: waiting }));
  await listen(http, options);
  try {
    return await connect();
  } finally {
    await http.close();
  }
}
