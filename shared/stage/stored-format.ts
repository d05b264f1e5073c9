import { type Schema, Type } from 'avsc';
import { UserError } from '../errors';
import { bytesOf, type ValueWriter } from '../transport/records';
import type { AvroType } from '../wire/avro';
import { compileWriter } from '../wire/compile';
import { Tap } from '../wire/tap';

/** A record as a stage stores it: one byte of format version, then Avro. */
export interface StoredFormat<T> {
  encode(value: T): Buffer;
  decode(bytes: Buffer): T;
  /** Reads records that were written one after another. */
  decodeAll(bytes: Buffer): T[];
}

const tap = new Tap();

/** An Avro field. One that a later version added says `since` when, and has its `default` in what was stored before. */
interface Field {
  name: string;
  type: unknown;
  since?: number;
  default?: unknown;
}

export function storedFormat<T>(name: string, version: number, fields: Field[]): StoredFormat<T> {
  // avsc compiles a schema into code, which a replay never needs.
  const compiled: Type[] = [];
  function typeOf(stored: number): Type {
    const present = fields
      .filter(({ since = 1 }) => since <= stored)
      .map((field) => ({ ...field, default: undefined }));
    return Type.forSchema({
      type: 'record',
      name: 'Stored',
      fields: [
        { name: 'version', type: 'int' },
        { name: 'value', type: { type: 'record', name: 'Contents', fields: present } },
      ],
    } as Schema);
  }
  const type = (stored = version): Type => (compiled[stored] ??= typeOf(stored));
  const defaults = Object.fromEntries(fields.map((field) => [field.name, field.default]));

  let writeBody: ReturnType<typeof compileWriter> | undefined;
  const writer: ValueWriter<T> = {
    write(value, bytes, start) {
      writeBody ??= compileWriter(type() as unknown as AvroType);
      writeBody(tap.over(bytes, start, bytes.length), { version, value });
      return tap.pos;
    },
  };

  function decodeAll(bytes: Buffer): T[] {
    const values: T[] = [];
    for (let at = 0; at < bytes.length;) {
      // Avro writes a small int as twice its value.
      const stored = bytes[at] / 2;
      if (!(Number.isInteger(stored) && stored >= 1 && stored <= version)) {
        throw new UserError(`stored ${name} has format ${stored}, and this release reads ${version}: upgrade it`);
      }
      const decoded: { value: { value: T }; offset: number } = type(stored).decode(bytes, at);
      const { value, offset } = decoded;
      if (offset < 0) throw new Error(`stored ${name} is cut short`);
      values.push(stored === version ? value.value : { ...defaults, ...value.value });
      at = offset;
    }
    return values;
  }

  return { encode: (value) => bytesOf(value, writer), decode: (bytes) => decodeAll(bytes)[0], decodeAll };
}
