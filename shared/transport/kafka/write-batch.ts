import { crc32c } from '@node-rs/crc32';
import { MAX_VALUE_BYTES, type Records } from '../records';
import { ATTRIBUTES, BATCH, MAGIC } from './batch-layout';
import { compress } from './compression';
import { type Compression, COMPRESSIONS } from './options';

/** The most that a record's attributes, timestamp, offset and lengths take. */
const RECORD_OVERHEAD_BYTES = 22;

/** Up to this length a loop copies faster than a call into Node. */
const SHORT_BYTES = 256;

export interface BatchStamp {
  producerId: string;
  producerEpoch: number;
  sequence: number;
  isTransactional: boolean;
  compression: Compression;
  /** Timestamps are held between this long ago and now. */
  oldestMs: number;
}

/** Encodes records from `first` on as one batch that a broker takes, and says how many went in. None may be null. */
export async function writeBatch(
  records: Records,
  first: number,
  stamp: BatchStamp,
): Promise<{ batch: Buffer; count: number }> {
  const now = Date.now();
  const base = now - stamp.oldestMs;
  const { plain, count, latest } = writeRecords(records, first, base, stamp.oldestMs);
  const { compression } = stamp;
  let batch = plain;
  if (compression !== 'none') {
    const packed = await compress(compression, plain.subarray(BATCH.records));
    if (BATCH.records + packed.length < plain.length) batch = Buffer.concat([plain.subarray(0, BATCH.records), packed]);
  }
  const codec = batch === plain ? 0 : COMPRESSIONS.indexOf(compression);
  batch.writeBigInt64BE(0n, BATCH.baseOffset);
  batch.writeInt32BE(batch.length - BATCH.leaderEpoch, BATCH.length);
  batch.writeInt32BE(-1, BATCH.leaderEpoch);
  batch.writeInt8(MAGIC, BATCH.magic);
  batch.writeInt16BE(codec | (stamp.isTransactional ? ATTRIBUTES.transactional : 0), BATCH.attributes);
  batch.writeInt32BE(count - 1, BATCH.lastOffsetDelta);
  batch.writeBigInt64BE(BigInt(base), BATCH.baseTimestamp);
  batch.writeBigInt64BE(BigInt(base + latest), BATCH.maxTimestamp);
  batch.writeBigInt64BE(BigInt(stamp.producerId), BATCH.producerId);
  batch.writeInt16BE(stamp.producerEpoch, BATCH.producerEpoch);
  batch.writeInt32BE(stamp.sequence, BATCH.baseSequence);
  batch.writeInt32BE(count, BATCH.count);
  batch.writeUInt32BE(crc32c(batch.subarray(BATCH.attributes)), BATCH.crc);
  return { batch, count };
}

function writeRecords(
  records: Records,
  first: number,
  base: number,
  spanMs: number,
): { plain: Buffer; count: number; latest: number } {
  const { bytes, keyStarts, keyEnds, valueStarts, valueEnds, timestamps } = records;
  let count = 0;
  let room = BATCH.records;
  for (let index = first; index < records.count; index++, count++) {
    const size = RECORD_OVERHEAD_BYTES + keyEnds[index] - keyStarts[index] + valueEnds[index] - valueStarts[index];
    if (count > 0 && room + size > MAX_VALUE_BYTES) break;
    room += size;
  }

  const plain = Buffer.allocUnsafe(room);
  const source = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const target = new DataView(plain.buffer, plain.byteOffset, room);
  function writeSpan(start: number, end: number, to: number): number {
    let at = writeVarint(end - start, plain, to);
    if (end - start > SHORT_BYTES) return at + bytes.copy(plain, at, start, end);
    let from = start;
    for (; from + 4 <= end; from += 4, at += 4) target.setInt32(at, source.getInt32(from, true), true);
    while (from < end) plain[at++] = bytes[from++];
    return at;
  }

  let at: number = BATCH.records;
  let latest = 0;
  for (let delta = 0; delta < count; delta++) {
    const index = first + delta;
    const time = Math.min(Math.max(timestamps[index] - base, 0), spanMs) | 0;
    latest = Math.max(latest, time);
    const keyLength = keyEnds[index] - keyStarts[index];
    const valueLength = valueEnds[index] - valueStarts[index];
    const varints = varintSize(time) + varintSize(delta) + varintSize(keyLength) + varintSize(valueLength);
    at = writeVarint(2 + varints + keyLength + valueLength, plain, at);
    plain[at++] = 0; // attributes
    at = writeVarint(time, plain, at);
    at = writeVarint(delta, plain, at);
    at = writeSpan(keyStarts[index], keyEnds[index], at);
    at = writeSpan(valueStarts[index], valueEnds[index], at);
    plain[at++] = 0; // headers
  }
  return { plain: plain.subarray(0, at), count, latest };
}

/** For numbers from 0 to 2^30. */
function writeVarint(value: number, bytes: Buffer, start: number): number {
  let at = start;
  let rest = value << 1;
  for (; rest >= 0x80; rest >>= 7) bytes[at++] = rest | 0x80;
  bytes[at] = rest;
  return at + 1;
}

function varintSize(value: number): number {
  return value < 2 ** 6 ? 1 : value < 2 ** 13 ? 2 : value < 2 ** 20 ? 3 : value < 2 ** 27 ? 4 : 5;
}
