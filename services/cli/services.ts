import type { Command } from 'commander';
import { join } from 'node:path';
import type { HttpOptions } from '../../shared/http/server';
import type { RunnerOptions } from '../../shared/runner/worker';
import type { Service, ServiceContext } from '../../shared/service';
import { FLOW, ICU_STAGES, isTextService, TEXT_SERVICES } from '../../shared/stage/flow';
import type { DashboardOptions } from '../dashboard/options';
import type { IngestOptions } from '../ingest/options';
import { addDashboardOptions } from './dashboard-options';
import { addIngestOptions } from './ingest-options';
import { DEFAULT_DATA, type LogOptions } from './log-options';
import type { StageOptions } from './stage-options';
import type { TextOptions } from './text-options';

/** The settings of every service. */
export type ServiceOptions = Pick<LogOptions, 'data' | 'kafka'> &
  HttpOptions &
  DashboardOptions &
  IngestOptions &
  StageOptions &
  TextOptions &
  Omit<RunnerOptions, 'forwards'> & { helstmThreads: number };

interface PortService {
  name: string;
  addOptions: (command: Command) => void;
  /** Loads the service's code only now, which keeps --help quick. */
  start: (options: ServiceOptions, context: ServiceContext) => Promise<Service>;
}

/** The services that listen on ports. They share the main thread. */
export const PORT_SERVICES: readonly PortService[] = [
  {
    name: 'ingest',
    addOptions: addIngestOptions,
    start: async (options, context) => (await import('../ingest/ingest')).startIngest(options, context),
  },
  {
    name: 'dashboard',
    addOptions: addDashboardOptions,
    async start(options, context) {
      const { startDashboard } = await import('../dashboard/dashboard');
      return startDashboard(options.dashboardData ?? join(options.data ?? DEFAULT_DATA, 'dashboard'), options, context);
    },
  },
];

/** Everything that `serve` can run. */
export const SERVICE_NAMES: readonly string[] = [
  ...[...PORT_SERVICES, ...ICU_STAGES].map(({ name }) => name),
  ...TEXT_SERVICES,
];

export const hasStages = (service: string): boolean => !PORT_SERVICES.some(({ name }) => name === service);

/** The services of each thread. A critical result never waits for the model, nor any alert of the ICU for an encoder. */
export function threadsFor(services: readonly string[], { kafka, helstmThreads }: ServiceOptions): string[][] {
  const isModel = (name: string): boolean => name === FLOW.helstm.name;
  // The embedded log has one partition, so a second thread would have nothing to do.
  const copies = Array.from({ length: kafka ? helstmThreads : 1 }, () => services.filter(isModel));
  const light = services.filter((name) => hasStages(name) && !isModel(name) && !isTextService(name));
  return [...copies, light, ...services.filter(isTextService).map((name) => [name])].filter(({ length }) => length > 0);
}
