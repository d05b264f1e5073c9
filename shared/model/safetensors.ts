/** A tensor outside any framework. */
export interface Floats {
  shape: number[];
  values: Float32Array;
}

type Header = Record<string, { dtype: string; shape: number[]; data_offsets: [number, number] }>;

/** Hugging Face's format: the header's length, a JSON header, and the tensors' little-endian bytes. */
export function encodeTensors(tensors: Record<string, Floats>): Buffer {
  const header: Header = {};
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

/** Reads the tensors of 32-bit floats. */
export function decodeTensors(bytes: Buffer): Record<string, Floats> {
  const start = 8 + Number(bytes.readBigUInt64LE());
  const header = JSON.parse(bytes.toString('utf8', 8, start)) as Header;
  return Object.fromEntries(
    Object.entries(header)
      .filter(([, { dtype }]) => dtype === 'F32')
      .map(
        ([
          name,
          {
            shape,
            data_offsets: [from, to],
          },
        ]) => {
          // Copied, as a float array must start at a multiple of four bytes.
          return [
            name,
            { shape, values: new Float32Array(new Uint8Array(bytes.subarray(start + from, start + to)).buffer) },
          ];
        },
      ),
  );
}
