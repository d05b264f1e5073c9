import type { FetchedRecords, Records } from '../records';

// A chunk is a run of records, stored under the offset that follows its last one. All numbers are little-endian.
//   chunk:  f64 when it was written, u32 record count, records
//   record: f64 timestamp, u32 key length, u32 value length, key, value
const CHUNK_HEADER_BYTES = 12;
const RECORD_HEADER_BYTES = 16;

/** A chunk ends with the record that takes it past this. */
const CHUNK_BYTES = 256 * 1024;

export interface Chunk {
  /** The offset after its last record. */
  key: number;
  value: Buffer;
}

export function writtenAt(chunk: Chunk): number {
  return chunk.value.readDoubleLE(0);
}

/** Packs records, none with a null key or value, that are to start at `offset`. */
export function* packChunks(records: Records, offset: number): Generator<Chunk> {
  const { count, bytes, keyStarts, keyEnds, valueStarts, valueEnds, timestamps } = records;
  for (let first = 0, end = 0; first < count; first = end) {
    let size = CHUNK_HEADER_BYTES;
    for (; end < count && size < CHUNK_BYTES; end++) {
      size += RECORD_HEADER_BYTES + keyEnds[end] - keyStarts[end] + valueEnds[end] - valueStarts[end];
    }
    const value = Buffer.allocUnsafe(size);
    let at = value.writeUInt32LE(end - first, value.writeDoubleLE(Date.now()));
    for (let index = first; index < end; index++) {
      at = value.writeDoubleLE(timestamps[index], at);
      at = value.writeUInt32LE(keyEnds[index] - keyStarts[index], at);
      at = value.writeUInt32LE(valueEnds[index] - valueStarts[index], at);
      at += bytes.copy(value, at, keyStarts[index], keyEnds[index]);
      at += bytes.copy(value, at, valueStarts[index], valueEnds[index]);
    }
    yield { key: offset + end, value };
  }
}

/** The records of consecutive chunks, from the offset `from` on. */
export function unpackChunks(chunks: readonly Chunk[], from: number, end: number): FetchedRecords {
  const bytes = chunks.length === 1 ? chunks[0].value : Buffer.concat(chunks.map(({ value }) => value));
  const offsets: number[] = [];
  const timestamps: number[] = [];
  const keyStarts: number[] = [];
  const keyEnds: number[] = [];
  const valueEnds: number[] = [];
  let at = 0;
  for (const { key } of chunks) {
    let offset = key - bytes.readUInt32LE(at + 8);
    for (at += CHUNK_HEADER_BYTES; offset < key; offset++) {
      const keyEnd = at + RECORD_HEADER_BYTES + bytes.readUInt32LE(at + 8);
      const valueEnd = keyEnd + bytes.readUInt32LE(at + 12);
      if (offset >= from) {
        offsets.push(offset);
        timestamps.push(bytes.readDoubleLE(at));
        keyStarts.push(at + RECORD_HEADER_BYTES);
        keyEnds.push(keyEnd);
        valueEnds.push(valueEnd);
      }
      at = valueEnd;
    }
  }
  const count = offsets.length;
  return {
    count,
    bytes,
    keyStarts,
    keyEnds,
    valueStarts: keyEnds,
    valueEnds,
    timestamps,
    offsets,
    next: from + count,
    end,
  };
}
