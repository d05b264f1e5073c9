import { loadFeedSettings } from '../../shared/feeds/settings';
import type { Service, ServiceContext } from '../../shared/service';
import { addEventRoutes } from './event-routes';
import { addFhirRoutes } from './fhir-routes';
import type { FeedContext } from './http-feed';
import { createIntake } from './intake';
import { startMllp } from './mllp-server';
import { type IngestOptions, maxMessageBytes } from './options';

/** Opens the doors through which a hospital's feeds reach `clinical-events`. */
export async function startIngest(options: IngestOptions, context: ServiceContext): Promise<Service> {
  const settings = loadFeedSettings(options);
  const intake = createIntake(context);
  const slots = { free: options.maxConnections };
  const feeds: FeedContext = { settings, intake, slots, log: context.log, maxBytes: maxMessageBytes(options) };
  for (const [prefix, addRoutes] of [
    ['/fhir', addFhirRoutes],
    ['', addEventRoutes],
  ] as const) {
    context.http.register(
      (scope, _, done) => {
        addRoutes(scope, feeds);
        done();
      },
      { prefix },
    );
  }
  const mllp = await startMllp(options, settings, intake, context);
  return { problems: () => [], stop: () => mllp.close() };
}
