import fc from 'fast-check';
import { Kafka, logLevel, Partitioners } from 'kafkajs';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { assignPartitions } from '../../../../shared/transport/kafka/assign';
import { keepNewerLeaders } from '../../../../shared/transport/kafka/metadata';
import { COMPRESSIONS } from '../../../../shared/transport/kafka/options';
import { RecordsBuilder } from '../../../../shared/transport/records';
import { OffsetOutOfRange, SnapshotLost } from '../../../../shared/transport/transport';
import { partitionOf } from '../../../../shared/wire/partition';
import { stockJava } from '../../../java/stock';
import { afterTest, LOGS, until } from '../../../logs';
import { open, readAll, valuesOf } from './client';

const STAGE = { name: 'stage', input: 'clinical-events', output: 'risk-scores' };
let options, stock, admin;
const named = (topic) => options.topicPrefix + topic;

beforeEach(async () => {
  options = { ...(await LOGS.kafka()), partitions: 1 };
  const retry = { initialRetryTime: 10, maxRetryTime: 200, retries: 100 };
  stock = new Kafka({ brokers: options.kafka, logLevel: logLevel.NOTHING, retry });
  admin = stock.admin();
  afterTest(() => admin.disconnect());
});

function outputs(...values) {
  const records = new RecordsBuilder();
  for (const value of values) records.addBytes('key', Buffer.from(value), Date.now());
  return records;
}

/** Joins the stage's group, and gathers the claims that it is handed. */
async function member(more = {}, lingering = undefined) {
  const transport = await open({ ...options, ...more });
  const claims = [];
  const membership = transport.join(STAGE, async (claim) => {
    claims.push(claim);
    if (!claim.revoked.aborted) await once(claim.revoked, 'abort');
    await lingering;
  });
  afterTest(() => membership.leave());
  const held = () => claims.filter(({ revoked }) => !revoked.aborted);
  return { transport, membership, claims, held };
}

async function transaction(transactionalId, topic, ...values) {
  const createPartitioner = Partitioners.DefaultPartitioner;
  const producer = stock.producer({ transactionalId: named(transactionalId), createPartitioner });
  afterTest(() => producer.disconnect());
  await producer.connect();
  const open = await producer.transaction();
  await open.send({ topic: named(topic), messages: values.map((value) => ({ key: Buffer.alloc(4), value })) });
  return open;
}

test("Java's clients and ours read each other's codecs, and agree on partitions", async () => {
  options.partitions = 3;
  const key = [...'abcdefghijklmnop'].find((each) => partitionOf(each, 3) === 0);
  const ours = COMPRESSIONS.map((codec) => `${codec} `.repeat(20_000) + codec);
  let transport;
  for (const [index, compression] of COMPRESSIONS.entries()) {
    transport = await open({ ...options, compression });
    await transport.publish('risk-scores', key, Buffer.from(ours[index]));
  }
  expect(await stockJava('kafka', options.kafka.join(), named('clinical-events'), named('risk-scores'), '5')).toEqual(
    ours,
  );
  expect(await valuesOf(transport, 'risk-scores')).toEqual(ours);

  const found = [];
  for (const partition of [0, 1, 2]) {
    const records = await readAll(transport.log('clinical-events', partition));
    expect(records.filter(({ key }) => partitionOf(key, 3) !== partition)).toEqual([]);
    found.push(...records);
  }
  expect(found).toHaveLength(5 * 40);
  for (const { key, value } of found) {
    const index = Number(/\d+$/.exec(key)[0]);
    const repeats = index === 7 && !key.startsWith('none') ? 400_000 : 20;
    expect(value === (index === 9 ? null : `${index} of `.repeat(repeats))).toBe(true);
  }
});

