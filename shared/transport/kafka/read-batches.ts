import { crc32c } from '@node-rs/crc32';
import type { FetchedRecords } from '../records';
import { ATTRIBUTES, BATCH, MAGIC } from './batch-layout';
import { decompress } from './compression';
import { COMPRESSIONS } from './options';

/** Once this much is unpacked, the remaining batches wait for the next fetch. */
const ENOUGH_BYTES = 2 * 1024 * 1024;

export interface FetchAnswer {
  /** Record batches. The last may be cut short. */
  batches: Buffer;
  aborted: { producerId: bigint; firstOffset: number }[];
  /** The last stable offset. */
  end: number;
}

/** The committed records of a fetch, from `offset` on. */
export async function readBatches({ batches, aborted, end }: FetchAnswer, offset: number): Promise<FetchedRecords> {
  // The broker lists transactions in the order of their ends, and one may enclose another.
  const upcoming = aborted.toSorted((a, b) => b.firstOffset - a.firstOffset);
  const aborting = new Set<bigint>();
  const spans = new Spans(offset);
  const unpacked: Buffer[] = [];
  let unpackedBytes = 0;
  let next = offset;

  for (let start = 0; start + BATCH.records <= batches.length && unpackedBytes < ENOUGH_BYTES;) {
    const stop = start + BATCH.leaderEpoch + batches.readInt32BE(start + BATCH.length);
    if (stop > batches.length) break;
    const batch = batches.subarray(start, stop);
    if (batch[BATCH.magic] !== MAGIC || batch.readUInt32BE(BATCH.crc) !== crc32c(batch.subarray(BATCH.attributes))) {
      throw new Error(`the record batch at offset ${next} is damaged, or older than Kafka 0.11`);
    }
    const last = baseOffsetOf(batch) + batch.readInt32BE(BATCH.lastOffsetDelta);
    next = Math.max(next, last + 1);
    while (upcoming.length > 0 && upcoming[upcoming.length - 1].firstOffset <= last) {
      aborting.add(upcoming[upcoming.length - 1].producerId);
      upcoming.pop();
    }

    const attributes = batch.readInt16BE(BATCH.attributes);
    const producerId = batch.readBigInt64BE(BATCH.producerId);
    const compression = COMPRESSIONS[attributes & ATTRIBUTES.compression];
    if (attributes & ATTRIBUTES.control) aborting.delete(producerId);
    else if (last < offset || (attributes & ATTRIBUTES.transactional && aborting.has(producerId))) {
      // Nothing in it is for us.
    } else if (compression === 'none') spans.add(batch, batch.subarray(BATCH.records), start + BATCH.records);
    else {
      const records = await decompress(compression, batch.subarray(BATCH.records));
      if (records) {
        spans.add(batch, records, batches.length + unpackedBytes);
        unpacked.push(records);
        unpackedBytes += records.length;
      } else spans.addWhole(last, start, stop);
    }
    start = stop;
  }

  const { offsets, timestamps, keyStarts, keyEnds, valueStarts, valueEnds } = spans;
  const bytes = unpacked.length === 0 ? batches : Buffer.concat([batches, ...unpacked]);
  return { count: offsets.length, bytes, offsets, timestamps, keyStarts, keyEnds, valueStarts, valueEnds, next, end };
}

function baseOffsetOf(batch: Buffer): number {
  return Number(batch.readBigInt64BE(BATCH.baseOffset));
}

class Spans {
  readonly offsets: number[] = [];
  readonly timestamps: number[] = [];
  readonly keyStarts: number[] = [];
  readonly keyEnds: number[] = [];
  readonly valueStarts: number[] = [];
  readonly valueEnds: number[] = [];
  private at = 0;

  constructor(private readonly firstOffset: number) {}

  /** `shift` is where `records` will lie in the buffer that is handed out. */
  add(batch: Buffer, records: Buffer, shift: number): void {
    const baseOffset = baseOffsetOf(batch);
    const isAppendTime = (batch.readInt16BE(BATCH.attributes) & ATTRIBUTES.logAppendTime) !== 0;
    const baseTime = Number(batch.readBigInt64BE(isAppendTime ? BATCH.maxTimestamp : BATCH.baseTimestamp));
    this.at = 0;
    while (this.at < records.length) {
      const end = this.varint(records) + this.at;
      this.at++; // attributes
      const timeDelta = this.varint(records);
      const offset = baseOffset + this.varint(records);
      if (offset >= this.firstOffset) {
        this.offsets.push(offset);
        this.timestamps.push(isAppendTime ? baseTime : baseTime + timeDelta);
        this.span(records, shift, this.keyStarts, this.keyEnds);
        this.span(records, shift, this.valueStarts, this.valueEnds);
      }
      if (!(this.at <= end && end <= records.length)) throw new Error(`the record at offset ${offset} is damaged`);
      this.at = end;
    }
  }

  /** A batch that cannot be unpacked stands as one keyless value, which is dead-lettered and stops nobody. */
  addWhole(offset: number, start: number, end: number): void {
    this.offsets.push(offset);
    this.timestamps.push(Date.now());
    this.keyStarts.push(-1);
    this.keyEnds.push(-1);
    this.valueStarts.push(start + BATCH.magic);
    this.valueEnds.push(end);
  }

  private span(records: Buffer, shift: number, starts: number[], ends: number[]): void {
    const length = this.varint(records) | 0;
    starts.push(length < 0 ? -1 : shift + this.at);
    if (length > 0) this.at += length;
    ends.push(length < 0 ? -1 : shift + this.at);
  }

  private varint(records: Buffer): number {
    const first = records[this.at++];
    let magnitude = (first & 0x7f) >> 1;
    for (let scale = 64, byte = first; byte >= 0x80; scale *= 128) {
      byte = records[this.at++];
      magnitude += (byte & 0x7f) * scale;
    }
    return first & 1 ? -magnitude - 1 : magnitude;
  }
}
