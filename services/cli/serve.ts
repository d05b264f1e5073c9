import { Command } from 'commander';
import { setFlagsFromString } from 'node:v8';
import type { Logger } from 'pino';
import { AggregatorRegistry, collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import { UserError } from '../../shared/errors';
import { createHttpServer, listen, type Probes } from '../../shared/http/server';
import { deadLetterSender } from '../../shared/runner/dead-letters';
import type { Service } from '../../shared/service';
import { ICU_STAGES, isTextService, TEXT_SERVICES, TEXT_STAGES } from '../../shared/stage/flow';
import { SECOND_MS } from '../../shared/time';
import { addTriageRoute } from '../triage/route';
import { createLogger, type Log, openLog } from './open-log';
import { addServeOptions, type ServeOptions } from './serve-options';
import { hasStages, PORT_SERVICES, SERVICE_NAMES, threadsFor } from './services';
import { StageThread } from './stage-thread';
import { textServicesOf } from './text-options';

/** Probes read the last answer, so a server that hangs cannot make them hang. */
const READY_CHECK_MS = SECOND_MS;

export interface Server extends Log {
  /** The address of the HTTP port. */
  url: string;
  /** The text services that have given up waiting for their encoder, for now. */
  unavailable: () => string[];
  /** Drains every service, and closes the ports and the transport. */
  stop(): Promise<void>;
}

/** Starts the named services, or all. Absent settings have their defaults. `signal` gives up waiting for servers. */
export async function serve(given: Partial<ServeOptions>, names: string[] = [], signal?: AbortSignal): Promise<Server> {
  const options = { ...addServeOptions(new Command()).opts<ServeOptions>(), ...given };
  const chosen = chooseServices(options, names);
  // Without Kafka, what this process does not run, none does.
  if (!options.kafka) options.without = TEXT_SERVICES.filter((name) => !chosen.includes(name));
  // After one burst of long-lived records, V8 would put every later event straight into its old generation.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // The stages' threads keep the cores busy, so a collection's helpers would only wait for one another.
  setFlagsFromString('--no-parallel-scavenge');
  const log = createLogger(options.logLevel);
  const metrics = new Registry();
  const services: Service[] = [];
  const threads: StageThread[] = [];
  let reachable = true;
  let stopping: Promise<void> | undefined;

  // A process that is not ready is sent no feed, which a text model must never cost the ICU.
  const isOptional = (thread: StageThread): boolean => isTextService(thread.names[0]) && !chosen.every(isTextService);
  const problems = (): string[] => [
    ...(stopping ? ['stopping'] : []),
    ...(reachable ? [] : ['Kafka or Redis does not answer']),
    ...new Set([...services, ...threads.filter((thread) => !isOptional(thread))].flatMap((each) => each.problems())),
  ];
  const unavailable = (): StageThread[] => threads.filter(({ report }) => report?.encoder === 'unavailable');
  const http = createHttpServer(options, { metrics: processMetrics(metrics, threads, problems), problems }, log);

  const redis = chosen.some(hasStages) ? options.redis : undefined;
  const stages = [
    ...ICU_STAGES,
    ...chosen.filter(isTextService).flatMap((name) => TEXT_STAGES[name].map((box) => ({ ...box, isOptional: true }))),
  ];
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
    threads.push(...threadsFor(chosen, options).map((group) => new StageThread(group, options, log)));
    await Promise.all(threads.map(({ started }) => started));
    const triage = threads.find((thread) => thread.names.includes('triage'));
    addTriageRoute(http, triage && ((text) => triage.triage(text)));

    const sendDeadLetter = deadLetterSender(transport, wire, metrics);
    const notices = (): string[] => unavailable().flatMap((thread) => thread.problems());
    for (const { name, start } of PORT_SERVICES.filter((service) => chosen.includes(service.name))) {
      services.push(
        await start(options, {
          transport,
          wire,
          http,
          sendDeadLetter,
          metrics,
          notices,
          log: log.child({ service: name }),
        }),
      );
    }
    const url = await listen(http, options);
    log.info({ url, services: chosen }, 'serving');
    return {
      url,
      transport,
      wire,
      unavailable: () => unavailable().flatMap((thread) => thread.names),
      stop: () => (stopping ??= drain()),
    };
  } catch (error) {
    await drain();
    throw error;
  }
}

/** The main thread's metrics, summed with those of the stages' threads. */
function processMetrics(
  registry: Registry,
  threads: readonly StageThread[],
  problems: () => string[],
): Probes['metrics'] {
  collectDefaultMetrics({ register: registry });
  new Gauge({
    name: 'vitalgate_ready',
    help: '1 while /readyz finds no problem.',
    registers: [registry],
    collect() {
      this.set(problems().length === 0 ? 1 : 0);
    },
  });
  async function metrics(): Promise<string> {
    const parts = await Promise.all([registry.getMetricsAsJSON(), ...threads.map((thread) => thread.metrics())]);
    return AggregatorRegistry.aggregate(parts).metrics();
  }
  return { contentType: registry.contentType, metrics };
}

function chooseServices(options: ServeOptions, names: string[]): string[] {
  const { kafka, redis } = options;
  const unknown = names.find((name) => !SERVICE_NAMES.includes(name));
  if (unknown !== undefined) {
    throw new UserError(`"${unknown}" is not a service: choose from ${SERVICE_NAMES.join(', ')}`);
  }
  const usual = SERVICE_NAMES.filter((name) => !isTextService(name) || textServicesOf(options).includes(name));
  const chosen = names.length === 0 ? usual : SERVICE_NAMES.filter((name) => names.includes(name));

  if (!kafka && redis !== undefined) throw new UserError('--redis goes with --kafka: give both, or neither');
  if (!kafka && usual.some((name) => !isTextService(name) && !chosen.includes(name))) {
    throw new UserError('without --kafka, one process runs every service: name none, or give --kafka and --redis');
  }
  const stage = chosen.find(hasStages);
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
