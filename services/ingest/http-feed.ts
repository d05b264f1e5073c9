import type { FastifyError, FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { Logger } from 'pino';
import type { Fault, Reading } from '../../shared/feeds/reading';
import type { FeedSettings } from '../../shared/feeds/settings';
import { type Arrival, type Intake, refusal, type Source } from './intake';

export interface FeedContext {
  settings: FeedSettings;
  intake: Intake;
  log: Logger;
  maxBytes: number;
  /** How many more requests may be open, among all feeds. */
  slots: { free: number };
}

export const SEND = { config: { right: 'send' } } as const;

class Unavailable extends Error {
  readonly statusCode = 503;
}

/** Makes a scope take bodies as bytes, within the limits, and put every failure in the words of `describe`. */
export function acceptBodies(
  scope: FastifyInstance,
  { intake, log, maxBytes, slots }: FeedContext,
  describe: (status: number, message: string) => unknown,
): void {
  scope.removeAllContentTypeParsers();
  scope.addContentTypeParser('*', { parseAs: 'buffer', bodyLimit: maxBytes }, (_, body, done) => done(null, body));

  scope.addHook('onRequest', async (_, reply) => {
    if (slots.free === 0) throw new Unavailable('Too many requests are open (--max-connections). Send it again.');
    if (reply.raw.closed) return;
    slots.free--;
    reply.raw.once('close', () => slots.free++);
  });

  scope.setErrorHandler(async (error: FastifyError, request, reply) => {
    let { statusCode: status = 500, message } = error;
    if (status === 413) {
      message = `the body is longer than ${maxBytes} bytes (--max-message-mb)`;
      // The refusal is right even where the log is down.
      await intake(arrivalOf('http', request), refusal(request.routeOptions.url ?? '', message)).catch(() => undefined);
    } else if (status === 500) {
      log.error({ route: request.routeOptions.url, err: error }, 'a message could not be stored');
      [status, message] = [503, 'The message could not be stored. Send it again.'];
    }
    if (status === 503) reply.header('retry-after', '1');
    return reply.code(status).send(describe(status, message));
  });
}

export const bodyOf = ({ body }: FastifyRequest): Buffer => (Buffer.isBuffer(body) ? body : Buffer.alloc(0));

function arrivalOf(source: Source, request: FastifyRequest): Arrival {
  return { source, position: `${request.principal}@${request.ip}`, bytes: source === 'http' ? null : bodyOf(request) };
}

/** Stores what a request gave, and sets the status of the reply. `read` is a text where the body was unreadable. */
export async function store(
  source: Source,
  read: Reading | string,
  reply: FastifyReply,
  intake: Intake,
): Promise<{ events: number; faults: Fault[] }> {
  const { messages, faults } = typeof read === 'string' ? refusal('body', read) : read;
  await intake(arrivalOf(source, reply.request), { messages, faults });
  reply.code(typeof read === 'string' ? 400 : faults.length > 0 ? 422 : 200);
  return { events: messages.reduce((sum, { events }) => sum + events.length, 0), faults };
}
