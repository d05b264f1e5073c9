import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { findJars, findJava } from '../infra/programs';
import { type Servers, startServers } from '../infra/servers';
import { PACKAGE_ROOT } from '../schemas';
import type { ClinicalMessage } from '../schemas/records';
import { table } from '../shared/table';
import { SECOND_MS } from '../shared/time';
import { partitionOf } from '../shared/wire/partition';
import { physionetSet } from './corpus';
import { eventsIn, PARTITIONS, publishAll, readStays, type Rig, withRig } from './kafka-rig';
import { modelOfWidth } from './models';
import { withServe } from './serving';

/** As in the peer: the stays are published four times under new ids, and the first quarter warms up. */
const COPIES = 4;
const POLL_MS = 20;

/** PhysioNet's set A through helstm, Kafka to Kafka with Redis, beside one thread of Kafka Streams. */
export async function run(data: string): Promise<void> {
  const stays = await readStays(physionetSet(data, 'a'));
  // By the time since each stay began, so that all stays are open at once.
  const messages = stays
    .flatMap((stay) => stay.map((message) => ({ message, since: message.known - stay[0].known })))
    .sort((a, b) => a.since - b.since)
    .map(({ message }) => message);

  const rows = [['Neurons', 'Threads', 'Vitalgate, events/s', 'Its CPU, µs a message', 'Kafka Streams', 'Ratio']];
  const servers = await startServers();
  try {
    for (const neurons of [64, 128]) {
      const model = modelOfWidth(data, neurons);
      const peer = await measurePeer(servers, physionetSet(data, 'a'), neurons);
      const whole = (value: number): string => Math.round(value).toLocaleString('en');
      for (const threads of ['1', '2']) {
        const flags = ['--model', model, '--helstm-threads', threads];
        const { rate, cpu } = await withRig(servers, (rig) => measure(rig, messages, flags));
        rows.push([String(neurons), threads, whole(rate), cpu.toFixed(1), whole(peer), (rate / peer).toFixed(2)]);
      }
    }
  } finally {
    await servers.stop();
  }
  console.log(table(rows));
}

async function measure(rig: Rig, messages: ClinicalMessage[], flags: string[]): Promise<{ rate: number; cpu: number }> {
  // For each partition, how many events lie before each offset.
  const before = Array.from({ length: PARTITIONS }, () => [0]);
  for (let copy = 0; copy < COPIES; copy++) {
    const renamed = messages.map((message) => ({ ...message, patient: `${copy}${message.patient}` }));
    for (const message of renamed) {
      const counts = before[partitionOf(message.patient, PARTITIONS)];
      counts.push(counts[counts.length - 1] + eventsIn(message));
    }
    await publishAll(rig, renamed);
  }
  const total = COPIES * messages.length;

  /** Only committed work counts. */
  async function committed(atLeast: number): Promise<{ done: number; events: number; at: number }> {
    for (const deadline = Date.now() + 600 * SECOND_MS; Date.now() < deadline;) {
      await sleep(POLL_MS);
      // It fails until a new broker has made its offsets topic.
      const offsets = await rig.transport
        .committed({ name: 'helstm', input: 'clinical-events' })
        .catch((): number[] => []);
      const done = offsets.reduce((sum, offset) => sum + offset, 0);
      const events = offsets.reduce((sum, offset, partition) => sum + before[partition][offset], 0);
      if (done >= atLeast) return { done, events, at: performance.now() };
    }
    throw new Error('helstm has stalled');
  }

  const figures = await withServe(['helstm', ...rig.flags, ...flags], async (metric) => {
    const warm = await committed(total / COPIES);
    const warmCpu = await metric('process_cpu_seconds_total');
    const end = await committed(total);
    return {
      rate: (SECOND_MS * (end.events - warm.events)) / (end.at - warm.at),
      cpu: (1e6 * ((await metric('process_cpu_seconds_total')) - warmCpu)) / (end.done - warm.done),
    };
  });

  const scores = await countScores(rig);
  if (scores !== total) throw new Error(`${total} messages gave ${scores} scores`);
  return figures;
}

async function countScores({ transport }: Rig): Promise<number> {
  let count = 0;
  for (let partition = 0; partition < PARTITIONS; partition++) {
    const log = transport.log('risk-scores', partition);
    for (let offset = 0, { end } = await log.range(); offset < end;) {
      const batch = await log.read(offset);
      count += batch.count;
      offset = batch.next;
    }
  }
  return count;
}

async function measurePeer(servers: Servers, folder: string, neurons: number): Promise<number> {
  const peer = join(PACKAGE_ROOT, 'bench', 'peers', 'kafka-streams');
  const { file, env } = await findJava();
  const jars = await findJars('kafka-streams', join(peer, 'pom.xml'));
  const options = ['-Xmx3g', '-XX:+UseParallelGC', '-Dorg.slf4j.simpleLogger.defaultLogLevel=error', '-cp', jars];
  const args = [join(peer, 'Peer.java'), servers.kafka.brokers.join(), folder, `neurons=${neurons}`];
  const { stdout } = await promisify(execFile)(file, [...options, ...args], { env });
  return (JSON.parse(stdout) as { eventsPerSecond: number }).eventsPerSecond;
}
