import { setImmediate as yieldTurn } from 'node:timers/promises';
import { SECOND_MS } from '../../shared/time';
import type { Batch } from './batch';
import { printId } from './event-id';
import type { Feed } from './feed';
import type { Letters } from './letters';
import type { Stream } from './streams';

const HEARTBEAT_MS = 10 * SECOND_MS;

export interface Subscription {
  feeds: Feed[];
  /** The next offset of each feed. */
  offsets: number[];
  wants: (record: { patient: string | null; unit?: string | null }, logged: number) => boolean;
  delayedMs: number;
  letters: Letters;
}

/**
 * Sends a subscriber its records until the stream closes. It reads from the log at its own pace, so a slow one only
 * falls behind: it costs no memory, and holds nobody up.
 */
export async function serveSubscription(stream: Stream, subscription: Subscription): Promise<void> {
  const { feeds, offsets, wants, delayedMs, letters } = subscription;
  const isNamed = feeds.some(({ topic }) => topic !== feeds[0].topic);

  function print(batch: Batch, feed: number): string {
    const { count, timestamps, next } = batch.records;
    const old = Date.now() - delayedMs;
    let text = '';
    for (let index = 0; index < count; index++) {
      const record = batch.record(index);
      const offset = batch.records.offsets[index];
      if (!record || !wants(record, timestamps[index]) || ('bytes' in record && letters.isCopy(record.id, offset)))
        continue;
      const line = batch.line(index);
      if (line === null) continue;
      offsets[feed] = offset + 1;
      if (timestamps[index] < old) text += ': delayed\n';
      text += `${isNamed ? `event: ${batch.topic}\n` : ''}id: ${printId(feeds, offsets)}\ndata: ${line}\n\n`;
    }
    offsets[feed] = next;
    return text;
  }

  async function follow(feed: Feed, index: number): Promise<void> {
    while (!stream.closed.aborted) {
      const batch = await feed.read(offsets[index], stream.closed);
      const text = print(batch, index);
      if (text !== '') await stream.write(text);
      if (offsets[index] < feed.next) await yieldTurn();
    }
  }

  // An id without data moves a browser's place too, so one that reconnects before its first event misses nothing.
  const beat = (): void => void (stream.isBlocked || stream.write(`id: ${printId(feeds, offsets)}\n\n`));
  const heartbeat = setInterval(beat, HEARTBEAT_MS);
  beat();
  await Promise.allSettled(feeds.map((feed, index) => follow(feed, index).finally(() => stream.close())));
  clearInterval(heartbeat);
}
