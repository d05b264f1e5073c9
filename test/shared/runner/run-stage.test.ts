import { Kafka, logLevel } from 'kafkajs';
import { DAY_MS } from '../../../shared/time';
import { RecordsBuilder } from '../../../shared/transport/records';
import { partitionOf } from '../../../shared/wire/partition';
import { afterTest, connect, LOGS, publish, read, until } from '../../logs';
import {
  emptied,
  except,
  message,
  NEEDS_LOG,
  neverStoring,
  outputs,
  SETTLES,
  start,
  summingStage,
  THROWS,
  withStore,
} from './summing-stage';

/** Publishes messages, and runs a stage until the topic has `count` outputs. */
async function run(log, messages, count, options) {
  await publish(log, messages);
  const service = start(log, options);
  await outputs(log, count);
  await service.stop();
  return outputs(log, count);
}

afterEach(() => jest.restoreAllMocks());

describe.each(Object.keys(LOGS))('a stage on the %s transport', (kind) => {
  let log;
  beforeEach(async () => (log = await connect(await LOGS[kind](), 'serve')));

  test('takes up where it left off: with its snapshot, an old one, or none', async () => {
    await run(log, [message('a', 1), message('b', 10)], 2);
    await run(log, [message('a', 2)], 3, { alter: neverStoring });
    await run(log, [message('a', 3), message('b', 20)], 5);
    expect(await run(log, [message('a', NEEDS_LOG), message('b', 30)], 7, { alter: emptied })).toEqual({
      a: ['1:1', '2:3', '3:6', '4:1+2+3+7'],
      b: ['1:10', '2:30', '3:60'],
    });
  });

  test('dead-letters what it cannot read or apply, and goes on with nothing half-applied', async () => {
    await run(log, [message('a', 1)], 1);
    const valid = log.wire['clinical-events'].encode(message('a', 1));
    const unknownSchema = Buffer.concat([valid.subarray(0, 2), Buffer.alloc(8, 1), valid.subarray(10)]);
    const pastSafe = Buffer.concat([
      valid.subarray(0, 12),
      Buffer.from('feffffffffffffff7f', 'hex'),
      valid.subarray(13),
    ]);
    const unreadable = [Buffer.from('not Avro'), unknownSchema, pastSafe];
    for (const value of unreadable) await log.transport.publish('clinical-events', 'a', value);
    const partlyGood = message('a', NaN, 4);
    const messages = [message('a', 2), message('a', 100, THROWS), message('b', 5), partlyGood, message('', 1)];

    expect(await run(log, messages, 4, { alter: neverStoring })).toEqual({ a: ['1:1', '2:3', '3:7'], b: ['1:5'] });
    expect((await run(log, [message('a', NEEDS_LOG)], 5)).a.at(-1)).toBe('4:1+2+4+7');

    const letters = await read(log, 'dead-letters');
    expect(new Set(letters.map(({ id }) => id)).size).toBe(6);
    expect(letters).toHaveLength(6);
    const ofA = letters.filter(({ patient }) => patient === 'a');
    expect(ofA.slice(0, 3).map(({ bytes }) => bytes)).toEqual(unreadable);
    expect(ofA[0].position).toBe(`${partitionOf('a', log.transport.partitions)}:1`);
    expect(ofA.map(({ reason }) => reason)).toEqual(
      expect.arrayContaining([
        expect.stringMatching(/known/),
        'the stage summing failed on it: unlucky a',
        expect.stringMatching(/^value:/),
      ]),
    );
  });
});

test('a record in the wrong partition is sent on, and does not split its patient', async () => {
  const log = await connect(await LOGS.kafka(), 'serve');
  const wrongKey = ['b', 'c', 'd', 'e'].find((key) => partitionOf(key, 2) !== partitionOf('a', 2));
  await publish(log, [message('a', 1)]);
  await log.transport.publish('clinical-events', wrongKey, log.wire['clinical-events'].encode(message('a', 2)));
  expect(await run(log, [], 2)).toEqual({ a: ['1:1', '2:3'] });
  expect(await read(log, 'dead-letters')).toMatchObject([{ patient: 'a', reason: expect.stringMatching(/^key: /) }]);
});

