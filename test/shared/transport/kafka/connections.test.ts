import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePorts, startServers } from '../../../../infra/servers';
import { RecordsBuilder } from '../../../../shared/transport/records';
import { afterTest, until } from '../../../logs';
import { faultyProxy } from '../proxy';
import { open, valuesOf } from './client';

const STAGE = { name: 'stage', input: 'clinical-events', output: 'risk-scores' };
const PRODUCE = 0;
const END_TRANSACTION = 26;

let servers, pem, options, mutualPort, saslPort, redisPort, hiddenPort, proxyPort;

beforeAll(async () => {
  [mutualPort, saslPort, redisPort, hiddenPort, proxyPort] = await freePorts(5);
  servers = await startServers({
    async extend(folder) {
      pem = (name) => join(folder, `${name}.pem`);
      for (const name of ['server', 'client']) {
        const request = 'req -x509 -newkey rsa:2048 -nodes -days 2 -addext subjectAltName=IP:127.0.0.1'.split(' ');
        const files = ['-subj', `/CN=${name}`, '-keyout', pem(`${name}-key`), '-out', pem(name)];
        execFileSync('openssl', [...request, ...files], { stdio: 'ignore' });
      }
      writeFileSync(pem('store'), [pem('server-key'), pem('server')].map((file) => readFileSync(file)).join(''));
      const login = (mechanism, module) =>
        `listener.name.sasl_ssl.${mechanism}.sasl.jaas.config=org.apache.kafka.common.security.${module};`;
      return {
        kafkaListeners: [
          { name: 'SSL', protocol: 'SSL', port: mutualPort },
          { name: 'SASL_SSL', protocol: 'SASL_SSL', port: saslPort },
          { name: 'PROXIED', protocol: 'PLAINTEXT', port: hiddenPort, advertisedPort: proxyPort },
        ],
        kafkaSettings: [
          'ssl.keystore.type=PEM',
          `ssl.keystore.location=${pem('store')}`,
          'ssl.truststore.type=PEM',
          `ssl.truststore.location=${pem('client')}`,
          'listener.name.ssl.ssl.client.auth=required',
          'sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512',
          login('plain', 'plain.PlainLoginModule required user_me="secret"'),
          login('scram-sha-256', 'scram.ScramLoginModule required'),
          login('scram-sha-512', 'scram.ScramLoginModule required'),
        ],
        kafkaUsers: ['SCRAM-SHA-256=[name=me,password=secret]', 'SCRAM-SHA-512=[name=me,password=secret]'],
        redisPorts: [redisPort],
        redisSettings: [
          `tls-port ${redisPort}`,
          `tls-cert-file ${pem('server')}`,
          `tls-key-file ${pem('server-key')}`,
          `tls-ca-cert-file ${pem('client')}`,
          'requirepass p@ss',
          'user worker on >other ~vitalgate:* +@all',
        ],
      };
    },
  });
});

afterAll(() => servers?.stop());

beforeEach(() => {
  const redis = { redis: servers.redis.url, redisPassword: 'p@ss' };
  options = { kafka: servers.kafka.brokers, ...redis, topicPrefix: `${randomUUID()}.`, partitions: 1 };
});

/** Runs a stage that copies its input, until the output holds `count` records. */
async function copied(transport, count) {
  const membership = transport.join(STAGE, async (claim) => {
    for (let offset = claim.committed ?? 0; !claim.revoked.aborted;) {
      const batch = await claim.input.read(offset, claim.revoked);
      const output = await claim.commit(batch, (offset = batch.next));
      await claim.store.write({ input: offset, output, flags: '' }, [], []);
      if (offset === count) done();
    }
  });
  afterTest(() => membership.leave());
  let done;
  await new Promise((resolve) => (done = resolve));
  return until(async () => {
    const values = await valuesOf(transport, 'risk-scores');
    return values.length >= count && values;
  });
}

const sasl = (kafkaSasl, kafkaPassword = 'secret') => ({
  kafka: [`127.0.0.1:${saslPort}`],
  kafkaCa: pem('server'),
  kafkaSasl,
  kafkaUser: 'me',
  kafkaPassword,
});
const mutual = () => ({
  kafka: [`127.0.0.1:${mutualPort}`],
  kafkaCa: pem('server'),
  kafkaCert: pem('client'),
  kafkaKey: pem('client-key'),
});
const redisTls = (user = '') => ({
  redis: `rediss://${user}127.0.0.1:${redisPort}`,
  redisCa: pem('server'),
  redisCert: pem('client'),
  redisKey: pem('client-key'),
});

