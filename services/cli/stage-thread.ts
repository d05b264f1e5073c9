// The thread that runs some of `serve`'s stages, with connections of its own. stage-threads.ts starts it.
import { parentPort, workerData } from 'node:worker_threads';
import { Registry } from 'prom-client';
import { UserError } from '../../shared/errors';
import { deadLetterSender } from '../../shared/runner/dead-letters';
import { runStage } from '../../shared/runner/run-stage';
import { FLOW } from '../../shared/stage/flow';
import { createLogger, openLog } from './open-log';
import type { ServeOptions } from './serve-options';
import { createStages } from './stages';

export interface ThreadJob {
  options: ServeOptions;
  names: string[];
}

export type ThreadRequest = 'metrics' | 'stop';
export type ThreadMessage = { problems: string[] } | { metrics: object[] } | { refusal: string };

const REPORT_MS = 200;

const post = (message: ThreadMessage): void => parentPort?.postMessage(message);

async function work({ options, names }: ThreadJob): Promise<void> {
  const metrics = new Registry();
  const stopping = new AbortController();
  const stopped = new Promise((resolve) => stopping.signal.addEventListener('abort', resolve));
  parentPort?.on('message', (request: ThreadRequest) => {
    if (request === 'stop') stopping.abort();
    else void metrics.getMetricsAsJSON().then((values) => post({ metrics: values }));
  });

  const log = createLogger(options.logLevel);
  const stages = createStages(options, names);
  const { transport, wire } = await openLog(options, 'work', log, stopping.signal);
  const sendDeadLetter = deadLetterSender(transport, wire, metrics);
  const services = stages.map((stage) => {
    const context = { transport, wire, sendDeadLetter, metrics, log: log.child({ service: stage.name }) };
    // It needs no model, so it is the reader of clinical-events that is least likely to be down.
    return runStage(stage, context, { ...options, forwards: stage.name === FLOW.criticalResults.name });
  });
  const report = (): void => post({ problems: services.flatMap((service) => service.problems()) });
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
