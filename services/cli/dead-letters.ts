import type { DeadLetter } from '../../schemas/records';
import { UserError } from '../../shared/errors';
import { type FeedOptions, loadFeedSettings } from '../../shared/feeds/settings';
import { follow } from '../../shared/runner/follow';
import { Undecodable } from '../../shared/wire/codec';
import { resend } from '../ingest/resend';
import { LineWriter } from './line-writer';
import type { LogOptions } from './log-options';
import { type Log, withLog } from './open-log';

export type ListOptions = LogOptions & { withMessage?: boolean };
export type ResendOptions = LogOptions & FeedOptions;

export async function listDeadLetters(ids: string[], options: ListOptions): Promise<void> {
  const count = await withLog(options, 'read', (log) =>
    eachLetter(log, ids, ({ id, time, source, position, patient, reason, bytes }) => {
      const message = options.withMessage ? bytes?.toString() : undefined;
      return { id, time: new Date(time), source, position, patient, reason, message };
    }),
  );
  console.error(`Dead letters: ${count}.`);
}

export async function resendDeadLetters(ids: string[], options: ResendOptions): Promise<void> {
  const settings = loadFeedSettings(options);
  let mended = 0;
  // Opening a folder to write would create it, and a mistyped one would then seem to hold no letters.
  if (!options.kafka) await withLog(options, 'read', () => Promise.resolve());
  const count = await withLog(options, 'write', (log) =>
    eachLetter(log, ids, async (letter) => {
      const reason = await resend(letter, settings, log);
      if (reason === null) mended++;
      return { id: letter.id, mended: reason === null, reason };
    }),
  );
  console.error(`Dead letters: ${count}. Taken whole: ${mended}. Still refused, whole or in part: ${count - mended}.`);
}

/** Prints what `visit` makes of each letter that is kept, or of those named. Returns how many there were. */
async function eachLetter(
  log: Log,
  ids: string[],
  visit: (letter: DeadLetter) => object | Promise<object>,
): Promise<number> {
  const wanted = new Set(ids);
  const seen = new Set<string>();
  const output = new LineWriter('-');
  await follow(log, 'dead-letters', { fromBeginning: true, exitAtEnd: true }, async (records) => {
    const results: Promise<object>[] = [];
    for (const letter of records) {
      if (letter instanceof Undecodable) console.error(`vitalgate: skipped a record of dead-letters: ${letter.reason}`);
      else if (!seen.has(letter.id) && (wanted.size === 0 || wanted.has(letter.id))) {
        seen.add(letter.id);
        results.push(Promise.resolve(visit(letter)));
      }
    }
    for (const result of await Promise.all(results)) output.write(JSON.stringify(result));
    await output.flush();
  });
  const missing = ids.find((id) => !seen.has(id));
  if (missing !== undefined)
    throw new UserError(`no dead letter has the id ${missing}; \`dead-letters list\` shows them`);
  return seen.size;
}
