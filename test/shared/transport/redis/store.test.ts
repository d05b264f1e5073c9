import { Redis } from 'ioredis';
import { randomUUID } from 'node:crypto';
import { RedisConnection } from '../../../../shared/transport/redis/connect';
import { RedisStore } from '../../../../shared/transport/redis/store';
import { SnapshotLost } from '../../../../shared/transport/transport';
import { afterTest } from '../../../logs';
import { sharedServers } from '../../../servers';
import { faultyProxy } from '../proxy';

let url, raw, owner;

beforeEach(async () => {
  url = (await sharedServers()).redis;
  raw = new Redis(url);
  afterTest(() => raw.disconnect());
  owner = { name: randomUUID(), inputId: 'in', outputId: 'out' };
});

const PATIENTS = Array.from({ length: 1200 }, (_, index) => `p${index}`);
const at = (input) => ({ input, output: 10 * input, flags: '' });
const keys = () => raw.keys(`*${owner.name}*`);

function claim(changes = {}, redis = url) {
  const connection = new RedisConnection({ redis });
  afterTest(() => connection.close());
  return RedisStore.claim(connection, { ...owner, ...changes });
}

function append(store, step, patients = PATIENTS) {
  const bytes = Buffer.from(String(step));
  const changes = patients.map((patient) => ({ patient, head: bytes, log: bytes, replacesLog: false, expires: null }));
  return store.write(at(step), changes, []);
}

/** The distinct states that the patients have. */
async function states(store, patients = PATIENTS) {
  return [...new Set((await store.load(patients)).map((state) => state && `${state.head}|${state.log}`))];
}

const through = async (judge) => `redis://127.0.0.1:${await faultyProxy(Number(new URL(url).port), judge)}`;
const isCall = (chunk) => chunk.includes(owner.name);

test.each(['lose the answer', 'cut'])('a write is applied once when each of its calls meets "%s"', async (fault) => {
  let calls = 0;
  const store = await claim({}, await through((chunk) => (isCall(chunk) && calls++ % 2 === 0 ? fault : undefined)));
  await append(store, 1);
  await append(store, 2);
  expect(await states(store)).toEqual(['2|12']);
  expect(calls).toBeGreaterThan(28);
});

test('an owner that dies at any call leaves the old snapshot or the new one, whole', async () => {
  const outcomes = [];
  for (let last = 0; last < 7; last++) {
    owner.name = randomUUID();
    let callsLeft = Infinity;
    let die;
    const dead = new Promise((resolve) => (die = resolve));
    const store = await claim(
      {},
      await through((chunk) => (isCall(chunk) && callsLeft-- <= 0 ? (die(), 'hold') : undefined)),
    );
    await append(store, 1);
    callsLeft = last;
    append(store, 2).catch(() => undefined);
    await dead;
    const heir = await claim();
    await append(heir, 3);
    outcomes.push(`${heir.position.input} ${await states(heir)}`);
  }
  expect(outcomes).toEqual([...Array(4).fill('1 3|13'), ...Array(3).fill('2 3|123')]);
});

test('a call that gets no answer fails at its time limit, with no patient data in the error', async () => {
  let isMute = false;
  const store = await claim({}, await through(() => (isMute ? 'hold' : undefined)));
  isMute = true;
  const error = await store.load(['Jane']).catch((error) => error);
  expect(error.message).toMatch(/timed out/);
  expect(JSON.stringify(error)).not.toContain('Jane');
});

test('an old owner can neither write nor read', async () => {
  const [first, second, heir] = [await claim(), await claim(), await claim()];
  await append(heir, 1);
  await expect(append(first, 2)).rejects.toThrow(SnapshotLost);
  await expect(second.load(['p1'])).rejects.toThrow(SnapshotLost);
  expect(await states(heir)).toEqual(['1|1']);
});

test('an emptied store is not taken for a new patient', async () => {
  const store = await claim();
  await append(store, 1);
  await raw.del(await keys());
  await expect(store.load(['p1'])).rejects.toThrow(SnapshotLost);
  expect((await claim()).position).toBeNull();
});

test('a store that was rolled back is found out, and the next claim starts from there', async () => {
  const store = await claim();
  await append(store, 1, ['a']);
  const dumps = await Promise.all((await keys()).map(async (key) => [key, await raw.dumpBuffer(key)]));
  await append(store, 2, ['a']);
  for (const [key, dump] of dumps) await raw.restore(key, 0, dump, 'REPLACE');
  await expect(append(store, 3, ['a'])).rejects.toThrow(SnapshotLost);
  const heir = await claim();
  expect([heir.position, await states(heir, ['a'])]).toEqual([at(1), ['1|1']]);
});

test('one evicted log voids the snapshot, even after more was appended', async () => {
  const store = await claim();
  await append(store, 1, ['a', 'b']);
  await raw.del((await keys()).find((key) => key.endsWith(':log:a')));
  await append(store, 2, ['a', 'b']);
  await expect(store.load(['a'])).rejects.toThrow(SnapshotLost);
  expect((await claim()).position).toBeNull();
  expect(await keys()).toHaveLength(1);
});

test('offsets of a topic that was made again are not trusted', async () => {
  await append(await claim(), 1);
  expect((await claim({ outputId: 'new' })).position).toEqual({ ...at(1), output: 0 });
  const store = await claim({ inputId: 'new' });
  expect([store.position, await states(store)]).toEqual([null, [undefined]]);
});
