import type { Logger } from 'pino';
import { messageOf, UserError } from '../errors';
import { SECOND_MS } from '../time';
import { retry } from './retry';

const REMINDER_MS = 10 * SECOND_MS;

/** Tries until a server answers, and says now and then what it waits for. A `UserError` or `signal` ends the wait. */
export function waitFor<Result>(
  server: string,
  attempt: () => Promise<Result>,
  logger?: Logger,
  signal?: AbortSignal,
): Promise<Result> {
  let said = -Infinity;
  return retry(attempt, {
    signal,
    isTransient(error) {
      if (error instanceof UserError) return false;
      if (performance.now() > said + REMINDER_MS) {
        said = performance.now();
        logger?.warn({ reason: messageOf(error) }, `waiting for ${server}`);
      }
      return true;
    },
  });
}
