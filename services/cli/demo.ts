import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Alert, ClinicalMessage } from '../../schemas/records';
import { ALERT_TOPICS } from '../../schemas/topics';
import { follow } from '../../shared/runner/follow';
import { ICU_STAGES, TEXT_STAGES } from '../../shared/stage/flow';
import { syntheticIcu } from '../../shared/synthetic/icu';
import { surgicalPatient } from '../../shared/synthetic/surgical';
import { HOUR_MS, SECOND_MS } from '../../shared/time';
import { Undecodable } from '../../shared/wire/codec';

import { serve, type Server } from './serve';

const USUAL_PORT = 8080;
const HOURS = 48;
/** These are sent at once, so that the board opens on patients who already have a history and alerts. */
const PAST_HOURS = 24;
const POLL_MS = 100;

export interface DemoOptions {
  httpPort?: number;
  beds: number;
  hourSeconds: number;
  exitAtEnd?: boolean;
  encoderCache?: string;
}

/** Plays a synthetic ICU through `serve`, on a store that is deleted at the end. */
export async function demo({ httpPort, beds, hourSeconds, exitAtEnd, encoderCache }: DemoOptions): Promise<void> {
  const stopping = new AbortController();
  const { signal } = stopping;
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => stopping.abort());
  const data = mkdtempSync(join(tmpdir(), 'vitalgate-demo-'));
  process.on('exit', () => rmSync(data, { recursive: true, force: true }));

  const start = Date.now() - HOURS * HOUR_MS;
  const messages = [
    ...syntheticIcu({ beds, hours: HOURS, seed: 1, start }),
    ...surgicalPatient(start + (PAST_HOURS - 2) * HOUR_MS),
  ];
  messages.sort((a, b) => a.known - b.known);
  let clock = { known: start, at: Date.now() };
  const server = await serve({
    data,
    httpPort: httpPort ?? (await freePort(USUAL_PORT).catch(() => 0)),
    mllpPort: 0,
    encoderCache,
    logLevel: 'warn',
    syntheticClock: () => clock.known + Date.now() - clock.at,
    // Its hours pass in seconds, so no alert is late.
    delayedMinutes: Infinity,
  });
  console.error(
    'Vitalgate demo. Every patient is SYNTHETIC. This is research software, and no approved medical device.',
  );
  console.log(`Ward board: ${server.url}`);

  const printed = ALERT_TOPICS.map(() => 0);
  const printing = ALERT_TOPICS.map((topic, index) =>
    follow(server, topic, { fromBeginning: true, signal }, (alerts) => {
      for (const alert of alerts) if (!(alert instanceof Undecodable)) console.log(describe(alert, start));
      printed[index] += alerts.length;
    }),
  );
  try {
    const stored: Promise<void>[] = [];
    const began = performance.now();
    for (const message of messages) {
      const wait =
        began + ((message.known - start) / HOUR_MS - PAST_HOURS) * hourSeconds * SECOND_MS - performance.now();
      if (wait > 0) await Promise.all([...stored.splice(0), sleep(wait, undefined, { signal })]);
      clock = { known: message.known, at: Date.now() };
      stored.push(publish(server, message));
    }
    await Promise.all(stored);
    while (!(await isDrained(server, printed))) await sleep(POLL_MS, undefined, { signal });
    console.error(
      `The synthetic stays have played out.${exitAtEnd ? '' : ` The board stays at ${server.url} until Ctrl-C.`}`,
    );
    if (!exitAtEnd && !signal.aborted) await once(signal, 'abort');
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    stopping.abort();
    await Promise.all(printing);
    await server.stop();
  }
}

function publish({ transport, wire }: Server, message: ClinicalMessage): Promise<void> {
  return transport.publish('clinical-events', message.patient, wire['clinical-events'].encode(message));
}

/** Whether every stage has dealt with every message, and every alert has been printed. */
async function isDrained({ transport, unavailable }: Server, printed: number[]): Promise<boolean> {
  for (const stage of [...ICU_STAGES, ...(unavailable().length > 0 ? [] : TEXT_STAGES.postop)]) {
    const [committed] = await transport.committed(stage);
    if (committed < (await transport.log(stage.input, 0).range()).end) return false;
  }
  const ranges = await Promise.all(ALERT_TOPICS.map((topic) => transport.log(topic, 0).range()));
  return ranges.every(({ end }, index) => printed[index] >= end);
}

function describe({ known, patient, status, severity, kind, summary }: Alert, start: number): string {
  const hour = ((known - start) / HOUR_MS).toFixed(1).padStart(4);
  return `hour ${hour}  ${patient}  ${kind.padEnd(9)}  ${severity.padEnd(8)}  ${status.padEnd(9)}  ${summary}`;
}

/** Rejects if the port is taken. */
async function freePort(wanted: number): Promise<number> {
  const probe = createServer().listen(wanted, '127.0.0.1');
  await once(probe, 'listening');
  await once(probe.close(), 'close');
  return wanted;
}