test('a record with no value is dead-lettered, and one with no key is applied', async () => {
  const options = { ...(await LOGS.kafka()), partitions: 1 };
  const log = await connect(options, 'serve');
  const producer = new Kafka({ brokers: options.kafka, logLevel: logLevel.NOTHING }).producer();
  await producer.connect();
  afterTest(() => producer.disconnect());
  const messages = [{ key: 'a', value: null }, { value: log.wire['clinical-events'].encode(message('a', 1)) }];
  await producer.send({ topic: `${options.topicPrefix}clinical-events`, messages });
  expect(await run(log, [], 1)).toEqual({ a: ['1:1'] });
  expect(await read(log, 'dead-letters')).toMatchObject([{ patient: 'a', position: '0:0', bytes: null }]);
});

describe('the runner', () => {
  let log;
  beforeEach(async () => (log = await connect(await LOGS.embedded(), 'serve')));

  test('holds a bounded number of states, and loads a batch of patients in one call', async () => {
    const patients = Array.from({ length: 50 }, (_, index) => `p${index}`);
    const loads = [];
    const alter = withStore((store) => ({ load: (ids) => (loads.push(ids.length), store.load(ids)) }));
    const service = start(log, { cachePatients: 8, alter });
    for (const [round, number] of [1, 2, NEEDS_LOG].entries()) {
      await publish(
        log,
        patients.map((patient) => message(patient, number)),
      );
      await outputs(log, 50 * (round + 1));
    }
    await service.stop();
    expect(Object.values(await outputs(log, 150))).toEqual(patients.map(() => ['1:1', '2:3', '3:1+2+7']));
    expect(loads).toEqual([50, 44, 50]);
  });

  test("keeps each patient's order in a batch that is large enough to be regrouped", async () => {
    const numbers = [1, 2, THROWS, 3, NEEDS_LOG];
    const patients = Array.from({ length: 400 }, (_, index) => `p${index}`);
    const messages = numbers.flatMap((number) => patients.map((patient) => message(patient, number)));
    const published = await run(log, messages, 4 * patients.length, { cachePatients: 1000 });
    expect(Object.values(published)).toEqual(patients.map(() => ['1:1', '2:3', '3:6', '4:1+2+3+7']));
  });

  test('gives a state its old history back, with the records since the snapshot', async () => {
    await run(log, [message('a', 1)], 1);
    let snapshots = 0;
    start(log, {
      snapshotSeconds: 0.01,
      alter: withStore((store) => ({ write: (...args) => store.write(...args).then(() => snapshots++) })),
    });
    await publish(log, [message('a', 2)]);
    await until(() => snapshots > 0);
    await publish(log, [message('a', 3), message('a', NEEDS_LOG), message('a', 1)]);
    expect((await outputs(log, 5)).a).toEqual(['1:1', '2:3', '3:6', '4:1+2+3+7', '5:14']);
  });

  test('deletes a settled state once it has been idle, and keeps the others', async () => {
    const deleted = [];
    const alter = withStore((store) => ({
      write: (at, changes, ids) => (deleted.push(...ids), store.write(at, changes, ids)),
    }));
    start(log, { stage: summingStage({ keepMs: 1 }), snapshotSeconds: 0.01, alter });
    await publish(log, [message('gone', 5, SETTLES), message('stays', 5)]);
    await until(() => deleted.length > 0);
    await publish(log, [message('gone', 1), message('stays', 1)]);
    expect(await outputs(log, 4)).toEqual({ gone: ['1:5', '1:1'], stays: ['1:5', '2:6'] });
  });

  test('marks history as lost where the log is cut short, but not for patients who come days later', async () => {
    await run(log, [message('old', 1)], 1);
    await log.transport.log('clinical-events', 0).prune(Infinity, Infinity);
    await run(log, [message('old', 2)], 2, { alter: emptied });
    await run(log, [message('quiet', 1)], 3);
    const later = new RecordsBuilder();
    for (const each of [message('new', 1), message('old', 1)])
      later.add(each.patient, each, log.wire['clinical-events'], Date.now() + 4 * DAY_MS);
    log.transport.log('clinical-events', 0).append(later);
    expect(await run(log, [], 5)).toEqual({ old: ['1:1', '2:2 lost', '3:3 lost'], quiet: ['1:1 lost'], new: ['1:1'] });
  });

  test('starts a damaged state anew, and says that its history is lost', async () => {
    await run(log, [message('a', 1), message('b', 1)], 2);
    const damage = (state, index) => (index === 0 ? { ...state, head: Buffer.from('{') } : state);
    const alter = withStore((store) => ({ load: async (ids) => (await store.load(ids)).map(damage) }));
    await run(log, [message('a', 2), message('b', 2)], 4, { alter });
    expect(await run(log, [message('a', NEEDS_LOG)], 5)).toEqual({
      a: ['1:1', '1:2 lost', '2:2+7 lost'],
      b: ['1:1', '2:3'],
    });
  });

  test('resumes from the snapshot when the committed offset is forgotten, and starts over when it is set back', async () => {
    const committing = (committed) => ({ alter: (claim) => except(claim, { committed }) });
    await run(log, [message('a', 1)], 1);
    expect(await run(log, [message('a', 2)], 2, committing(null))).toEqual({ a: ['1:1', '2:3'] });
    expect(await run(log, [], 3, committing(1))).toEqual({ a: ['1:1', '2:3', '3:3'] });
  });

  test('applies new records where the log has lost those that it had committed', async () => {
    await run(log, [message('a', 1)], 1);
    let commits = 0;
    const commit =
      (claim) =>
      (...args) =>
        claim.commit(...args).finally(() => commits++);
    start(log, { alter: (claim) => except(claim, { committed: 5, commit: commit(claim) }) });
    await until(() => commits > 0);
    await publish(log, [message('a', 2)]);
    expect(await outputs(log, 2)).toEqual({ a: ['1:1', '2:3'] });
  });

  test('goes on from the log while the store is down, and catches the store up afterwards', async () => {
    await run(log, [message('a', 1)], 1);
    let up = false;
    let claims = 0;
    const failing = withStore(() => ({ load: () => Promise.reject(new Error('no answer')) }));
    start(log, { isReady: async () => up, alter: (claim) => (claims++ === 0 ? failing(claim) : claim) });
    await publish(log, [message('a', 2)]);
    expect(await outputs(log, 2)).toEqual({ a: ['1:1', '2:3'] });
    expect(claims).toBe(1);

    up = true;
    await until(() => claims === 2);
    await publish(log, [message('a', NEEDS_LOG)]);
    expect(await outputs(log, 3)).toEqual({ a: ['1:1', '2:3', '3:1+2+7'] });
  });

  test('shows a stalled worker in its problems and metrics, and counts alerts once they are committed', async () => {
    let resume;
    const stuck = new Promise((resolve) => (resume = resolve));
    let loading = false;
    const service = start(log, {
      alter: withStore((store) => ({ load: (ids) => ((loading = true), stuck.then(() => store.load(ids))) })),
    });
    afterTest(resume);
    await until(() => service.problems().length === 0);
    await publish(log, [message('a', 1)]);
    await until(() => loading);

    const clock = jest.spyOn(performance, 'now').mockReturnValue(performance.now() + 60_000);
    expect(service.problems()).toEqual(['summing is stalled on partition 0']);
    expect(await service.metrics.metrics()).toContain('vitalgate_stalled_partitions{stage="summing"} 1');
    expect(await service.metrics.metrics()).not.toContain('vitalgate_alerts_total{');
    clock.mockRestore();

    resume();
    await until(async () =>
      (await service.metrics.metrics()).includes('vitalgate_alert_latency_seconds_count{stage="summing"} 1'),
    );
    expect(service.problems()).toEqual([]);
  });
});
