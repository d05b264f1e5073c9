import { Redis } from 'ioredis';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startServers } from '../infra/servers';
import type { ClinicalMessage } from '../schemas/records';
import { TOPICS } from '../schemas/topics';
import type { LogOptions } from '../services/cli/log-options';
import { type Log, withLog } from '../services/cli/open-log';
import { STAGE_NAMES } from '../services/cli/stage-options';
import { syntheticIcu } from '../shared/synthetic/icu';
import { SECOND_MS } from '../shared/time';
import { withFolder } from './command';
import { untilReady, withServe } from './serving';

const BEDS = 3000;
const LIVE_RATE = 50;
const LIVE_MESSAGES = 15 * LIVE_RATE;

type Figures = Record<string, number>;

/** What one `serve` with every service costs, for docs/operating.md. It needs no data. */
export async function run(): Promise<void> {
  const messages = syntheticIcu({ beds: BEDS, hours: 48, seed: 1, start: Date.UTC(2024, 0) });
  const events = messages.reduce((sum, message) => sum + message.events.length, 0);
  console.log(`${BEDS} synthetic beds for 48 hours: ${messages.length} messages, ${events} events`);

  const embedded = await withFolder(async (data) => ({
    ...(await measure({ data }, ['--data', data], messages)),
    'data folder, bytes a message': statSync(join(data, 'vitalgate.mdb')).size / messages.length,
  }));

  const servers = await startServers();
  const redis = new Redis(servers.redis.url);
  try {
    const used = async (): Promise<number> => Number(/used_memory:(\d+)/.exec(await redis.info('memory'))?.[1]);
    const before = await used();
    const flags = ['--kafka', servers.kafka.brokers.join(), '--redis', servers.redis.url];
    const kafka = await measure({ kafka: servers.kafka.brokers }, flags, messages);
    kafka['Redis, bytes a message of an open stay'] = ((await used()) - before) / messages.length;
    await servers.redis.empty();
    kafka['CPU to rebuild an empty Redis, µs a message'] = await withServe(flags, async (metric) => {
      while ((await metric('vitalgate_claimed_partitions')) === 0) await sleep(250);
      await untilReady(metric);
      return (1e6 * (await metric('process_cpu_seconds_total'))) / messages.length;
    });
    const shown = (figures: Figures, name: string): number | string =>
      name in figures ? Number(figures[name].toPrecision(3)) : '';
    const names = Object.keys({ ...embedded, ...kafka });
    console.table(
      Object.fromEntries(names.map((name) => [name, { embedded: shown(embedded, name), kafka: shown(kafka, name) }])),
    );
  } finally {
    redis.disconnect();
    await servers.stop();
  }
}

function measure(options: LogOptions, flags: string[], messages: ClinicalMessage[]): Promise<Figures> {
  return withLog(options, 'write', (log) => {
    const publish = (message: ClinicalMessage): Promise<void> =>
      log.transport.publish('clinical-events', message.patient, log.wire['clinical-events'].encode(message));

    return withServe(flags, async (metric) => {
      /** The seconds of CPU that `serve` spends from now until every stage has had `count` records. */
      async function cpuFor(count: number, send: () => Promise<unknown>): Promise<number> {
        const before = await metric('process_cpu_seconds_total');
        await send();
        while ((await metric('vitalgate_records_total')) < STAGE_NAMES.length * count) await sleep(500);
        return (await metric('process_cpu_seconds_total')) - before;
      }

      await untilReady(metric);
      const idleBytes = await metric('process_resident_memory_bytes');
      const backlog = messages.slice(0, -LIVE_MESSAGES);
      const backlogCpu = await cpuFor(backlog.length, () => Promise.all(backlog.map(publish)));
      await sleep(10 * SECOND_MS);
      const began = performance.now();
      const liveCpu = await cpuFor(messages.length, () =>
        Promise.all(
          messages
            .slice(-LIVE_MESSAGES)
            .map((message, at) => sleep((at * SECOND_MS) / LIVE_RATE).then(() => publish(message))),
        ),
      );
      return {
        'CPU on a backlog, µs a message': (1e6 * backlogCpu) / backlog.length,
        [`CPU at ${LIVE_RATE} messages a second, % of a core`]:
          (100 * liveCpu * SECOND_MS) / (performance.now() - began),
        'memory with no patient, MB': idleBytes / 1e6,
        [`memory with ${BEDS} beds, MB`]: (await metric('process_resident_memory_bytes')) / 1e6,
        'all topics, bytes a message': (await bytesIn(log)) / messages.length,
      };
    });
  });
}

async function bytesIn({ transport }: Log): Promise<number> {
  let bytes = 0;
  for (const topic of TOPICS) {
    for (let partition = 0; partition < transport.partitions; partition++) {
      const log = transport.log(topic, partition);
      const { end } = await log.range();
      for (let offset = 0; offset < end;) {
        const { count, keyStarts, valueEnds, next } = await log.read(offset);
        for (let index = 0; index < count; index++) bytes += valueEnds[index] - keyStarts[index];
        offset = next;
      }
    }
  }
  return bytes;
}
