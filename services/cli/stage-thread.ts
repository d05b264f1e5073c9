import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import type { Logger } from 'pino';
import { PACKAGE_ROOT } from '../../schemas';
import type { TriageAnswer } from '../../shared/client/api';
import { UserError } from '../../shared/errors';
import { STALLED_AFTER_MS } from '../../shared/runner/health';
import type { Service } from '../../shared/service';
import { isTextService } from '../../shared/stage/flow';
import { SECOND_MS } from '../../shared/time';
import type { ServeOptions } from './serve-options';
import type { ThreadAnswer, ThreadJob, ThreadMessage, ThreadReport, ThreadRequest } from './thread-main';

const THREAD = join(PACKAGE_ROOT, 'dist/services/cli/thread-main.js');

/** A thread that is busy for longer is shown with the metrics that it gave last. */
const METRICS_WAIT_MS = SECOND_MS;

/** Runs stages on a thread of their own, so that no other service waits for them, nor they for it. */
export class StageThread implements Service {
  /** Settles when the stages run or wait for an encoder, or when it is clear that they cannot. */
  readonly started: Promise<void>;
  report: ThreadReport | undefined;
  private reportedAt = 0;
  private readonly worker: Worker;
  private readonly exited: Promise<unknown>;
  private lastMetrics: object[] = [];
  private readonly asking: ((answer: ThreadAnswer) => void)[] = [];
  private stopping = false;

  constructor(
    readonly names: string[],
    options: ServeOptions,
    log: Logger,
  ) {
    const settings = Object.entries(options).filter(([, value]) => typeof value !== 'function');
    const workerData: ThreadJob = { names, options: Object.fromEntries(settings) as ServeOptions };
    this.worker = new Worker(THREAD, { workerData });
    this.exited = new Promise((resolve) => this.worker.on('exit', resolve)).then(() => {
      for (const give of this.asking.splice(0)) give(undefined);
    });
    this.started = new Promise((resolve, reject) => {
      this.worker.on('message', (message: ThreadMessage) => {
        if ('answer' in message) this.asking.shift()?.(message.answer);
        else if ('report' in message) {
          [this.report, this.reportedAt] = [message.report, performance.now()];
          resolve();
        } else giveUp(new UserError(message.refusal));
      });
      const giveUp = (error: Error): void => {
        const [service] = names;
        if (!this.report || this.stopping) reject(error);
        // A fault of an ICU stage ends the process, and the next start takes up the work. A text service fails alone.
        else if (!isTextService(service)) throw error;
        else {
          log.error(error instanceof UserError ? { service } : { service, err: error }, error.message);
          this.report = { encoder: 'unavailable', problems: [`${service} is not running: the log says why`] };
        }
      };
      this.worker.on('error', giveUp);
    });
  }

  problems(): string[] {
    const { report, names } = this;
    if (!report) return names.map((name) => `${name} has not started`);
    const isSilent = !report.encoder && performance.now() - this.reportedAt > STALLED_AFTER_MS;
    return isSilent ? names.map((name) => `${name} is stalled`) : report.problems;
  }

  /** As prom-client's `getMetricsAsJSON` gives them. */
  async metrics(): Promise<object[]> {
    const answer = await Promise.race([this.ask('metrics'), sleep(METRICS_WAIT_MS, undefined, { ref: false })]);
    return (this.lastMetrics = (answer as object[] | undefined) ?? this.lastMetrics);
  }

  triage(text: string): Promise<TriageAnswer | undefined> {
    return this.ask({ triage: text }) as Promise<TriageAnswer | undefined>;
  }

  async stop(): Promise<void> {
    this.stopping = true;
    this.worker.postMessage('stop' satisfies ThreadRequest);
    await this.exited;
  }

  private ask(request: Exclude<ThreadRequest, 'stop'>): Promise<ThreadAnswer> {
    if (this.worker.threadId < 0) return Promise.resolve(undefined);
    this.worker.postMessage(request);
    return new Promise((resolve) => this.asking.push(resolve));
  }
}
