/** avsc reads and writes through a "tap". Ours stays inside one value of a batch, and is quicker with strings. */
import { Tap as StockTap } from 'avsc/lib/utils';
import { isUtf8 } from 'node:buffer';

/**
 * Types, units and patients repeat, and finding a short string again costs a fraction of making it. Each slot holds a
 * string's length and then its bytes, four to a word.
 */
const SLOT_BITS = 15;
const SLOT_WORDS = 8;
const KNOWN_STRING_BYTES = 4 * (SLOT_WORDS - 1);
const knownWords = new Int32Array(SLOT_WORDS << SLOT_BITS);
const knownStrings = new Array<string>(1 << SLOT_BITS).fill('');
const words = new Int32Array(SLOT_WORDS);

export const CUT_SHORT = 'the message is cut short';

export class Tap extends StockTap {
  end = 0;
  private capacity = 0;
  private view: DataView = new DataView(new ArrayBuffer(0));

  constructor() {
    super(Buffer.alloc(0), 0);
  }

  over(bytes: Buffer, start: number, end: number): this {
    if (bytes !== this.buf) {
      this.buf = bytes;
      this.capacity = bytes.length;
      this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    }
    this.pos = start;
    this.end = end;
    return this;
  }

  /** Moves past `length` bytes and returns where they begin. */
  take(length: number): number {
    const start = this.pos;
    if (length < 0 || start + length > this.end) throw new RangeError(CUT_SHORT);
    this.pos = start + length;
    return start;
  }

  override readLong(): number {
    const first = this.buf[this.take(1)];
    return first < 0x80 ? (first >> 1) ^ -(first & 1) : this.readLongAfter(first);
  }

  private readLongAfter(first: number): number {
    const bytes = this.buf;
    let at = this.pos;
    let byte = first;
    let low = (first & 0x7f) >> 1;
    for (let shift = 6; byte >= 0x80 && shift < 27; shift += 7) low |= ((byte = bytes[at++]) & 0x7f) << shift;
    let magnitude = low;
    for (let scale = 2 ** 27; byte >= 0x80; scale *= 128) magnitude += ((byte = bytes[at++]) & 0x7f) * scale;
    this.take(at - this.pos);
    if (!(magnitude < Number.MAX_SAFE_INTEGER)) throw new RangeError('a long past 2^53 cannot be read exactly');
    return first & 1 ? -magnitude - 1 : magnitude;
  }

  override readDouble(): number {
    return this.view.getFloat64(this.take(8), true);
  }

  override readString(): string {
    const length = this.readLong();
    const start = this.take(length);
    if (length > KNOWN_STRING_BYTES || start + KNOWN_STRING_BYTES > this.capacity) return this.text(start);
    let hash = (words[0] = length);
    let count = 1;
    for (let at = start, left = length | 0; left > 0; at += 4, left -= 4) {
      const word = this.view.getInt32(at, true) << (left < 4 ? 32 - 8 * left : 0);
      hash = Math.imul(hash ^ (hash >>> 15) ^ (words[count++] = word), 0x9e3779b1);
    }
    const slot = hash >>> (32 - SLOT_BITS);
    let difference = 0;
    for (let index = 0; index < count; index++) difference |= knownWords[slot * SLOT_WORDS + index] ^ words[index];
    if (difference !== 0) {
      knownStrings[slot] = this.text(start);
      knownWords.set(words, slot * SLOT_WORDS);
    }
    return knownStrings[slot];
  }

  /** Replacing bad bytes could give two patients one identifier. */
  private text(start: number): string {
    const text = this.buf.toString('utf8', start, this.pos);
    if (text.includes('\ufffd') && !isUtf8(this.buf.subarray(start, this.pos))) throw new RangeError('not UTF-8');
    return text;
  }

  override writeLong(value: number): void {
    const bytes = this.buf;
    const magnitude = value < 0 ? -value - 1 : value;
    const high = magnitude < 2 ** 27 ? 0 : Math.floor(magnitude / 2 ** 27);
    let low = ((magnitude - high * 2 ** 27) << 1) | (value < 0 ? 1 : 0);
    let at = this.pos;
    if (high > 0) {
      for (let count = 0; count < 4; count++, low >>= 7) bytes[at++] = low | 0x80;
      low = high | 0;
    }
    for (; low >= 0x80; low >>= 7) bytes[at++] = low | 0x80;
    bytes[at] = low;
    this.pos = at + 1;
  }

  override writeDouble(value: number): void {
    if (this.pos + 8 <= this.end) this.view.setFloat64(this.pos, value, true);
    this.pos += 8;
  }

  override writeString(text: string): void {
    const { buf: bytes, pos: start } = this;
    if (text.length < 64 && start + text.length < this.end) {
      let bits = 0;
      for (let index = 0; index < text.length; index++) bits |= bytes[start + 1 + index] = text.charCodeAt(index);
      if (bits < 0x80) {
        bytes[start] = text.length << 1;
        this.pos = start + 1 + text.length;
        return;
      }
    }
    this.writeBytes(Buffer.from(text));
  }
}
