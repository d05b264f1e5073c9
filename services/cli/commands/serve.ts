import type { Command } from 'commander';
import { SECOND_MS } from '../../../shared/time';
import { addServeOptions, type ServeOptions } from '../serve-options';
import { SERVICE_NAMES } from '../services';

/** Within the 30 seconds that Kubernetes grants by default. */
const DRAIN_LIMIT_MS = 25 * SECOND_MS;

export function addServe(program: Command): void {
  addServeOptions(program.command('serve'))
    .description('run the services live: on one server by default, or on Kafka and Redis')
    .argument('[service...]', `on Kafka, any of ${SERVICE_NAMES.join(', ')} (default: all)`)
    .addHelpText(
      'after',
      `
Examples:
  vitalgate serve
  vitalgate serve helstm --kafka kafka-1:9092,kafka-2:9092 --redis redis://redis:6379`,
    )
    .action(async (names: string[], options: ServeOptions) => {
      const stopping = new AbortController();
      const signalled = new Promise<void>((resolve) => {
        const stop = (): void => {
          stopping.abort();
          resolve();
          setTimeout(() => {
            console.error('vitalgate: gave up draining; the next start takes up from the last commit');
            process.exit(1);
          }, DRAIN_LIMIT_MS).unref();
        };
        process.on('SIGTERM', stop).on('SIGINT', stop);
      });

      const { serve } = await import('../serve');
      const server = await serve(options, names, stopping.signal).catch((error: unknown) => {
        if (!stopping.signal.aborted) throw error;
      });
      await signalled;
      await server?.stop();
    });
}
