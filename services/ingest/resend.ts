import type { ClinicalMessage, DeadLetter } from '../../schemas/records';
import { checkMessage } from '../../shared/events/check';
import { quoted } from '../../shared/events/check-value';
import { readPlainEvents } from '../../shared/feeds/plain';
import { describeFaults, type Reading } from '../../shared/feeds/reading';
import type { FeedSettings } from '../../shared/feeds/settings';
import { parseResource, readFhir } from '../../shared/fhir/read';
import { readHl7 } from '../../shared/hl7/read';
import { RecordsBuilder } from '../../shared/transport/records';
import { Undecodable } from '../../shared/wire/codec';
import { type Log, publishMessage } from './publish';

const CUT_SHORT = /\(cut short from \d+ bytes\)$/;

interface Reread {
  messages: ClinicalMessage[];
  /** What is still wrong. Null where nothing is. */
  reason: string | null;
}

/**
 * Reads a letter's message again and publishes what it now gives. It keeps the time at which it first came, so it
 * cannot outrank what was sent since, and events that were taken then are only repeated.
 */
export async function resend(letter: DeadLetter, settings: FeedSettings, log: Log): Promise<string | null> {
  const { messages, reason } = await reread(letter, settings, log);
  await Promise.all(messages.map((message) => publishMessage(log, message)));
  return reason;
}

async function reread(letter: DeadLetter, settings: FeedSettings, log: Log): Promise<Reread> {
  const { source, bytes, time } = letter;
  if (bytes === null || CUT_SHORT.test(letter.reason)) return outcomeOf('the letter does not hold the whole message');
  const text = (): string => new TextDecoder().decode(bytes);
  switch (source) {
    case 'hl7':
      return forSamePatient(letter, readHl7(bytes, settings, time));
    case 'fhir': {
      const resource = parseResource(text());
      return typeof resource === 'string'
        ? outcomeOf(resource)
        : forSamePatient(letter, readFhir(resource, settings, time));
    }
    case 'events':
      return outcomeOf(readPlainEvents(text(), settings, time));
    case 'clinical-events':
      return rereadRecord(bytes, settings, log);
    default:
      return outcomeOf(`a letter from ${source} holds no message to send again`);
  }
}

/** Under another --patient-authority than serve's, a message would alert for a patient whom nobody knows. */
function forSamePatient({ patient }: DeadLetter, reading: Reading): Reread {
  const named = [...reading.messages, ...reading.faults].map((each) => each.patient);
  if (patient === null || reading.messages.length === 0 || named.includes(patient)) return outcomeOf(reading);
  return outcomeOf(
    `it came for the patient ${quoted(patient)}, and is now read as ${quoted(reading.messages[0].patient)}: give serve's --patient-authority`,
  );
}

function outcomeOf(read: Reading | string): Reread {
  if (typeof read === 'string') return { messages: [], reason: read };
  return { messages: read.messages, reason: read.faults.length > 0 ? describeFaults(read.faults) : null };
}

/** For a record that another producer wrote, and a stage refused. */
async function rereadRecord(bytes: Buffer, { mappings }: FeedSettings, { wire }: Log): Promise<Reread> {
  const records = new RecordsBuilder();
  records.addBytes('', bytes, 0);
  await wire['clinical-events'].prepare(records);
  const message = wire['clinical-events'].decode(records, 0);
  if (message instanceof Undecodable) return outcomeOf(message.reason);
  const reasons: string[] = [];
  const events = message.events.map((event) => mappings.apply(event));
  const checked = checkMessage({ ...message, events }, (reason) => reasons.push(reason));
  return { messages: checked.events.length > 0 ? [checked] : [], reason: reasons.at(0) ?? null };
}
