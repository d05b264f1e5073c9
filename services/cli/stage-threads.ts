import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { PACKAGE_ROOT } from '../../schemas';
import { UserError } from '../../shared/errors';
import { STALLED_AFTER_MS } from '../../shared/runner/health';
import type { Service } from '../../shared/service';
import { SECOND_MS } from '../../shared/time';
import type { ServeOptions } from './serve-options';
import type { ThreadJob, ThreadMessage, ThreadRequest } from './stage-thread';

const THREAD = join(PACKAGE_ROOT, 'dist/services/cli/stage-thread.js');

/** A thread that is busy for longer is shown with the metrics that it gave last. */
const METRICS_WAIT_MS = SECOND_MS;

/** Runs stages on a thread of their own, so that no other service waits for them, nor they for it. */
export class StageThread implements Service {
  /** Settles when the stages run, or when it is clear that they cannot. */
  readonly started: Promise<void>;
  private readonly worker: Worker;
  private readonly exited: Promise<unknown>;
  private report: { problems: string[]; at: number } | undefined;
  private lastMetrics: object[] = [];
  private readonly awaitingMetrics: (() => void)[] = [];
  private stopping = false;

  constructor(
    private readonly names: string[],
    options: ServeOptions,
  ) {
    const settings = Object.entries(options).filter(([, value]) => typeof value !== 'function');
    const workerData: ThreadJob = { names, options: Object.fromEntries(settings) as ServeOptions };
    this.worker = new Worker(THREAD, { workerData });
    this.exited = new Promise((resolve) => this.worker.on('exit', resolve));
    this.started = new Promise((resolve, reject) => {
      this.worker.on('message', (message: ThreadMessage) => {
        if ('refusal' in message) reject(new UserError(message.refusal));
        else if ('metrics' in message) {
          this.lastMetrics = message.metrics;
          this.awaitingMetrics.shift()?.();
        } else {
          this.report = { problems: message.problems, at: performance.now() };
          resolve();
        }
      });
      this.worker.on('error', (error) => {
        // A fault of ours ends the process, as it would on the main thread, and the next start takes up the work.
        if (this.report && !this.stopping) throw error;
        reject(error);
      });
    });
  }

  problems(): string[] {
    const { report, names } = this;
    if (!report) return names.map((name) => `${name} has not started`);
    return performance.now() - report.at < STALLED_AFTER_MS
      ? report.problems
      : names.map((name) => `${name} is stalled`);
  }

  /** As prom-client's `getMetricsAsJSON` gives them. */
  async metrics(): Promise<object[]> {
    if (this.worker.threadId < 0) return this.lastMetrics;
    const answered = new Promise<void>((resolve) => this.awaitingMetrics.push(resolve));
    this.ask('metrics');
    await Promise.race([answered, sleep(METRICS_WAIT_MS, undefined, { ref: false })]);
    return this.lastMetrics;
  }

  async stop(): Promise<void> {
    this.stopping = true;
    this.ask('stop');
    await this.exited;
  }

  private ask(request: ThreadRequest): void {
    this.worker.postMessage(request);
  }
}
