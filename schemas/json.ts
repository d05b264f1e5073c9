import { type AvroSchema, readSchema } from './index';
import { type Topic, TOPIC_SCHEMAS, type TopicRecords } from './topics';

type Print = (value: unknown) => string;

const DAY_MS = 86_400_000;
const NEVER_SEEN: unknown = Symbol();

/**
 * Returns the function that prints a topic's record as one line of JSON: times in ISO 8601, bytes in base64. Each field
 * remembers its last text, as most repeat from one record to the next.
 */
export function jsonPrinter<T extends Topic>(topic: T): (record: TopicRecords[T]) => string {
  const named = new Map<string, AvroSchema>();

  function printer(schema: AvroSchema): Print {
    if (schema === 'bytes') return (value) => `"${(value as Buffer).toString('base64')}"`;
    if (typeof schema === 'string') {
      const definition = named.get(schema);
      return definition ? printer(definition) : (value) => JSON.stringify(value);
    }
    if (Array.isArray(schema)) {
      const present = printer(schema[1]);
      return (value) => (value == null ? 'null' : present(value));
    }
    if (schema.type === 'long') return isoPrinter();
    if (schema.type === 'enum') return printer('string');
    if (schema.type === 'array') {
      const item = printer(schema.items);
      return (values) => ((values as unknown[]).length === 0 ? '[]' : `[${(values as unknown[]).map(item).join()}]`);
    }
    named.set(schema.name, schema);
    const fields = schema.fields.map(({ name, type }, index) => ({
      name,
      label: `${index === 0 ? '{' : ','}"${name}":`,
      print: printer(type),
      value: NEVER_SEEN,
      text: '',
    }));
    return (record) => {
      let line = '';
      for (const field of fields) {
        const value = (record as Record<string, unknown>)[field.name];
        if (value !== field.value || (typeof value === 'object' && value !== null)) {
          field.text = field.label + field.print(value);
          field.value = value;
        }
        line += field.text;
      }
      return `${line}}`;
    };
  }
  return printer(readSchema(TOPIC_SCHEMAS[topic]));
}

/** As `toISOString`, which is slow, but calls it once a day. */
function isoPrinter(): Print {
  let [midnight, date] = [NaN, ''];
  const digits = (value: number, count: number): string => String(Math.floor(value)).padStart(count, '0');
  return (value) => {
    const time = value as number;
    if (!(time >= midnight && time < midnight + DAY_MS)) {
      midnight = Math.floor(time / DAY_MS) * DAY_MS;
      date = new Date(midnight).toISOString().slice(0, -'00:00:00.000Z'.length);
    }
    const since = time - midnight;
    const clock = `${digits(since / 3_600_000, 2)}:${digits((since / 60_000) % 60, 2)}:${digits((since / 1000) % 60, 2)}`;
    return `"${date}${clock}.${digits(since % 1000, 3)}Z"`;
  };
}