test('aborted records stay hidden when one transaction encloses another, whatever their keys', async () => {
  const transport = await open(options);
  const outer = await transaction('outer', 'alerts.potassium', 'aborted outer');
  await transport.publish('alerts.potassium', 'a', Buffer.from('plain'));
  await (await transaction('inner', 'alerts.potassium', 'aborted inner', 'and more')).abort();
  await (await transaction('inner', 'alerts.potassium', 'committed')).commit();
  const log = transport.log('alerts.potassium', 0);
  expect(await log.range()).toEqual({ start: 0, end: 0 });
  await outer.abort();
  await until(async () => (await log.range()).end === 8);
  expect(await valuesOf(transport, 'alerts.potassium')).toEqual(['plain', 'committed']);
  expect((await readAll(log, 3)).map(({ value }) => value)).toEqual(['committed']);
});

test('a fetch of only aborted and control records moves on to the end', async () => {
  const log = (await open(options)).log('risk-scores', 0);
  await (await transaction('only', 'risk-scores', 'x', 'y')).abort();
  await until(async () => (await log.range()).end === 3);
  expect(await log.read(0)).toMatchObject({ count: 0, next: 3, end: 3 });
});

test('work that outlasts the session keeps its claim', async () => {
  const { claims, membership } = await member({ sessionTimeout: 1500 });
  const claim = await until(() => claims[0]);
  // The passing of time is the very thing under test.
  await sleep(3500);
  await claim.commit(outputs('late'), 1);
  expect([claims.length, claim.revoked.aborted, membership.isJoined()]).toEqual([1, false, true]);
});

test('a joining member takes its share and fences the old owner, whose other claims go on', async () => {
  options.partitions = 2;
  let giveUp;
  const first = await member({}, new Promise((resolve) => (giveUp = resolve)));
  afterTest(giveUp);
  await until(() => first.held().length === 2);
  for (const claim of first.claims) await claim.commit(outputs('before'), 7);

  const second = await member();
  const heir = await until(() => second.claims[0]);
  const old = first.claims.find(({ partition }) => partition === heir.partition);
  expect(heir.committed).toBe(7);
  await expect(old.commit(outputs('zombie'), 8)).rejects.toThrow(/epoch/i);
  await expect(old.commit(outputs(), 8)).rejects.toThrow(/epoch/i);
  await expect(old.store.write({ input: 8, output: 0, flags: '' }, [], [])).rejects.toThrow(SnapshotLost);
  await heir.commit(outputs('after'), 9);
  await until(async () => (await valuesOf(first.transport, 'risk-scores', heir.partition)).join() === 'before,after');
  await until(() => first.held().length === 1);
  expect(first.claims).toHaveLength(2);

  giveUp();
  await second.membership.leave();
  expect(await until(() => first.claims[2])).toMatchObject({ partition: heir.partition, committed: 9 });
});

test('outputs of many megabytes commit together', async () => {
  const { claims, transport } = await member();
  const values = Array.from({ length: 5000 }, (_, index) => String(index).padEnd(index % 1500));
  const end = await (await until(() => claims[0])).commit(outputs(...values), 1);
  // The claim's first marker lies before them.
  expect(end).toBe(1 + values.length);
  await until(async () => (await valuesOf(transport, 'risk-scores')).join() === values.join());
});

test("a broker's word on a leader counts only if it is not older than what is known", () => {
  const metadata = (id, leaders, epochs) => ({ topics: new Map([['t', { id, leaders, epochs }]]) });
  const leaders = (id) =>
    keepNewerLeaders(metadata(id, [1, 1], [4, 7]), metadata('a', [2, 3], [5, 6])).topics.get('t').leaders;
  expect([leaders('a'), leaders('made again')]).toEqual([
    [2, 1],
    [1, 1],
  ]);
});

test('partitions are shared evenly, and stay where they can', () => {
  const holdings = fc.array(fc.uniqueArray(fc.nat(14)), { minLength: 1, maxLength: 6 });
  fc.assert(
    fc.property(holdings, fc.integer({ min: 1, max: 12 }), (held, partitions) => {
      const assigned = assignPartitions(new Map(held.map((each, index) => [`m${index}`, each])), partitions);
      const sizes = [...assigned.values()].map((share) => share.length);
      expect([...assigned.values()].flat().sort((a, b) => a - b)).toEqual([...Array(partitions).keys()]);
      expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(1);
      expect(assignPartitions(assigned, partitions)).toEqual(assigned);
    }),
    { seed: 1 },
  );
});

