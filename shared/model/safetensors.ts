import { z } from 'zod';

/** A tensor outside any framework. */
export interface Floats {
  shape: number[];
  values: Float32Array;
}

/** A network's tensors, by name. */
export type Parameters = Record<string, Floats>;

const count = z.int().min(0);
const entrySchema = z.object({ dtype: z.string(), shape: z.array(count), data_offsets: z.tuple([count, count]) });

export type Entry = z.infer<typeof entrySchema>;

/** Hugging Face's format: the header's length, a JSON header, and the tensors' little-endian bytes. */
export function encodeTensors(tensors: Record<string, Floats>): Buffer {
  const header: Record<string, Entry> = {};
  let end = 0;
  const parts = Object.entries(tensors).map(([name, { shape, values }]) => {
    header[name] = { dtype: 'F32', shape, data_offsets: [end, (end += values.byteLength)] };
    return new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
  });
  const json = JSON.stringify(header);
  const text = Buffer.from(json.padEnd(Math.ceil(json.length / 8) * 8));
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(text.length));
  return Buffer.concat([length, text, ...parts]);
}

/** Where the header ends, from a file's first eight bytes. */
export function headerEnd(start: Buffer): number {
  return 8 + Number(start.readBigUInt64LE());
}

/** Each tensor's type, shape and place. Throws where the header is damaged. */
export function parseHeader(json: string): [name: string, entry: Entry][] {
  return Object.entries(JSON.parse(json) as object)
    .filter(([name]) => name !== '__metadata__')
    .map(([name, value]) => {
      const entry = entrySchema.safeParse(value).data;
      if (entry && fillsItsPlace(entry)) return [name, entry];
      throw new SyntaxError(`the header of its weights is damaged at ${name}`);
    });
}

/** A type's name ends in its bits, but for BOOL and the 8-bit floats. */
function fillsItsPlace({ dtype, shape, data_offsets: [start, end] }: Entry): boolean {
  return end - start === shape.reduce((a, b) => a * b, Number(/^\D+(\d+)$/.exec(dtype)?.[1] ?? 8) / 8);
}

/** Reads tensors of 32-bit floats. */
export function decodeTensors(bytes: Buffer): Parameters {
  const start = headerEnd(bytes);
  const tensors: Parameters = {};
  for (const [name, { dtype, shape, data_offsets: offsets }] of parseHeader(bytes.toString('utf8', 8, start))) {
    if (dtype !== 'F32') continue;
    // Copied, as a float array must start at a multiple of four bytes.
    const copy = new Uint8Array(bytes.subarray(start + offsets[0], start + offsets[1]));
    tensors[name] = { shape, values: new Float32Array(copy.buffer) };
  }
  return tensors;
}

export function withPrefix<Value>(prefix: string, named: Record<string, Value>): Record<string, Value> {
  return Object.fromEntries(Object.entries(named).map(([name, value]) => [prefix + name, value]));
}

/** Undoes `withPrefix`, and leaves out all other names. */
export function underPrefix<Value>(prefix: string, named: Record<string, Value>): Record<string, Value> {
  const own = Object.entries(named).filter(([name]) => name.startsWith(prefix));
  return Object.fromEntries(own.map(([name, value]) => [name.slice(prefix.length), value]));
}
