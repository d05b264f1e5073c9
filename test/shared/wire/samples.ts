import { readSchema } from '../../../schemas';
import { clinicalEvent } from '../../../shared/events/event';
import { RecordsBuilder } from '../../../shared/transport/records';

export const TIME = Date.UTC(2030, 0, 2, 3, 4);

export const MESSAGE = {
  patient: 'p1',
  known: TIME,
  events: [
    clinicalEvent('potassium', { number: 6.1, unit: 'mmol/L', bound: 'above' }, TIME - 1, { id: 'lab-1' }),
    clinicalEvent('note', { text: 'Zoë 🙂' }, -TIME, { status: 'withdrawn', issued: 0 }),
  ],
};

export function batchOf(...values) {
  const batch = new RecordsBuilder();
  for (const value of values) batch.addBytes('key', value, 0);
  return batch;
}

/** The schema of clinical messages as another version of a producer might have it. */
export function changedSchema(change) {
  const schema = readSchema('clinical-message');
  change(schema, schema.fields[2].type.items);
  return schema;
}
