import type { Command } from 'commander';
import { join } from 'node:path';
import type { HttpOptions } from '../../shared/http/server';
import type { RunnerOptions } from '../../shared/runner/worker';
import type { Service, ServiceContext } from '../../shared/service';
import type { DashboardOptions } from '../dashboard/options';
import type { IngestOptions } from '../ingest/options';
import { addDashboardOptions } from './dashboard-options';
import { addIngestOptions } from './ingest-options';
import { DEFAULT_DATA, type LogOptions } from './log-options';
import { STAGE_NAMES, type StageOptions } from './stage-options';

/** The settings of every service. */
export type ServiceOptions = Pick<LogOptions, 'data'> &
  HttpOptions &
  DashboardOptions &
  IngestOptions &
  StageOptions &
  Omit<RunnerOptions, 'forwards'>;

interface ServiceEntry {
  name: string;
  /** True for a stage, which needs Redis when it runs on Kafka. */
  keepsState?: boolean;
  addOptions?: (command: Command) => void;
  /** Loads the service's code only now, which keeps --help quick. */
  start: (options: ServiceOptions, context: ServiceContext) => Promise<Service>;
}

/** Everything that `serve` can run. */
export const SERVICES: readonly ServiceEntry[] = [
  {
    name: 'ingest',
    addOptions: addIngestOptions,
    start: async (options, context) => (await import('../ingest/ingest')).startIngest(options, context),
  },
  ...STAGE_NAMES.map((name): ServiceEntry => ({
    name,
    keepsState: true,
    async start(options, context) {
      const { createStages } = await import('./stages');
      const { runStage } = await import('../../shared/runner/run-stage');
      // It needs no model, so it is the reader of clinical-events that is least likely to be down.
      const forwards = name === 'critical-results';
      return runStage(createStages(options, [name])[0], context, { ...options, forwards });
    },
  })),
  {
    name: 'dashboard',
    addOptions: addDashboardOptions,
    async start(options, context) {
      const { startDashboard } = await import('../dashboard/dashboard');
      return startDashboard(options.dashboardData ?? join(options.data ?? DEFAULT_DATA, 'dashboard'), options, context);
    },
  },
];
