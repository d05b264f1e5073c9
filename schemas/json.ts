import { type AvroSchema, readSchema } from './index';
import { type Topic, TOPIC_SCHEMAS, type TopicRecords } from './topics';

type Convert = (value: unknown) => unknown;

/** Returns the function that prints a topic's record as one line of JSON: times in ISO 8601, bytes in base64. */
export function jsonPrinter<T extends Topic>(topic: T): (record: TopicRecords[T]) => string {
  const named = new Map<string, Convert | undefined>([['bytes', (value) => (value as Buffer).toString('base64')]]);

  /** Undefined for a schema whose values print as they are. */
  function converter(schema: AvroSchema): Convert | undefined {
    if (typeof schema === 'string') return named.get(schema);
    if (Array.isArray(schema)) {
      const present = converter(schema[1]);
      return present && ((value) => (value === null ? null : present(value)));
    }
    if (schema.type === 'enum') return undefined;
    if (schema.type === 'long') return isoTimes();
    if (schema.type === 'array') {
      const item = converter(schema.items);
      return item && ((values) => (values as unknown[]).map(item));
    }
    const fields = schema.fields.flatMap(({ name, type }) => {
      const convert = converter(type);
      return convert ? [{ name, convert }] : [];
    });
    const record: Convert = (value) => {
      const copy = { ...(value as Record<string, unknown>) };
      for (const { name, convert } of fields) copy[name] = convert(copy[name]);
      return copy;
    };
    named.set(schema.name, fields.length > 0 ? record : undefined);
    return named.get(schema.name);
  }

  const convert = converter(readSchema(TOPIC_SCHEMAS[topic]));
  return (record) => JSON.stringify(convert ? convert(record) : record);
}

/** Remembers the last time printed, as consecutive records often share one and `toISOString` is slow. */
function isoTimes(): Convert {
  let last: unknown;
  let text = '';
  return (time) => {
    if (time !== last) text = new Date(time as number).toISOString();
    last = time;
    return text;
  };
}
