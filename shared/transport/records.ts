/** The largest value that is published or decoded. With its key, it fits Kafka's default limit of 1 MiB. */
export const MAX_VALUE_BYTES = 1_000_000;

/**
 * Records as spans of one buffer, so that a batch costs no object for each. A start of -1 stands for a null key or
 * value. The arrays may be longer than `count`.
 */
export interface Records {
  readonly count: number;
  readonly bytes: Buffer;
  readonly keyStarts: readonly number[];
  readonly keyEnds: readonly number[];
  readonly valueStarts: readonly number[];
  readonly valueEnds: readonly number[];
  /** In ms: when the record, or the input that it follows from, entered the log. */
  readonly timestamps: readonly number[];
}

export interface FetchedRecords extends Records {
  readonly offsets: readonly number[];
  /** The offset to read from next. */
  readonly next: number;
  /** The end of the log when this was read. */
  readonly end: number;
}

/** Writes a value into `bytes` at `start` and returns where it ends. An end past the buffer asks for more room. */
export interface ValueWriter<Value> {
  write(value: Value, bytes: Buffer, start: number): number;
}

let scratch = Buffer.allocUnsafe(4096);

/** A value's bytes, in a buffer of their own. */
export function bytesOf<Value>(value: Value, writer: ValueWriter<Value>): Buffer {
  const end = writer.write(value, scratch, 0);
  if (end <= scratch.length) return Buffer.from(scratch.subarray(0, end));
  scratch = Buffer.allocUnsafe(end);
  return bytesOf(value, writer);
}

const RAW_BYTES: ValueWriter<Buffer> = {
  write(value, bytes, start) {
    value.copy(bytes, start);
    return start + value.length;
  },
};

/** Gathers records in one growing buffer. */
export class RecordsBuilder implements Records {
  count = 0;
  /** How much of `bytes` is in use. */
  size = 0;
  bytes = Buffer.allocUnsafe(1024);
  readonly keyStarts: number[] = [];
  readonly keyEnds: number[] = [];
  readonly valueStarts: number[] = [];
  readonly valueEnds: number[] = [];
  readonly timestamps: number[] = [];

  /** Encodes `value` in place. A topic's `Codec` is such a writer. */
  add<Value>(key: string, value: Value, writer: ValueWriter<Value>, timestamp: number): void {
    this.reserve(this.size + 3 * key.length);
    const keyEnd = writeKey(key, this.bytes, this.size);
    let end = writer.write(value, this.bytes, keyEnd);
    while (end > this.bytes.length) {
      this.reserve(end);
      end = writer.write(value, this.bytes, keyEnd);
    }
    const index = this.count++;
    this.keyStarts[index] = this.size;
    this.keyEnds[index] = this.valueStarts[index] = keyEnd;
    this.valueEnds[index] = this.size = end;
    this.timestamps[index] = timestamp;
  }

  addBytes(key: string, value: Buffer, timestamp: number): void {
    this.add(key, value, RAW_BYTES, timestamp);
  }

  /** Keeps the buffer for the next batch. */
  clear(): void {
    this.count = this.size = 0;
  }

  private reserve(length: number): void {
    if (length <= this.bytes.length) return;
    const larger = Buffer.allocUnsafe(2 * length);
    this.bytes.copy(larger);
    this.bytes = larger;
  }
}

/** For a short ASCII key, a loop costs less than the call into Node. */
function writeKey(key: string, bytes: Buffer, start: number): number {
  let bits = 0;
  for (let index = 0; index < key.length; index++) bits |= bytes[start + index] = key.charCodeAt(index);
  return start + (bits < 0x80 ? key.length : bytes.write(key, start));
}

export function keyAt(records: Records, index: number): string | null {
  const start = records.keyStarts[index];
  return start < 0 ? null : records.bytes.toString('utf8', start, records.keyEnds[index]);
}

/** A view of the batch's buffer, not a copy. */
export function valueAt(records: Records, index: number): Buffer | null {
  const start = records.valueStarts[index];
  return start < 0 ? null : records.bytes.subarray(start, records.valueEnds[index]);
}
