import { createHash } from 'node:crypto';
import { Counter, Gauge } from 'prom-client';
import { describeFaults, type Fault, type Reading } from '../../shared/feeds/reading';
import type { ServiceContext } from '../../shared/service';
import { SECOND_MS } from '../../shared/time';
import { publishMessage } from './publish';

/** `hl7`, `fhir` and `events` gave a whole message. `mllp` and `http` refused one before it was whole. */
export type Source = 'hl7' | 'fhir' | 'events' | 'mllp' | 'http';

export interface Arrival {
  source: Source;
  /** Who sent it. */
  position: string;
  bytes: Buffer | null;
}

/** Stores the good events and a dead letter for the rest. Only when it resolves may the sender be answered. */
export type Intake = (arrival: Arrival, reading: Pick<Reading, 'messages' | 'faults'>) => Promise<unknown>;

export const refusal = (where: string, what: string): { messages: []; faults: Fault[] } => ({
  messages: [],
  faults: [{ patient: null, where, what }],
});

export function createIntake(context: ServiceContext): Intake {
  const counts = new Map<Source, { taken: number; skipped: number; refused: number; last: number }>();
  new Counter({
    name: 'vitalgate_ingest_messages_total',
    help: 'Messages received. `refused` counts those with any fault, and `skipped` those with nothing for us.',
    labelNames: ['source', 'outcome'],
    registers: [context.metrics],
    collect() {
      this.reset();
      for (const [source, count] of counts) {
        for (const outcome of ['taken', 'skipped', 'refused'] as const) this.inc({ source, outcome }, count[outcome]);
      }
    },
  });
  new Gauge({
    name: 'vitalgate_ingest_last_message_timestamp_seconds',
    help: 'When each feed last sent a message.',
    labelNames: ['source'],
    registers: [context.metrics],
    collect() {
      for (const [source, { last }] of counts) this.set({ source }, last / SECOND_MS);
    },
  });

  return async ({ source, position, bytes }, { messages, faults }) => {
    const count = counts.get(source) ?? { taken: 0, skipped: 0, refused: 0, last: 0 };
    counts.set(source, count);
    count[faults.length > 0 ? 'refused' : messages.length > 0 ? 'taken' : 'skipped']++;
    count.last = Date.now();

    const stored = messages.map((message) => publishMessage(context, message));
    if (faults.length > 0) {
      const reason = describeFaults(faults);
      // A sender that tries again after a negative answer adds no second letter to the list.
      const digest = createHash('sha256').update(bytes ?? `${position} ${count.last}`);
      const id = `${source}:${digest.digest('hex').slice(0, 16)}`;
      stored.push(
        context.sendDeadLetter({
          id,
          source,
          position,
          patient: faults[0].patient,
          time: messages.at(0)?.known,
          reason,
          bytes,
        }),
      );
    }
    return Promise.all(stored);
  };
}
