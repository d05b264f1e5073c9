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

export function storedFormat<T>(name: string, version: number, fields: object[]): StoredFormat<T> {
  // avsc compiles a schema into code, which a replay never needs.
  let compiled: Type | undefined;
  const type = (): Type =>
    (compiled ??= Type.forSchema({
      type: 'record',
      name: 'Stored',
      fields: [
        { name: 'version', type: 'int' },
        { name: 'value', type: { type: 'record', name: 'Contents', fields } },
      ],
    } as Schema));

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
      if (bytes[at] !== 2 * version) {
        throw new UserError(
          `stored ${name} has format ${bytes[at] / 2}, and this release reads ${version}: upgrade it`,
        );
      }
      const decoded: { value: { value: T }; offset: number } = type().decode(bytes, at);
      const { value, offset } = decoded;
      if (offset < 0) throw new Error(`stored ${name} is cut short`);
      values.push(value.value);
      at = offset;
    }
    return values;
  }

  return { encode: (value) => bytesOf(value, writer), decode: (bytes) => decodeAll(bytes)[0], decodeAll };
}
