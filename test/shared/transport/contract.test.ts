import { createLogger, openLog } from '../../../services/cli/open-log';
import { keyAt, MAX_VALUE_BYTES, RecordsBuilder, valueAt } from '../../../shared/transport/records';
import { OffsetOutOfRange } from '../../../shared/transport/transport';
import { partitionOf } from '../../../shared/wire/partition';
import { afterTest, LOGS } from '../../logs';

const STAGE = { name: 'contract', input: 'clinical-events', output: 'risk-scores' };
const ENTERED = Date.now() - 1000;
const bytes = (text) => Buffer.from(text);
const at = (input) => ({ input, output: 0, flags: `flags ${input}` });
const change = (patient, head, log, more = {}) => ({
  patient,
  head: bytes(head),
  log: bytes(log),
  replacesLog: false,
  expires: null,
  ...more,
});

function records(...pairs) {
  const builder = new RecordsBuilder();
  for (const [key, value] of pairs) builder.addBytes(key, bytes(value), ENTERED);
  return builder;
}

async function readAll(log, from = 0) {
  const { end } = await log.range();
  const all = [];
  for (let offset = from; offset < end;) {
    const batch = await log.read(offset);
    for (let index = 0; index < batch.count; index++) {
      const { offsets, timestamps } = batch;
      all.push({
        key: keyAt(batch, index),
        value: String(valueAt(batch, index)),
        offset: offsets[index],
        timestamp: timestamps[index],
      });
    }
    offset = batch.next;
  }
  return all;
}

/** Runs `work` on partition 0 until it has succeeded or an assertion has failed, and leaves the group. */
async function claimed(transport, work) {
  let membership;
  try {
    return await new Promise((resolve, reject) => {
      membership = transport.join(STAGE, async (claim) => {
        if (claim.partition === 0)
          await work(claim).then(resolve, (error) =>
            error.message === 'on purpose' ? Promise.reject(error) : reject(error),
          );
        if (!claim.revoked.aborted) await new Promise((done) => claim.revoked.addEventListener('abort', done));
      });
    });
  } finally {
    await membership.leave();
  }
}

describe.each(Object.keys(LOGS))('the %s transport', (kind) => {
  let options, transport;
  const open = async () => (await openLog(options, 'serve', createLogger('silent'))).transport;

  beforeEach(async () => {
    options = await LOGS[kind]();
    transport = await open();
    afterTest(() => transport.close());
  });

  test("keeps each key's records in order, in the key's partition, through a restart", async () => {
    const keys = ['a', 'b', '100:48069', 'Zoë\u0000'];
    const sent = Array.from({ length: 3000 }, (_, index) => ({
      key: keys[index % 4],
      value: String(index).padEnd(300),
    }));
    const publishing = sent.map(({ key, value }) => transport.publish('clinical-events', key, bytes(value)));
    await transport.close();
    await Promise.all(publishing);
    transport = await open();

    expect(await transport.isReady()).toBe(true);
    for (const key of keys) {
      const log = transport.log('clinical-events', partitionOf(key, transport.partitions));
      const all = await readAll(log);
      const values = (list) => list.filter((each) => each.key === key).map(({ value }) => value);
      expect(values(all)).toEqual(values(sent));
      expect(await readAll(log, all[7].offset)).toEqual(all.slice(7));
    }
  });

  test('takes a value of the greatest size, and refuses a larger one alone', async () => {
    const publishing = [MAX_VALUE_BYTES + 1, MAX_VALUE_BYTES].map(async (size) =>
      transport.publish('dead-letters', 'a', Buffer.alloc(size, 'x')),
    );
    expect((await Promise.allSettled(publishing)).map(({ status }) => status)).toEqual(['rejected', 'fulfilled']);
    const all = await readAll(transport.log('dead-letters', partitionOf('a', transport.partitions)));
    expect(all.map(({ value }) => value.length)).toEqual([MAX_VALUE_BYTES]);
  });

  test('a read waits for a record or its signal, and refuses an offset past the end', async () => {
    const log = transport.log('clinical-events', partitionOf('a', transport.partitions));
    const giveUp = new AbortController();
    const abandoned = log.read(0, giveUp.signal);
    giveUp.abort();
    expect(await abandoned).toMatchObject({ count: 0, next: 0 });

    const waiting = (async () => {
      for (;;) {
        const batch = await log.read(0);
        if (batch.count > 0) return batch;
      }
    })();
    await transport.publish('clinical-events', 'a', bytes('one'));
    expect(await waiting).toMatchObject({ count: 1, next: 1, end: 1 });
    await expect(log.read(5)).rejects.toThrow(OffsetOutOfRange);
  });

  test('commits outputs with the offset, and claims anew after a failure', async () => {
    let after;
    await claimed(transport, async (claim) => {
      if (after === undefined) {
        expect(claim).toMatchObject({ committed: null, outputEnd: (await claim.output.range()).end });
        after = await claim.commit(records(['a', 'first'], ['b', 'second']), 3);
        await claim.commit(records(), 5);
        throw new Error('on purpose');
      }
      expect(claim.committed).toBe(5);
      await claim.commit(records(['a', 'third']), 6);
    });
    const outputEnd = await claimed(transport, async (claim) => {
      expect(claim.committed).toBe(6);
      return claim.outputEnd;
    });

    const all = await readAll(transport.log('risk-scores', 0));
    expect(all.map(({ value }) => value)).toEqual(['first', 'second', 'third']);
    expect(all.map(({ offset }) => offset < after)).toEqual([true, true, false]);
    expect(all[2].offset).toBeLessThan(outputEnd);
    expect(all[2].timestamp).toBe(ENTERED);
  });

  test('stores states: appends, replaces, deletes, expires and resets', async () => {
    const load = async (store, ...patients) =>
      (await store.load(patients)).map((state) => state && `${state.head}|${state.log}`);
    await claimed(transport, async ({ store }) => {
      expect(store.position).toBeNull();
      const first = [
        change('a', 'h1', 'x'),
        change('ab', 'h', 'y', { expires: 10 }),
        change('c', 'h', 'z', { expires: 20 }),
        change('d\u0000é', '', ''),
      ];
      void store.write(at(1), first, []);
      expect(await load(store, 'ab', 'nobody', 'a', 'd\u0000é')).toEqual(['h|y', undefined, 'h1|x', '|']);
      expect(await store.expired(9, 10)).toEqual([]);
      expect(await store.expired(20, 1)).toEqual(['ab']);
      expect(await store.expired(20, 10)).toEqual(['ab', 'c']);
      await store.write(
        at(2),
        [change('a', 'h2', 'X'), change('ab', 'h', 'Y', { replacesLog: true }), change('c', 'new', 'Z')],
        ['c'],
      );
    });
    await claimed(transport, async ({ store }) => {
      expect(store.position).toEqual(at(2));
      expect(await load(store, 'a', 'ab', 'c')).toEqual(['h2|xX', 'h|Y', 'new|Z']);
      expect(await store.expired(1e15, 10)).toEqual([]);
      await store.write(at(3), [change('c', 'h', '', { expires: 5 })], ['a']);
      expect(await load(store, 'a', 'c')).toEqual([undefined, 'h|Z']);
      await store.reset();
      expect(await load(store, 'ab', 'c')).toEqual([undefined, undefined]);
      expect(await store.expired(1e15, 10)).toEqual([]);
    });
    await claimed(transport, async ({ store }) => expect(store.position).toBeNull());
  });
});
