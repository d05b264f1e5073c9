import type { Alert } from '../../schemas/records';
import { TOPIC_SCHEMAS } from '../../schemas/topics';
import type { RunnerContext } from '../service';
import type { Stage } from '../stage/stage';
import { SECOND_MS } from '../time';
import type { Records } from '../transport/records';
import { runnerMetrics } from './metrics';
import type { Progress } from './worker';

/** A worker reads its log every few seconds even when nothing comes. */
export const STALLED_AFTER_MS = 30 * SECOND_MS;

/** Longer than the pause between claims, so that a worker that keeps failing is never seen as ready. */
const FAILURE_SHOWN_MS = 10 * SECOND_MS;

/** Shows one stage's workers in /readyz and the metrics. */
export class StageHealth {
  readonly workers = new Map<number, Progress>();
  private readonly failedAt = new Map<number, number>();
  private readonly metrics;

  constructor(
    readonly stage: Stage,
    private readonly context: RunnerContext,
  ) {
    this.metrics = runnerMetrics(context.metrics);
    this.metrics.add(this);
  }

  watch(partition: number): Progress {
    const labels = { stage: this.stage.name };
    const alerts = TOPIC_SCHEMAS[this.stage.output] === 'alert';
    const progress: Progress = {
      recovering: true,
      movedAt: performance.now(),
      lag: 0,
      cached: 0,
      processed: ({ count }) => {
        if (count === 0) return;
        this.metrics.records.inc(labels, count);
        this.metrics.lastRecord.set(labels, Date.now() / SECOND_MS);
      },
      committed: (outputs) => {
        this.metrics.commits.inc(labels);
        if (alerts) this.countAlerts(outputs);
      },
    };
    this.workers.set(partition, progress);
    return progress;
  }

  failed(partition: number): void {
    this.failedAt.set(partition, performance.now());
    this.metrics.failures.inc({ stage: this.stage.name });
  }

  release(partition: number): void {
    this.workers.delete(partition);
  }

  /** One line for each partition that is not turning new records into outputs. */
  problems(): string[] {
    const now = performance.now();
    const found = new Map<number, string>();
    for (const [partition, at] of this.failedAt) if (now - at < FAILURE_SHOWN_MS) found.set(partition, 'has failed');
    for (const [partition, { recovering, movedAt }] of this.workers) {
      if (now - movedAt > STALLED_AFTER_MS) found.set(partition, 'is stalled');
      else if (recovering) found.set(partition, 'is rebuilding its state');
    }
    return [...found].map(([partition, problem]) => `${this.stage.name} ${problem} on partition ${partition}`);
  }

  private countAlerts(outputs: Records): void {
    const now = Date.now();
    for (let index = 0; index < outputs.count; index++) {
      const { kind, basis, status, severity } = this.context.wire[this.stage.output].decode(outputs, index) as Alert;
      this.metrics.alerts.inc({ kind, basis, status, severity });
      this.metrics.latency.observe(
        { stage: this.stage.name },
        Math.max(0, now - outputs.timestamps[index]) / SECOND_MS,
      );
    }
  }
}
