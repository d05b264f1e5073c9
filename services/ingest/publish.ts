import type { ClinicalMessage } from '../../schemas/records';
import type { ServiceContext } from '../../shared/service';
import { MAX_VALUE_BYTES } from '../../shared/transport/records';

export type Log = Pick<ServiceContext, 'transport' | 'wire'>;

/** Hands a message to the log at once, so that messages keep the order of the calls. Resolves when it is durable. */
export function publishMessage(log: Log, message: ClinicalMessage): Promise<unknown> {
  const value = log.wire['clinical-events'].encode(message);
  if (value.length <= MAX_VALUE_BYTES) return log.transport.publish('clinical-events', message.patient, value);
  const middle = message.events.length >> 1;
  const halves = [message.events.slice(0, middle), message.events.slice(middle)];
  return Promise.all(halves.map((events) => publishMessage(log, { ...message, events })));
}
