import { Redis } from 'ioredis';
import { Kafka, logLevel } from 'kafkajs';
import { setTimeout as sleep } from 'node:timers/promises';
import { startServers } from '../../infra/servers';
import { clinicalEvent } from '../../shared/events/event';
import { Random } from '../../shared/random';
import { syntheticIcu } from '../../shared/synthetic/icu';
import { afterTest, connect, publish, read, until } from '../logs';
import { expectAlertsToFollow, expectPublished, launchServe, replayed, START, startServe } from './live';

// FAULTS=200 SEED=7 BROKERS=3 npx jest each-alert-once
const SEED = Number(process.env.SEED ?? 1);
const BROKERS = Number(process.env.BROKERS ?? 1);
const MESSAGES_PER_FAULT = 400;

let servers;
beforeAll(async () => (servers = await startServers({ brokers: BROKERS })), 120_000);
afterAll(() => servers?.stop());

const settings = (topicPrefix) => ({
  kafka: servers.kafka.brokers,
  redis: servers.redis.url,
  topicPrefix,
  partitions: 2,
  sessionTimeout: 2000,
  snapshotSeconds: 0.3,
});

/** Each fault may leave any number of workers, in any state but frozen. The sleeps choose moments, and await nothing. */
const FAULTS = {
  async 'a worker killed'({ workers, random, hire }) {
    await workers.splice(random.below(workers.length), 1)[0].end('SIGKILL');
    hire();
  },
  async 'a worker frozen past its timeout'({ workers, hire, settle }) {
    const frozen = workers.shift();
    frozen.child.kill('SIGSTOP');
    if (workers.length === 0) hire();
    // Others have taken over all its partitions when everything is scored.
    await settle();
    frozen.child.kill('SIGCONT');
    workers.push(frozen);
  },
  async 'a worker joining'({ workers, hire }) {
    if (workers.length > 1) await workers.shift().end('SIGTERM');
    await hire().url();
  },
  async 'a worker leaving'({ workers, hire }) {
    if (workers.length === 1) await hire().url();
    const leaving = workers.shift();
    await leaving.url();
    expect(await leaving.end('SIGTERM')).toBe(0);
  },
  'Redis emptied': () => servers.redis.empty(),
  async 'Redis restarted'({ random }) {
    await servers.redis.save();
    await servers.redis.stop();
    await sleep(random.below(1000));
    await servers.redis.start();
  },
  async 'Redis rolled back'({ settle }) {
    await servers.redis.save();
    await settle();
    await servers.redis.kill();
    await servers.redis.start();
  },
  async 'a broker restarted'({ random, holdFeed, settle }) {
    if (BROKERS > 1) {
      const broker = servers.kafka.nodes[random.below(BROKERS)];
      await (random.below(2) ? broker.kill() : broker.stop());
      // The others take over, under the feed.
      await settle();
      return broker.start();
    }
    // A sender cannot know whether a broker that died had stored its message, and a resend is scored again.
    await holdFeed(async () => {
      await (random.below(2) ? servers.kafka.kill() : servers.kafka.stop());
      await servers.kafka.start();
    });
  },
  'a poison message': ({ log, random, poisons }) => {
    const poison = Buffer.from(`poison ${poisons.length}`);
    poisons.push(poison);
    return log.transport.publish('clinical-events', `p${random.below(10)}`, poison);
  },
};
const COUNT = Number(process.env.FAULTS ?? Object.keys(FAULTS).length);

test(
  `${COUNT} faults of seed ${SEED} lose and double no score or alert`,
  async () => {
    const random = new Random(SEED);
    const options = settings('faults.');
    const log = await connect(options);
    const messages = syntheticIcu({ beds: 30, hours: 12 * COUNT, seed: SEED, start: START }).slice(
      0,
      COUNT * MESSAGES_PER_FAULT,
    );
    const expected = replayed(messages);

    let sent = 0;
    let feeding = Promise.resolve();
    const inTurn = (action) => (feeding = feeding.then(action));
    async function feed(end) {
      while (sent < end) {
        await inTurn(() => publish(log, messages.slice(sent, (sent = Math.min(end, sent + 8)))));
        await sleep(15);
      }
    }

    let slice;
    const workers = [];
    const situation = {
      ...{ log, random, workers, poisons: [], holdFeed: inTurn },
      hire: () => (workers.push(launchServe(options)), workers.at(-1)),
      async settle() {
        await slice;
        const known = messages[sent - 1].known;
        const due = expected['risk-scores'].filter((score) => score.known < known).length;
        await until(async () => (await scored()) >= due);
      },
    };
    const positions = [0, 0];
    let scores = 0;
    async function scored() {
      for (const partition of positions.keys()) {
        const partitionLog = log.transport.log('risk-scores', partition);
        if (positions[partition] >= (await partitionLog.range()).end) continue;
        const { count, next } = await partitionLog.read(positions[partition]);
        scores += count;
        positions[partition] = next;
      }
      return scores;
    }

    await situation.hire().url();
    const history = [];
    for (let names = []; history.length < COUNT;) {
      if (names.length === 0) names = random.shuffled(Object.keys(FAULTS));
      const name = names.pop();
      history.push(name);
      slice = feed(Math.floor((history.length * messages.length) / COUNT));
      await sleep(random.below(600));
      try {
        await FAULTS[name](situation);
        // Every third fault or so strikes while the system is still recovering from the last.
        await (random.below(3) === 0 ? slice : situation.settle());
        expect(workers.map(({ child }) => child.exitCode)).toEqual(workers.map(() => null));
      } catch (error) {
        throw new Error(
          `after ${history.join(', ')}:\n${workers.map(({ stderr }) => stderr.slice(-4000)).join('\n')}`,
          { cause: error },
        );
      }
    }

    await expectPublished(log, expected, async () => {
      await until(
        async () => new Set((await read(log, 'dead-letters')).map(({ id }) => id)).size >= situation.poisons.length,
      );
      await Promise.all(workers.map((worker) => worker.end('SIGTERM')));
    });
    const letters = new Map((await read(log, 'dead-letters')).map(({ id, bytes }) => [id, String(bytes)]));
    expect([...letters.values()].sort()).toEqual(situation.poisons.map(String).sort());
    const alerts = expected['alerts.mortality'].length + expected['alerts.potassium'].length;
    expect(alerts).toBeGreaterThan(0);
    if (process.env.FAULTS)
      process.stderr.write(`${COUNT} faults, ${expected['risk-scores'].length} scores, ${alerts} alerts\n`);
  },
  120_000 + COUNT * 20_000,
);

