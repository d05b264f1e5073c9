import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePorts } from '../infra/servers';
import { frame, FrameReader } from '../shared/hl7/mllp';
import { syntheticIcu } from '../shared/synthetic/icu';
import { HOUR_MS, SECOND_MS } from '../shared/time';
import { withFolder } from './command';
import { oru } from './forms';
import { untilReady, withServe } from './serving';

const CONNECTIONS = 20;
const MESSAGES = 50_000;

/** The frames that each connection sends. A patient keeps to one, as on a real interface. */
type Feed = Buffer[][];

/** HL7 through the real `serve` with every stage at work, each ACK after its message is on disk. */
export async function run(data: string): Promise<void> {
  const [hospital, icu] = [simulatedHospital(data), intensiveCare()];
  console.log(`${MESSAGES} messages over ${CONNECTIONS} connections`);
  console.table({
    'Simulated Hospital, one at a time': await withFolder((folder) => measure(hospital, 1, folder)),
    'Simulated Hospital, 16 unanswered': await withFolder((folder) => measure(hospital, 16, folder)),
    'scored ICU results, one at a time': await withFolder((folder) => measure(icu, 1, folder)),
    'scored ICU results, 16 unanswered': await withFolder((folder) => measure(icu, 16, folder)),
  });
}

function spread(messages: [patient: string, text: string][]): Feed {
  const feed: Feed = Array.from({ length: CONNECTIONS }, () => []);
  const lanes = new Map<string, number>();
  for (const [patient, text] of messages.slice(0, MESSAGES)) {
    if (!lanes.has(patient)) lanes.set(patient, lanes.size % CONNECTIONS);
    feed[lanes.get(patient) ?? 0].push(Buffer.from(frame(text)));
  }
  return feed;
}

/** Each round has patients of its own, so that no message is a repeat that the stages could pass over. */
function simulatedHospital(data: string): Feed {
  const texts = readFileSync(join(data, 'hl7v2/simhospital/messages.out'), 'latin1').trim().split('\n\n');
  return spread(
    Array.from({ length: MESSAGES }, (_, index) => {
      const round = Math.floor(index / texts.length);
      const text = texts[index % texts.length].replace(/(\rPID\|[^|]*\|[^|]*\|)/, `$1${round}-`);
      return [/\rPID\|[^|]*\|[^|]*\|([^^]*)/.exec(text)?.[1] ?? '', text];
    }),
  );
}

function intensiveCare(): Feed {
  const messages = syntheticIcu({ beds: 1200, hours: 48, seed: 1, start: Date.now() - 49 * HOUR_MS });
  return spread(messages.map((message, index) => [message.patient, oru(message, index)]));
}

async function measure(feed: Feed, window: number, data: string): Promise<Record<string, number>> {
  const [port] = await freePorts(1);
  return withServe(['--data', data, '--mllp-port', String(port), '--time-zone', 'UTC'], async (metric) => {
    await untilReady(metric);
    const cpuBefore = await metric('process_cpu_seconds_total');
    const began = performance.now();
    const waits: number[] = [];
    const refused = await Promise.all(feed.map((frames) => send(port, frames, window, waits)));
    const rate = (): number => Math.round((waits.length * SECOND_MS) / (performance.now() - began));
    const acknowledged = rate();

    const negative = refused.reduce((sum, count) => sum + count);
    const taken = await metric('vitalgate_ingest_messages_total{source="hl7",outcome="taken');
    while ((await metric('vitalgate_records_total{stage="helstm')) < taken) await sleep(100);
    waits.sort((a, b) => a - b);
    return {
      'ACKs a second': acknowledged,
      'scored a second': rate(),
      'ACK p99, ms': Math.round(waits[Math.floor(0.99 * waits.length)]),
      'CPU, µs a message': Math.round((1e6 * ((await metric('process_cpu_seconds_total')) - cpuBefore)) / waits.length),
      'negative ACKs': negative,
    };
  });
}

/** Keeps `window` frames unanswered, notes each one's wait, and returns how many were refused. */
async function send(port: number, frames: Buffer[], window: number, waits: number[]): Promise<number> {
  const socket = connect(port, '127.0.0.1').setNoDelay(true);
  const reader = new FrameReader(1 << 20);
  const sentAt: number[] = [];
  let [answered, refused] = [0, 0];
  const fill = (): void => {
    const next = frames.slice(sentAt.length, answered + window);
    sentAt.push(...next.map(() => performance.now()));
    if (answered === frames.length) socket.end();
    else if (next.length > 0) socket.write(Buffer.concat(next));
  };
  socket.on('data', (chunk: Buffer) => {
    for (const { bytes } of reader.push(chunk)) {
      waits.push(performance.now() - sentAt[answered++]);
      if (!bytes.includes('\rMSA|AA|')) refused++;
    }
    fill();
  });
  fill();
  await once(socket, 'close');
  if (answered < frames.length) throw new Error('serve closed a connection before it had answered');
  return refused;
}
