import { Counter, Gauge, Histogram, type Registry } from 'prom-client';
import type { StageHealth } from './health';

const LATENCY_BUCKETS_SECONDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600];

/** The metrics that all stages of a process share, each under its own label. */
class RunnerMetrics {
  readonly records;
  readonly commits;
  readonly failures;
  readonly alerts;
  readonly lastRecord;
  readonly latency;
  private readonly stages: StageHealth[] = [];

  constructor(private readonly registry: Registry) {
    const { stages } = this;
    this.records = new Counter(this.describe('records_total', 'Input records processed.'));
    this.commits = new Counter(this.describe('commits_total', 'Transactions committed.'));
    this.failures = new Counter(this.describe('failures_total', 'Times that a worker failed and began again.'));
    this.alerts = new Counter(
      this.describe('alerts_total', 'Alert transitions published.', ['kind', 'basis', 'status', 'severity']),
    );
    this.lastRecord = new Gauge({
      ...this.describe('last_record_timestamp_seconds', 'When a record was last processed.'),
      aggregator: 'max',
    });
    this.latency = new Histogram({
      ...this.describe('alert_latency_seconds', 'From an event entering the log to the commit of its alert.'),
      buckets: LATENCY_BUCKETS_SECONDS,
    });

    new Gauge({
      ...this.describe('lag_offsets', 'Offsets of the input that are not yet processed.', ['stage', 'partition']),
      collect() {
        this.reset();
        for (const { stage, workers } of stages) {
          for (const [partition, { lag }] of workers) this.set({ stage: stage.name, partition }, lag);
        }
      },
    });
    const gauge = (name: string, help: string, read: (health: StageHealth) => number): Gauge =>
      new Gauge({
        ...this.describe(name, help),
        collect() {
          for (const health of stages) this.set({ stage: health.stage.name }, read(health));
        },
      });
    gauge('claimed_partitions', 'Partitions that this process works on.', ({ workers }) => workers.size);
    gauge(
      'stalled_partitions',
      'Partitions that are stalled, failing or rebuilding.',
      (health) => health.problems().length,
    );
    gauge('cached_patients', 'States held in memory.', ({ workers }) =>
      [...workers.values()].reduce((sum, { cached }) => sum + cached, 0),
    );
  }

  add(health: StageHealth): void {
    const { stage } = health;
    this.stages.push(health);
    for (const counter of [this.records, this.commits, this.failures]) counter.inc({ stage: stage.name }, 0);
    for (const name of Object.keys(stage.counters?.() ?? {})) {
      const metric = `${stage.name}_${name}_total`.replace(/[A-Z]/g, '_$&').replace(/\W/g, '_').toLowerCase();
      new Counter({
        ...this.describe(metric, `The running total "${name}" of ${stage.name}.`, []),
        collect() {
          this.reset();
          this.inc(stage.counters?.()[name] ?? 0);
        },
      });
    }
  }

  private describe(
    name: string,
    help: string,
    labelNames = ['stage'],
  ): { name: string; help: string; labelNames: string[]; registers: Registry[] } {
    return { name: `vitalgate_${name}`, help, labelNames, registers: [this.registry] };
  }
}

const byRegistry = new WeakMap<Registry, RunnerMetrics>();

export function runnerMetrics(registry: Registry): RunnerMetrics {
  const metrics = byRegistry.get(registry) ?? new RunnerMetrics(registry);
  byRegistry.set(registry, metrics);
  return metrics;
}
