import { type Schema, Type } from 'avsc';
import type { Tap } from './tap';

/** What avsc's types and resolvers do with a tap. Its public methods would make a buffer and a tap for each value. */
export interface AvroReader {
  _read: (tap: Tap) => unknown;
}

export interface AvroType extends AvroReader {
  typeName: string;
  fields: { name: string; type: AvroType }[];
  types: AvroType[];
  symbols: string[];
  itemsType: AvroType;
  _skip(tap: Tap): void;
  _write(tap: Tap, value: unknown): void;
  _update(resolver: AvroReader, writer: AvroType): void;
  createResolver(writer: AvroType): AvroReader;
  /** Avro's Parsing Canonical Form. */
  schema(): unknown;
}

/** The years 1 to 9999. Microseconds that were sent as milliseconds lie beyond them. */
const EARLIEST_TIME = Date.parse('0001-01-01T00:00:00Z');
const LATEST_TIME = Date.parse('9999-12-31T23:59:59.999Z');

/** Parses a schema into a type that refuses absurd times and lengths. `referenced` defines names that it uses. */
export function avroType(schema: unknown, referenced: unknown[] = []): AvroType {
  const registry = {};
  const guarded = new Set<unknown>();
  const parse = (part: unknown): AvroType =>
    Type.forSchema(part as Schema, {
      registry,
      omitRecordMethods: true,
      typeHook(inner, options) {
        const { type, logicalType } = Object(inner) as { type?: unknown; logicalType?: unknown };
        const guard = type === 'array' ? ARRAY : type === 'map' ? MAP : logicalType === 'timestamp-millis' && TIME;
        if (!guard || guarded.has(inner)) return undefined;
        guarded.add(inner);
        // avsc freezes its types, so the guard goes on an object that inherits from one.
        return Object.create(Type.forSchema(inner, options), Object.getOwnPropertyDescriptors(guard)) as Type;
      },
    }) as unknown as AvroType;
  referenced.forEach(parse);
  return parse(schema);
}

/** The number of items in an array's next block. No item that we read takes less than a byte. */
export function readBlockLength(tap: Tap): number {
  const count = tap.readLong();
  if (count < 0) tap.skipLong();
  if (Math.abs(count) > tap.end - tap.pos) throw new RangeError('more items are announced than the message can hold');
  return Math.abs(count);
}

const ARRAY = {
  _read(this: AvroType, tap: Tap): unknown[] {
    const items: unknown[] = [];
    for (let count = readBlockLength(tap); count > 0; count = readBlockLength(tap)) {
      while (count-- > 0) items.push(this.itemsType._read(tap));
    }
    return items;
  },
  _skip(this: AvroType, tap: Tap): void {
    for (let count = readBlockLength(tap); count > 0; count = readBlockLength(tap)) {
      while (count-- > 0) this.itemsType._skip(tap);
    }
  },
};

/** Only other writers' schemas have maps, so they are only ever skipped. */
const MAP = {
  _skip(this: { valuesType: AvroType }, tap: Tap): void {
    for (let count = readBlockLength(tap); count > 0; count = readBlockLength(tap)) {
      while (count-- > 0) {
        tap.take(tap.readLong());
        this.valuesType._skip(tap);
      }
    }
  },
};

export function readTime(tap: Tap): number {
  const time = tap.readLong();
  if (time >= EARLIEST_TIME && time <= LATEST_TIME) return time;
  throw new RangeError('not a time in milliseconds between the years 1 and 9999');
}

const TIME = {
  _read: readTime,
  _update(resolver: AvroReader, writer: AvroType): void {
    if (writer.typeName === 'long') resolver._read = readTime;
  },
};
