import { jsonPrinter } from '../../schemas/json';
import type { DeadLetter } from '../../schemas/records';
import type { Topic } from '../../schemas/topics';
import { messageOf } from '../../shared/errors';
import { follow, type FollowOptions } from '../../shared/runner/follow';
import { Undecodable } from '../../shared/wire/codec';
import { LineWriter } from './line-writer';
import type { LogOptions } from './log-options';
import { withLog } from './open-log';

/** The copies of a dead letter lie close together, unless a stage is far behind the others. */
const REMEMBERED_LETTERS = 500_000;

export type TailOptions = LogOptions & FollowOptions;

export async function tail(topic: Topic, options: TailOptions): Promise<void> {
  const print = jsonPrinter(topic);
  const isRepeat = repeatFinder();
  const output = new LineWriter('-');

  await withLog(options, 'read', (log) =>
    follow(log, topic, options, async (records) => {
      for (const record of records) {
        try {
          if (record instanceof Undecodable) throw new Error(record.reason);
          if (topic !== 'dead-letters' || !isRepeat((record as DeadLetter).id)) output.write(print(record));
        } catch (error) {
          // A record that can be decoded may still hold a time that no date can show.
          console.error(`vitalgate: skipped a record of ${topic}: ${messageOf(error)}`);
        }
      }
      await output.flush();
    }),
  );
}

function repeatFinder(): (id: string) => boolean {
  let older = new Set<string>();
  let newer = new Set<string>();
  return (id) => {
    if (newer.has(id) || older.has(id)) return true;
    if (newer.size === REMEMBERED_LETTERS) [older, newer] = [newer, new Set()];
    newer.add(id);
    return false;
  };
}
