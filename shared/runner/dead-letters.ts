import { Counter, type Registry } from 'prom-client';
import type { DeadLetter } from '../../schemas/records';
import { MAX_VALUE_BYTES } from '../transport/records';
import type { Transport } from '../transport/transport';
import type { Wire } from '../wire/codec';

/** A letter must itself fit the log, however large the message that it holds. */
const MAX_TEXT_CHARACTERS = 4000;
const MAX_MESSAGE_BYTES = MAX_VALUE_BYTES - 64 * 1024;

/** Resolves once the letter is durable. `time` is when its message came, and by default now. */
export type SendDeadLetter = (letter: Omit<DeadLetter, 'time'> & { time?: number }) => Promise<void>;

export function deadLetterSender(transport: Transport, wire: Wire, metrics: Registry): SendDeadLetter {
  const sent = new Counter({
    name: 'vitalgate_dead_letters_total',
    help: 'Dead letters sent. Each stage that refuses a record sends one.',
    labelNames: ['source'],
    registers: [metrics],
  });
  return async ({ id, source, position, patient, time = Date.now(), reason, bytes }) => {
    const cut = bytes !== null && bytes.length > MAX_MESSAGE_BYTES;
    const letter: DeadLetter = {
      id,
      source,
      position,
      patient: patient?.slice(0, MAX_TEXT_CHARACTERS) ?? null,
      time,
      reason: reason.slice(0, MAX_TEXT_CHARACTERS) + (cut ? ` (cut short from ${bytes.length} bytes)` : ''),
      bytes: cut ? bytes.subarray(0, MAX_MESSAGE_BYTES) : bytes,
    };
    await transport.publish('dead-letters', letter.patient || id, wire['dead-letters'].encode(letter));
    sent.inc({ source });
  };
}
