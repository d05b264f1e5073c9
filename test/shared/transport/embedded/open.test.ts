import { open } from 'lmdb';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { pino } from 'pino';
import { DAY_MS } from '../../../../shared/time';
import { openEmbedded } from '../../../../shared/transport/embedded/open';
import { OffsetOutOfRange } from '../../../../shared/transport/transport';
import { afterTest, temporaryFolder, until } from '../../../logs';

const embedded = (data, use, retention = { retentionDays: 1 }) =>
  openEmbedded({ data, ...retention }, use, pino({ level: 'silent' }));

test('makes a folder that only its owner can read, and lets one serve use it at a time', async () => {
  const data = join(temporaryFolder(), 'new.folder');
  await expect(embedded(data, 'read')).rejects.toThrow(/holds no Vitalgate data/);
  const first = await embedded(data, 'serve');
  for (const path of [data, join(data, 'vitalgate.mdb')]) expect(statSync(path).mode & 0o077).toBe(0);
  await expect(embedded(data, 'serve')).rejects.toThrow(/another serve is using/);
  await first.close();
  await (await embedded(data, 'serve')).close();
});

test('refuses a folder of a newer format', async () => {
  const data = temporaryFolder();
  const database = open({ path: join(data, 'vitalgate.mdb'), overlappingSync: false });
  await database.openDB('format', {}).put('version', 2);
  await database.close();
  await expect(embedded(data, 'write')).rejects.toThrow(/is in format 2/);
});

test('deletes old records, but none that a stage would need after a crash', async () => {
  const slow = { name: 'slow', input: 'clinical-events', output: 'risk-scores' };
  const transport = await embedded(temporaryFolder(), 'serve', { retentionDays: 20 / DAY_MS, stages: [slow] });
  afterTest(() => transport.close());
  for (const topic of ['clinical-events', 'clinical-events', 'clinical-events', 'dead-letters'])
    await transport.publish(topic, 'a', Buffer.from('x'));
  const membership = transport.join(slow, ({ store }) => store.write({ input: 2, output: 0, flags: '' }, [], []));
  afterTest(() => membership.leave());

  const log = transport.log('clinical-events', 0);
  await until(async () => (await log.range()).start > 0 && (await transport.log('dead-letters', 0).range()).start > 0);
  expect(await log.range()).toEqual({ start: 2, end: 3 });
  expect(await log.read(2)).toMatchObject({ count: 1, next: 3 });
  await expect(log.read(1)).rejects.toThrow(OffsetOutOfRange);
});
