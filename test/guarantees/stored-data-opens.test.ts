import { Redis } from 'ioredis';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '../../shared/client';
import { clinicalEvent } from '../../shared/events/event';
import { RedisConnection } from '../../shared/transport/redis/connect';
import { RedisStore } from '../../shared/transport/redis/store';
import { afterTest, publish, read, until } from '../logs';
import { stageNamed } from '../scoring';
import { sharedServers } from '../servers';
import { jsonLines, workspace } from '../services/cli/command';
import { replayed, startServe } from './live';

const STORED = join(__dirname, '../stored');
const encoderCache = join(__dirname, '../shared/text/checkpoints');
const PATIENT = 'SYNTHETIC-02';

const rounded = (text) =>
  JSON.parse(JSON.stringify(jsonLines(text)), (_, value) =>
    typeof value === 'number' ? expect.closeTo(value, 4) : value,
  );

describe.each(readdirSync(STORED).filter((name) => name.endsWith('.tgz')))('what %s stored', (archive) => {
  const { path, run } = workspace();
  const json = (name) => JSON.parse(readFileSync(path(name), 'utf8'));
  let messages, next;
  beforeAll(() => {
    execFileSync('tar', ['-xzf', join(STORED, archive), '-C', path('.')]);
    messages = json('messages.json');
    const known = messages.at(-1).known + 60_000;
    next = { patient: PATIENT, known, events: [clinicalEvent('potassium', { number: 4 }, known)] };
  });
  const expectedScore = () => replayed([...messages, next])['risk-scores'].at(-1).mortality;

  test('its models give what they gave', () => {
    for (const { args, output } of json('runs.json')) {
      expect(jsonLines(run(args, { VITALGATE_ENCODER_CACHE: encoderCache }).stdout)).toMatchObject(rounded(output));
    }
  });

  test('the records of its topics read as they did', () => {
    for (const [topic, lines] of Object.entries(json('topics.json'))) {
      expect(lines).not.toBe('');
      expect(
        jsonLines(run(['tail', topic, '--data', 'data', '--from-beginning', '--exit-at-end']).stdout),
      ).toMatchObject(jsonLines(lines));
    }
  });

  test('its embedded store is taken up in mid-stay, with its history, its open alerts and its board', async () => {
    const topics = Object.fromEntries(
      Object.entries(json('topics.json')).map(([topic, lines]) => [topic, jsonLines(lines)]),
    );
    const text = topics.assessments && { without: [], encoderCache, postopModel: path('postop') };
    const server = await startServe({ data: path('data'), ...text });
    await publish(server, [next]);
    expect((await read(server, 'risk-scores', topics['risk-scores'].length + 1)).at(-1).mortality).toBe(
      expectedScore(),
    );
    const { id } = topics['alerts.potassium'].findLast(
      ({ patient, basis }) => patient === PATIENT && basis === 'measured',
    );
    await until(async () => {
      const { alerts } = (await new Client(server.url).chart(PATIENT)).patient;
      return (
        alerts.some(({ alert }) => alert.id === id && alert.status === 'resolved') &&
        alerts.some(({ actions }) => actions.length > 0)
      );
    });
    if (!text) return;
    await publish(server, [{ ...next, events: [clinicalEvent('death', {}, next.known)] }]);
    expect(await read(server, 'alerts.postop', 2)).toMatchObject([
      { id: topics['alerts.postop'][0].id },
      { revision: 2, status: 'resolved' },
    ]);
  });

  test('its snapshot in Redis is taken up', async () => {
    const { redis: url } = await sharedServers();
    const [redis, connection] = [new Redis(url), new RedisConnection({ redis: url })];
    afterTest(() => (redis.disconnect(), connection.close()));
    for (const [command, key, ...parts] of json('redis.json')) {
      await redis.del(key);
      await redis.call(command, key, ...parts.map((part) => Buffer.from(part, 'base64')));
    }
    const store = await RedisStore.claim(connection, { name: 'sample', inputId: 'in', outputId: 'out' });
    expect(store.position).toMatchObject({ input: 7, output: 9 });
    const scores = [];
    stageNamed('helstm')
      .open(PATIENT, (await store.load([PATIENT]))[0])
      .step(next, (score) => scores.push(score.mortality));
    expect(scores).toEqual([expectedScore()]);
  });
});