const result = (patient, type, number, known = START) => ({
  patient,
  known,
  events: [clinicalEvent(type, { number }, known)],
});

test('new thresholds with an emptied Redis leave no alert unsent, doubled or open for ever', async () => {
  const options = settings('thresholds.');
  const messages = syntheticIcu({ beds: 10, hours: 12, seed: 4, start: START });
  const [early, late] = [messages.slice(0, messages.length >> 1), messages.slice(messages.length >> 1)];
  const eager = { mortalityThresholds: { resolve: 0, warning: 0, critical: 1 }, criticalLow: 3.2 };
  const calm = { mortalityThresholds: { resolve: 1, warning: 1, critical: 1 }, criticalHigh: 5.5 };
  const measured = async (log) =>
    (await read(log, 'alerts.potassium')).filter(({ patient }) => patient === 'low' || patient === 'high');

  const first = await startServe({ ...options, ...eager });
  await publish(first, [...early, result('low', 'potassium', 3), result('high', 'potassium', 5.7)]);
  const earlyScores = replayed(early, eager)['risk-scores'];
  await read(first, 'risk-scores', earlyScores.length + 2);
  const raised = await expectAlertsToFollow(first, earlyScores);
  expect(raised.length).toBeGreaterThan(5);
  await until(async () => (await measured(first)).length > 0);
  await first.stop();
  await servers.redis.empty();

  const second = await startServe({ ...options, ...calm });
  await publish(second, [
    ...late,
    result('low', 'potassium', 4, START + 1000),
    result('high', 'heart-rate', 80, START + 1000),
  ]);
  const alerts = await expectAlertsToFollow(second, replayed(messages, calm)['risk-scores'].slice(earlyScores.length));
  expect(new Set(alerts.map(({ id }) => id))).toEqual(new Set(raised.map(({ id }) => id)));
  await until(async () => (await measured(second)).length >= 3);
  expect(
    (await measured(second)).map(({ patient, revision, status }) => `${patient} ${revision} ${status}`).sort(),
  ).toEqual(['high 1 raised', 'low 1 raised', 'low 2 resolved']);
});

test('a critical result alerts while Redis is full', async () => {
  const server = await startServe({ ...settings('full.'), partitions: 1 });
  const isReady = async () => (await fetch(`${server.url}/readyz`)).ok;
  await until(isReady);
  const redis = new Redis(servers.redis.url);
  afterTest(() => redis.config('SET', 'maxmemory', 0).finally(() => redis.disconnect()));
  await redis.config('SET', 'maxmemory', 1);
  await publish(server, [result('a', 'potassium', 7)]);
  await until(async () => /OOM/.test(await redis.info('errorstats')) && !(await isReady()));
  // Long enough for a snapshot to be refused.
  await sleep(1500);
  await publish(server, [result('b', 'potassium', 7)]);
  expect((await read(server, 'alerts.potassium', 2)).map(({ patient }) => patient)).toEqual(['a', 'b']);

  await server.stop();
  const next = await startServe({ ...settings('full.'), partitions: 1 });
  await publish(next, [result('c', 'potassium', 7)]);
  expect((await read(next, 'alerts.potassium', 3)).map(({ patient }) => patient)).toEqual(['a', 'b', 'c']);
});

test('a critical result alerts while Redis is down, and scores say so when the log no longer holds the stay', async () => {
  const options = { ...settings('outage.'), partitions: 1 };
  const server = await startServe(options);
  const ready = async () => (await fetch(`${server.url}/readyz`)).ok;
  await publish(server, [result('a', 'heart-rate', 80)]);
  await read(server, 'risk-scores', 1);
  await until(ready);

  await servers.redis.kill();
  await publish(server, [result('b', 'potassium', 7)]);
  expect(await read(server, 'alerts.potassium', 1)).toMatchObject([{ patient: 'b', severity: 'critical' }]);
  await read(server, 'risk-scores', 2);
  await until(async () => !(await ready()));
  await servers.redis.start();
  await server.stop();

  await servers.redis.empty();
  const admin = new Kafka({ brokers: options.kafka, logLevel: logLevel.NOTHING }).admin();
  await admin.fetchTopicOffsets('outage.clinical-events');
  await admin
    .deleteTopicRecords({ topic: 'outage.clinical-events', partitions: [{ partition: 0, offset: '1' }] })
    .finally(() => admin.disconnect());
  const next = await startServe(options, 'helstm');
  await publish(next, [result('a', 'heart-rate', 90, START + 1000)]);
  expect((await read(next, 'risk-scores', 3)).map(({ historyLost }) => historyLost)).toEqual([false, false, true]);
});
