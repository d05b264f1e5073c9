import { setTimeout as sleep } from 'node:timers/promises';
import { startServers } from '../infra/servers';
import type { ClinicalMessage } from '../schemas/records';
import type { Topic } from '../schemas/topics';
import { STAGE_NAMES } from '../services/cli/stage-options';
import { clinicalEvent, DISCHARGE } from '../shared/events/event';
import { Random } from '../shared/random';
import { table } from '../shared/table';
import { SECOND_MS } from '../shared/time';
import { physionetSet } from './corpus';
import { eventsIn, PARTITIONS, publishAll, readStays, type Rig, withRig } from './kafka-rig';
import { type Metric, untilReady, withServe } from './serving';

const BEDS = 10_000;
const EVENTS_A_SECOND = 10_000;
const TICK_MS = 5;
const WARM_UP_SECONDS = 90;
const SECONDS = Number(process.env.BENCH_SECONDS ?? 600);
const ROWS = 10;
const ALERT_TOPICS: Topic[] = ['alerts.mortality', 'alerts.potassium'];

/**
 * All four stages in one process, under a steady feed from full beds. An alert's latency runs from the call that
 * publishes its message until a `read_committed` reader in this process has it. BENCH_SECONDS sets the duration.
 */
export async function run(data: string): Promise<void> {
  const ward = fullBeds(await readStays(physionetSet(data, 'a')));
  const servers = await startServers({ longRunning: true });
  try {
    await withRig(servers, async (rig) => {
      await publishAll(rig, ward.past);
      await withServe([...STAGE_NAMES, ...rig.flags], async (metric) => {
        await untilReady(metric);
        while ((await metric('vitalgate_records_total')) < STAGE_NAMES.length * ward.past.length)
          await sleep(SECOND_MS);
        console.log(table(await measure(rig, metric, ward.next)));
      });
    });
  } finally {
    await servers.stop();
  }
}

/** Each bed is found at a random point of a stay. When that ends, its patient is discharged and a new one comes. */
function fullBeds(stays: ClinicalMessage[][]): { past: ClinicalMessage[]; next: () => ClinicalMessage } {
  const random = new Random(1);
  let admitted = 0;
  const admit = (): { patient: string; stay: ClinicalMessage[]; at: number } => ({
    patient: `patient-${admitted}`,
    stay: stays[admitted++ % stays.length],
    at: 0,
  });
  const beds = Array.from({ length: BEDS }, admit);
  const past = beds.flatMap((bed) => {
    bed.at = 1 + random.below(bed.stay.length);
    return bed.stay.slice(0, bed.at).map((message) => ({ ...message, patient: bed.patient }));
  });

  function next(): ClinicalMessage {
    const index = random.below(BEDS);
    const { patient, stay } = beds[index];
    if (beds[index].at < stay.length) return { ...stay[beds[index].at++], patient };
    beds[index] = admit();
    const { known } = stay[stay.length - 1];
    return { patient, known, events: [clinicalEvent(DISCHARGE, {}, known)] };
  }
  return { past, next };
}

async function measure(rig: Rig, metric: Metric, next: () => ClinicalMessage): Promise<string[][]> {
  const stop = new AbortController();
  const latencies: number[] = [];
  let events = 0;

  async function feed(): Promise<void> {
    for (const began = performance.now(); !stop.signal.aborted;) {
      await sleep(TICK_MS);
      while (events < ((performance.now() - began) * EVENTS_A_SECOND) / SECOND_MS) {
        const message = next();
        events += eventsIn(message);
        rig.publish(message).catch((error: unknown) => stop.abort(error));
      }
    }
  }

  // An alert's record carries the timestamp of the message behind it.
  async function watch(topic: Topic, partition: number): Promise<void> {
    const log = rig.transport.log(topic, partition);
    for (let { end: offset } = await log.range(); !stop.signal.aborted;) {
      const batch = await log.read(offset, stop.signal);
      for (let index = 0; index < batch.count; index++) latencies.push(Date.now() - batch.timestamps[index]);
      offset = batch.next;
    }
  }

  const sample = async (): Promise<Sample> => ({
    at: performance.now() / SECOND_MS,
    events,
    alerts: latencies.length,
    cpu: await metric('process_cpu_seconds_total'),
    bytes: await metric('process_resident_memory_bytes'),
  });

  const partitions = Array.from({ length: PARTITIONS }, (_, partition) => partition);
  const running = [feed(), ...ALERT_TOPICS.flatMap((topic) => partitions.map((partition) => watch(topic, partition)))];
  const samples: Sample[] = [];
  for (let row = 0; row <= ROWS; row++) {
    await sleep(SECOND_MS * (row === 0 ? WARM_UP_SECONDS : SECONDS / ROWS), undefined, { signal: stop.signal });
    samples.push(await sample());
  }
  stop.abort();
  await Promise.all(running);

  const row = (title: string, from: Sample, to: Sample): string[] => {
    const sorted = latencies.slice(from.alerts, to.alerts).sort((a, b) => a - b);
    const percentiles = [0.5, 0.99, 1].map((share) => sorted[Math.ceil(share * sorted.length) - 1]);
    const perSecond = (name: 'events' | 'cpu'): number => (to[name] - from[name]) / (to.at - from.at);
    const figures = [perSecond('events'), sorted.length, ...percentiles, 100 * perSecond('cpu'), to.bytes / 1e6];
    return [title, ...figures.map((figure) => String(Math.round(figure)))];
  };
  return [
    ['Until', 'Events/s', 'Alerts', 'Median, ms', '99th, ms', 'Worst, ms', 'Worker CPU, %', 'Worker memory, MB'],
    ...samples.slice(1).map((to, index) => row(`${Math.round(to.at - samples[0].at)} s`, samples[index], to)),
    row('all', samples[0], samples[ROWS]),
  ];
}

interface Sample {
  at: number;
  events: number;
  alerts: number;
  cpu: number;
  bytes: number;
}
