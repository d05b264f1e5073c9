import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { open } from 'lmdb';
import { messageOf, UserError } from '../../shared/errors';
import type { History } from '../../shared/history/history';
import { DAY_MS } from '../../shared/time';
import type { Wire } from '../../shared/wire/codec';
import { withLog } from './open-log';
import type { PublishOptions } from './publish-options';

/** One window is read while the one before it is stored. */
const WINDOW_BYTES = 1024 * 1024;

/** De-identified data spreads its patients over a century. */
const LONGEST_SILENCE_MS = DAY_MS;

interface Encoded {
  patient: string;
  known: number;
  value: Buffer;
}

/** Publishes the histories' messages on `clinical-events`, and resolves to their count once all are durable. */
export function publishHistory(histories: History[], options: PublishOptions): Promise<number> {
  return withLog(options, 'write', async ({ transport, wire }) => {
    const messages = encode(histories, wire);
    let count = 0;
    let bytes = 0;
    let window = new Set<Promise<void>>();
    let previous = new Set<Promise<void>>();
    const failed = new AbortController();
    const fail = (error: unknown): void =>
      failed.abort(new UserError(`only part of the history was published: ${messageOf(error)}`));

    for await (const group of options.speed ? pace(inKnownOrder(messages), options.speed) : messages) {
      for (const { patient, value } of group) {
        const stored = transport.publish('clinical-events', patient, value);
        if (!window.has(stored)) stored.catch(fail);
        window.add(stored);
        count++;
        bytes += value.length;
        if (bytes < WINDOW_BYTES) continue;
        await Promise.allSettled(previous);
        [previous, window, bytes] = [window, new Set(), 0];
      }
      failed.signal.throwIfAborted();
    }
    await Promise.allSettled([...previous, ...window]);
    failed.signal.throwIfAborted();
    return count;
  });
}

async function* encode(histories: History[], wire: Wire): AsyncGenerator<Encoded[]> {
  const codec = wire['clinical-events'];
  for (const history of histories) {
    for await (const { patient, messages } of history.patients()) {
      yield messages.map((message) => ({ patient, known: message.known, value: codec.encode(message) }));
    }
  }
}

/** Sorts on disk. Messages that became known together keep their order. */
async function* inKnownOrder(groups: AsyncIterable<Encoded[]>): AsyncGenerator<Encoded> {
  const folder = mkdtempSync(join(tmpdir(), 'vitalgate-'));
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  const sorted = open<Encoded, [number, number]>({
    path: folder,
    noSubdir: false,
    noSync: true,
    overlappingSync: false,
  });
  // The open file lives on without a name, so no patient data is left behind however this process ends.
  if (process.platform !== 'win32') remove();
  try {
    let sequence = 0;
    let stored: Promise<unknown> = Promise.resolve();
    let bytes = 0;
    for await (const group of groups) {
      for (const message of group) {
        stored = sorted.put([message.known, sequence++], message);
        bytes += message.value.length;
      }
      if (bytes < 16 * WINDOW_BYTES) continue;
      await stored;
      bytes = 0;
    }
    await stored;
    for (const { value } of sorted.getRange()) yield value;
  } finally {
    await sorted.close();
    remove();
  }
}

async function* pace(messages: AsyncIterable<Encoded>, speed: number): AsyncGenerator<Encoded[]> {
  let due: number | undefined;
  let known = -Infinity;
  for await (const message of messages) {
    const silence = message.known - known;
    due = (due ?? performance.now()) + (silence > LONGEST_SILENCE_MS ? 0 : silence / speed);
    known = message.known;
    const wait = due - performance.now();
    if (wait >= 1) await sleep(wait);
    yield [message];
  }
}
