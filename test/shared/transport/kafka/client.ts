import pino from 'pino';
import { openKafka } from '../../../../shared/transport/kafka/open';
import { keyAt, valueAt } from '../../../../shared/transport/records';
import { afterTest } from '../../../logs';

export async function open(options, logger = pino({ level: 'silent' }), signal = undefined) {
  const transport = await openKafka(options, logger, signal);
  afterTest(() => transport.close());
  return transport;
}

export async function readAll(log, from = 0) {
  const records = [];
  for (let offset = from, { end } = await log.range(); offset < end;) {
    const batch = await log.read(offset);
    for (let index = 0; index < batch.count; index++) {
      records.push({ key: keyAt(batch, index), value: valueAt(batch, index)?.toString() ?? null });
    }
    offset = batch.next;
  }
  return records;
}

export async function valuesOf(transport, topic, partition = 0) {
  return (await readAll(transport.log(topic, partition))).map(({ value }) => value);
}
