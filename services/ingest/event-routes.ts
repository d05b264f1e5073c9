import type { FastifyInstance } from 'fastify';
import { readPlainEvents } from '../../shared/feeds/plain';
import { describeFaults } from '../../shared/feeds/reading';
import { acceptBodies, bodyOf, type FeedContext, SEND, store } from './http-feed';

/** Takes the rows of the plain event table as JSON. */
export function addEventRoutes(scope: FastifyInstance, context: FeedContext): void {
  acceptBodies(scope, context, (_, error) => ({ error }));
  scope.post('/api/clinical-events', SEND, async (request, reply) => {
    const read = readPlainEvents(new TextDecoder().decode(bodyOf(request)), context.settings, Date.now());
    const { events, faults } = await store('events', read, reply, context.intake);
    return { stored: events, refused: faults.length, ...(faults.length > 0 && { error: describeFaults(faults) }) };
  });
}