test.each([
  ['client certificates', () => ({ ...mutual(), ...redisTls() })],
  ['PLAIN, and a Redis user', () => ({ ...sasl('plain'), ...redisTls('worker:other@'), redisPassword: undefined })],
  [
    'SCRAM-SHA-256, and a password in the address',
    () => ({ ...sasl('scram-sha-256'), ...redisTls(':p%40ss@'), redisPassword: undefined }),
  ],
  ['SCRAM-SHA-512', () => sasl('scram-sha-512')],
])('a stage runs over TLS with %s', async (_, changes) => {
  const transport = await open({ ...options, ...changes() });
  await transport.publish('clinical-events', 'a', Buffer.from('one'));
  expect(await copied(transport, 1)).toEqual(['one']);
});

test.each([
  ['an unknown authority', () => ({ ...mutual(), kafkaCa: undefined }), /--kafka-ca/],
  ['no client certificate', () => ({ ...mutual(), kafkaCert: undefined, kafkaKey: undefined }), /--kafka-cert/],
  ['a wrong PLAIN password', () => sasl('plain', 'hunter2'), /--kafka-password/],
  ['a wrong SCRAM password', () => sasl('scram-sha-512', 'hunter2'), /--kafka-password/],
  ['SASL where none is offered', () => ({ ...sasl('plain'), ...mutual() }), /--kafka-sasl/],
  ["Redis's unknown authority", () => ({ ...redisTls(), redisCa: undefined }), /--redis-ca/],
  ['a wrong Redis password', () => ({ redisPassword: 'hunter2' }), /--redis-password/],
  ['no Redis password', () => ({ redisPassword: undefined }), /--redis-password/],
])('%s ends the start with advice', async (_, changes, advice) => {
  const error = await open({ ...options, ...changes() }, undefined, AbortSignal.timeout(30_000)).catch(
    (error) => error,
  );
  expect(error).toMatchObject({ name: 'UserError', message: expect.stringMatching(advice) });
  expect(error.message).not.toContain('hunter2');
});

test('waits for a broker that is not up yet, until it is or a signal aborts', async () => {
  const warnings = [];
  const logger = { warn: (_, message) => warnings.push(message) };
  const stop = new AbortController();
  options.kafka = [`127.0.0.1:${proxyPort}`];
  const [patient, impatient] = [open(options, logger), open(options, logger, stop.signal)];
  await until(() => warnings.length === 2);
  expect(warnings[0]).toBe('waiting for Kafka');
  stop.abort();
  await expect(impatient).rejects.toThrow(/abort/i);
  await faultyProxy(hiddenPort, () => undefined, proxyPort);
  expect(await (await patient).isReady()).toBe(true);
});

test('lost answers lose and double nothing, in a transaction or outside one', async () => {
  let sends = 0;
  const losses = { [PRODUCE]: 0, [END_TRANSACTION]: 0 };
  let isPublishing = true;
  function judge(chunk) {
    const api = chunk.readInt16BE(4);
    if (!(api in losses) || (isPublishing ? sends++ % 2 : losses[api]++) > 0) return undefined;
    return 'lose the answer';
  }
  await faultyProxy(hiddenPort, judge, proxyPort);
  const transport = await open({ ...options, kafka: [`127.0.0.1:${proxyPort}`] });
  const values = Array.from({ length: 200 }, (_, index) => String(index));
  const writers = [0, 1, 2, 3].map(async (writer) => {
    for (let first = 10 * writer; first < values.length; first += 40) {
      await Promise.all(
        values.slice(first, first + 10).map((value) => transport.publish('clinical-events', 'a', Buffer.from(value))),
      );
    }
  });
  await Promise.all(writers);
  expect(sends).toBeGreaterThanOrEqual(10);

  isPublishing = false;
  expect(await copied(transport, values.length)).toEqual(values);
  expect(losses[END_TRANSACTION]).toBeGreaterThan(1);
});

test('an idle connection runs no timer', async () => {
  await open({ ...options, redis: undefined });
  const timers = jest.spyOn(globalThis, 'setTimeout');
  await sleep(100);
  expect(timers).not.toHaveBeenCalled();
  timers.mockRestore();
});

test('a claim is handed out while Redis is down, with a store that says so', async () => {
  const transport = await open(options);
  await servers.redis.kill();
  afterTest(() => servers.redis.start());
  let claim;
  const membership = transport.join(STAGE, async (given) => void (await once((claim = given).revoked, 'abort')));
  afterTest(() => membership.leave());
  await until(() => claim);
  await expect(claim.store.load(['a'])).rejects.toThrow(/Redis at/);
  expect(await transport.isReady()).toBe(false);
  expect(await claim.commit(new RecordsBuilder(), 1)).toBe(claim.outputEnd);
});
