import { CompressionTypes, Kafka, logLevel, Partitioners } from 'kafkajs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Servers, startServers } from '../../infra/servers';
import type { ClinicalMessage } from '../../schemas/records';
import { Client } from '../../shared/client';
import { clinicalEvent, POTASSIUM } from '../../shared/events/event';
import type { Caps } from '../command';
import { type Rig, withRig } from '../kafka-rig';
import { type Metric, untilReady, withServe } from '../serving';
import type { Outcome } from './limits';

const MB = 1 << 20;
const COMMENT_LENGTH = 2000;

/** Brings something about, and says what came of it. */
type Attempt = (rig: Rig, metric: Metric, servers: Servers) => Promise<string>;

const packed =
  (megabytes: number): Attempt =>
  async ({ options }, metric) => {
    const stock = new Kafka({ brokers: options.kafka, logLevel: logLevel.NOTHING });
    const producer = stock.producer({ createPartitioner: Partitioners.DefaultPartitioner });
    await producer.connect();
    const messages = [{ key: 'other', value: Buffer.alloc(megabytes * MB) }];
    await producer.send({
      topic: `${options.topicPrefix ?? ''}clinical-events`,
      compression: CompressionTypes.GZIP,
      messages,
    });
    await producer.disconnect();
    while ((await metric('vitalgate_dead_letters_total')) === 0) await sleep(100);
    return 'Dead letter';
  };

function commented(patient: string, count: number): ClinicalMessage {
  const known = Date.now();
  const text = 'x'.repeat(COMMENT_LENGTH);
  const events = Array.from({ length: count }, (_, at) => clinicalEvent('lactate', { number: 2, text }, known - at));
  return { patient, known, events };
}

const withoutRedis =
  (megabytes: number): Attempt =>
  async (rig, metric, { redis }) => {
    const count = 50;
    const patients = Math.ceil((megabytes * MB) / (count * COMMENT_LENGTH));
    const scored = (): Promise<number> => metric('vitalgate_records_total{stage="helstm"');
    await redis.kill();
    for (let patient = 0; patient < patients; patient++) await rig.publish(commented(`p${patient}`, count));
    // It has stopped once the count has stood still for this long.
    for (let last = -1; last < (last = await scored()) && last < patients;) await sleep(3000);
    return (await scored()) >= patients ? 'Scored' : 'Scores wait';
  };

const CASES: Record<string, Attempt> = {
  'A batch that unpacks to 120 MB, and is no Avro': packed(120),
  'One that unpacks to 500 MB': packed(500),
  '200 MB of states while Redis is down': withoutRedis(200),
  '400 MB': withoutRedis(400),
};

/** As for the feeds, each time runs until another patient's critical result has reached a subscriber. */
export async function tryKafka(folder: string, caps: Caps): Promise<Outcome[]> {
  const servers = await startServers();
  const outcomes: Outcome[] = [];

  async function measure(what: string, attempt: Attempt, rig: Rig, metric: Metric, url: string): Promise<Outcome> {
    await untilReady(metric);
    const started = performance.now();
    const answer = await attempt(rig, metric, servers);
    const known = Date.now();
    await rig.publish({ patient: 'other', known, events: [clinicalEvent(POTASSIUM, { number: 7 }, known)] });
    while (
      (await new Client(url).snapshot({ patients: ['other'] })).patients.every(({ alerts }) => alerts.length === 0)
    )
      await sleep(50);
    const seconds = (performance.now() - started) / 1000;
    return { what, answer, seconds, megabytes: (await metric('process_resident_memory_bytes')) / MB };
  }

  try {
    for (const [what, attempt] of Object.entries(CASES)) {
      await withRig(servers, async (rig) => {
        const flags = [...rig.flags, '--without', 'postop', '--mllp-port', '0', '--dashboard-data', folder];
        const outcome = withServe(flags, (metric, url) => measure(what, attempt, rig, metric, url), caps);
        outcomes.push(await outcome.catch(() => ({ what, answer: 'FAILED', seconds: NaN, megabytes: NaN })));
        await servers.redis.kill();
        await servers.redis.start();
      });
    }
  } finally {
    await servers.stop();
  }
  return outcomes;
}
