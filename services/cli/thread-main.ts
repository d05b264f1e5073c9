// The thread that runs some of `serve`'s stages, with connections of its own. stage-thread.ts starts it.
import { getPriority, setPriority } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';
import type { Logger } from 'pino';
import { Registry } from 'prom-client';
import type { TriageAnswer } from '../../shared/client/api';
import { UserError } from '../../shared/errors';
import { deadLetterSender } from '../../shared/runner/dead-letters';
import { runStage } from '../../shared/runner/run-stage';
import { FLOW, isTextService } from '../../shared/stage/flow';
import type { EncoderSource } from '../../shared/text/encoder';
import { EncoderUnavailable } from '../../shared/text/hub';
import { MINUTE_MS } from '../../shared/time';
import { createLogger, openLog } from './open-log';
import type { ServeOptions } from './serve-options';
import { createStages } from './stages';
import { type LoadedService, loadTextService } from './text-stages';

export interface ThreadJob {
  options: ServeOptions;
  /** Stages of intensive care, or one text service. */
  names: string[];
}

/** The thread answers each request but `stop`, in order. */
export type ThreadRequest = 'stop' | 'metrics' | { triage: string };
export type ThreadAnswer = object[] | TriageAnswer | undefined;

/** `encoder` says why a text service has not begun. */
export interface ThreadReport {
  problems: string[];
  encoder?: 'loading' | 'unavailable';
}

export type ThreadMessage = { report: ThreadReport } | { answer: ThreadAnswer } | { refusal: string };

const REPORT_MS = 200;
const FETCH_AGAIN_MS = 5 * MINUTE_MS;

const post = (message: ThreadMessage): void => parentPort?.postMessage(message);

/** Tries until the encoder can be had. Meanwhile every other service runs. */
function retryingSource({ options, names: [name] }: ThreadJob, log: Logger, signal: AbortSignal): EncoderSource {
  return async (setting) => {
    const { openEncoder } = await import('../../shared/text/encoder');
    post({ report: { encoder: 'loading', problems: [`${name} has not started: it is loading its encoder`] } });
    for (;;) {
      try {
        return await openEncoder(setting, { encoderCache: options.encoderCache, signal });
      } catch (error) {
        if (!(error instanceof EncoderUnavailable) || signal.aborted) throw error;
        log.error(
          { service: name },
          `${error.message}. The other services go on; --without ${name} switches this one off`,
        );
        post({
          report: { encoder: 'unavailable', problems: [`${name} is not running: its encoder cannot be fetched`] },
        });
        await sleep(FETCH_AGAIN_MS, undefined, { signal });
      }
    }
  };
}

async function work(job: ThreadJob): Promise<void> {
  const { options, names } = job;
  const metrics = new Registry();
  const stopping = new AbortController();
  const stopped = new Promise((resolve) => stopping.signal.addEventListener('abort', resolve));
  let loaded: LoadedService = { stages: [] };
  let answering = Promise.resolve();
  async function answer(request: Exclude<ThreadRequest, 'stop'>): Promise<ThreadAnswer> {
    if (request === 'metrics') return metrics.getMetricsAsJSON();
    return loaded.triage && { ...loaded.triage.route([request.triage])[0], model: loaded.triage.id };
  }
  parentPort?.on('message', (request: ThreadRequest) => {
    if (request === 'stop') stopping.abort();
    else answering = answering.then(async () => post({ answer: await answer(request) }));
  });

  const log = createLogger(options.logLevel);
  const [first] = names;
  // Where the cores are all busy, an encoder must give way. Only on Linux is the priority a thread's own.
  if (isTextService(first) && process.platform === 'linux') setPriority(Math.min(getPriority() + 10, 19));
  loaded = isTextService(first)
    ? await loadTextService(first, options, retryingSource(job, log, stopping.signal))
    : { stages: createStages(options, names) };
  const { transport, wire } = await openLog(options, 'work', log, stopping.signal);
  const sendDeadLetter = deadLetterSender(transport, wire, metrics);
  const services = loaded.stages.map((stage) => {
    const context = { transport, wire, sendDeadLetter, metrics, log: log.child({ service: stage.name }) };
    // It needs no model, so it is the reader of clinical-events that is least likely to be down.
    return runStage(stage, context, { ...options, forwards: stage.name === FLOW.criticalResults.name });
  });
  const report = (): void => post({ report: { problems: services.flatMap((service) => service.problems()) } });
  report();
  setInterval(report, REPORT_MS);

  await stopped;
  await Promise.all(services.map((service) => service.stop()));
  await transport.close();
}

work(workerData as ThreadJob).then(
  () => process.exit(),
  (error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    post({ refusal: error.message });
    process.exit();
  },
);
