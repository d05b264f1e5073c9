import { setTimeout as pause } from 'node:timers/promises';

const FIRST_PAUSE_MS = 2;
const LONGEST_PAUSE_MS = 1000;

export interface RetryRule {
  /** Errors are final unless this says otherwise. */
  isTransient: (error: unknown) => boolean;
  /** After this long the last error stands. Without it, only `signal` ends the attempts. */
  limitMs?: number;
  signal?: AbortSignal;
}

/** The first pauses are short, as a broker that is still ending one transaction takes the next within milliseconds. */
export async function retry<Result>(attempt: () => Promise<Result>, rule: RetryRule): Promise<Result> {
  const deadline = performance.now() + (rule.limitMs ?? Infinity);
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(1.5 * pauseMs, LONGEST_PAUSE_MS)) {
    rule.signal?.throwIfAborted();
    try {
      return await attempt();
    } catch (error) {
      if (!rule.isTransient(error) || performance.now() > deadline) throw error;
    }
    await pause(pauseMs, undefined, { signal: rule.signal });
  }
}
