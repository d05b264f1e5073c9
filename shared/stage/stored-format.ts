import { type Schema, Type } from 'avsc';
import { UserError } from '../errors';

/** A record as a stage stores it: one byte of format version, then Avro. */
export interface StoredFormat<T> {
  encode(value: T): Buffer;
  decode(bytes: Buffer): T;
  /** Reads records that were written one after another. */
  decodeAll(bytes: Buffer): T[];
}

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

  return { encode: (value) => type().toBuffer({ version, value }), decode: (bytes) => decodeAll(bytes)[0], decodeAll };
}