describe('topics', () => {
  const create = (topic, numPartitions, settings = {}) => {
    const configEntries = Object.entries(settings).map(([name, value]) => ({ name, value }));
    return admin.createTopics({
      waitForLeaders: false,
      topics: [{ topic: named(topic), numPartitions, configEntries }],
    });
  };
  const listed = (topic) => until(async () => (await admin.listTopics()).includes(named(topic)));

  test('are made once by many starters, with long retention and the partitions of one that exists', async () => {
    await create('clinical-events', 3);
    await listed('clinical-events');
    const transports = await Promise.all([1, 2, 3].map(() => open({ ...options, partitions: undefined })));
    expect(transports.map(({ partitions }) => partitions)).toEqual([3, 3, 3]);
    const { resources } = await admin.describeConfigs({
      resources: [{ type: 2, name: named('risk-scores'), configNames: ['retention.ms'] }],
    });
    expect(resources[0].configEntries[0].configValue).toBe(String(90 * 86_400_000));
  });

  test.each([
    [2, {}, /risk-scores has 2 partitions, where 1/],
    [1, { 'cleanup.policy': 'compact,delete' }, /risk-scores is compacted/],
    [1, { 'max.message.bytes': '1000' }, /max\.message\.bytes/],
  ])('are refused with %d partitions and %j', async (partitions, settings, message) => {
    await create('risk-scores', partitions, settings);
    await expect(open(options)).rejects.toThrow(message);
  });

  test('one that refuses old timestamps still takes the outputs of a backlog', async () => {
    await create('risk-scores', 1, { 'message.timestamp.before.max.ms': '3600000' });
    await listed('risk-scores');
    const { transport, claims } = await member();
    const records = new RecordsBuilder();
    records.addBytes('key', Buffer.from('late'), Date.now() - 7_200_000);
    await (await until(() => claims[0])).commit(records, 1);
    await until(async () => (await valuesOf(transport, 'risk-scores')).includes('late'));
  });

  test('one that is made again gets no old snapshot, and ends its readers', async () => {
    const first = await member();
    await (await until(() => first.claims[0])).store.write({ input: 0, output: 0, flags: '' }, [], []);
    const log = first.transport.log('clinical-events', 0);
    await first.membership.leave();
    await admin.deleteTopics({ topics: [named('clinical-events')] });
    await until(async () => !(await first.transport.isReady()));
    const second = await member();
    expect((await until(() => second.claims[0])).store.position).toBeNull();
    await expect(log.read(0)).rejects.toThrow(OffsetOutOfRange);
  });
});

test.each([
  [{ kafka: ['localhost'] }, /host:port/],
  [{ topicPrefix: 'a b' }, /--topic-prefix/],
  [{ kafkaUser: 'me' }, /--kafka-sasl/],
  [{ kafkaCert: 'cert.pem' }, /--kafka-key/],
  [{ kafkaCa: 'no-such-file.pem' }, /no-such-file/],
  [{ redis: 'localhost:6379' }, /redis:\/\//],
])('%j is refused with advice', async (changes, message) => {
  await expect(open({ ...options, ...changes })).rejects.toMatchObject({
    name: 'UserError',
    message: expect.stringMatching(message),
  });
});

test('a claim begins with a marker, and writes another after its last outputs, in case the broker lost one', async () => {
  const { claims } = await member();
  const claim = await until(() => claims[0]);
  expect(claim.outputEnd).toBe(1);
  const end = await claim.commit(outputs('alert'), 1);
  await until(async () => (await claim.output.range()).end === end + 2);
  expect(claim.revoked.aborted).toBe(false);
});
