import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createLogger, openLog } from '../services/cli/open-log';
import { follow } from '../shared/runner/follow';
import { sharedServers } from './servers';

const undoings = [];

/** Undoes something when the test ends, in the reverse order of the calls. */
export function afterTest(undo) {
  undoings.push(undo);
}

afterEach(async () => {
  for (const undo of undoings.splice(0).reverse()) await undo();
});

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'vitalgate-test-'));
  afterTest(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The options of a fresh, empty log of each kind. */
export const LOGS = {
  embedded: async () => ({ data: temporaryFolder() }),
  kafka: async () => ({ ...(await sharedServers()), topicPrefix: `${randomUUID()}.`, partitions: 2 }),
};

/** Opens the log until the test ends. Only a `serve` needs Redis. */
export async function connect(options, use = 'write') {
  const log = await openLog(use === 'serve' ? options : { ...options, redis: undefined }, use, createLogger('silent'));
  afterTest(() => log.transport.close());
  return log;
}

/** Resolves to the first truthy result of `check`. */
export async function until(check, limitMs = 90_000) {
  const late = new Error(`waited in vain for ${check}`);
  for (const deadline = Date.now() + limitMs; Date.now() < deadline; await sleep(25)) {
    const result = await check();
    if (result) return result;
  }
  throw late;
}

export function publish({ transport, wire }, messages) {
  const codec = wire['clinical-events'];
  return Promise.all(messages.map((each) => transport.publish('clinical-events', each.patient, codec.encode(each))));
}

/** All that a topic holds, once that is at least `count` records. */
export function read(log, topic, count = 0) {
  return until(async () => {
    const all = [];
    await follow(log, topic, { fromBeginning: true, exitAtEnd: true }, (records) => void all.push(...records));
    return all.length >= count && all;
  });
}
