import type { Bound, ClinicalEvent, ClinicalMessage } from '../../../schemas/records';
import { STATUSES } from '../../events/event';
import { interned } from '../../memoize';

// An event is packed into 32-bit words, and padded to a multiple of 8 bytes:
//   0-5 known, time and number as doubles   6 type, unit   7 category, flags   8 size   9 owner
// Strings follow, each as its length and its UTF-16 units. Types, units and categories are numbered instead.
export const SIZE = 8;
/** Free for whoever stores the event. */
export const OWNER = 9;
const FIXED_WORDS = 10;

const BOUNDS: readonly Bound[] = ['exact', 'below', 'at_most', 'above', 'at_least'];
const HAS_TEXT = 1 << 5;
const HAS_STAY = 1 << 6;
const HAS_ID = 1 << 7;
const HAS_ISSUED = 1 << 8;
/** How an event finds its message: with all others of its known time, or as part of a message that is kept whole. */
export const BY_TIME = 0;
export const OPENS_MESSAGE = 1 << 9;
export const CONTINUES_MESSAGE = 1 << 10;
/** The number of a string that is written out because all numbers are taken. */
const SPELLED_OUT = 0xffff;

/** One piece of memory, seen in three widths. */
export class Words {
  readonly words: Uint32Array;
  readonly doubles: Float64Array;
  readonly bytes: Buffer;

  constructor(length: number) {
    const memory = new ArrayBuffer(Math.ceil(length / 2) * 8);
    this.words = new Uint32Array(memory);
    this.doubles = new Float64Array(memory);
    this.bytes = Buffer.from(memory);
  }

  /** Itself if it has `length` words, else a larger copy. */
  holding(length: number): Words {
    if (length <= this.words.length) return this;
    const larger = new Words(length * 1.5);
    larger.words.set(this.words);
    return larger;
  }
}

/** No packed event is larger than this. */
export function wordsAtMost({ type, value, stay, id }: ClinicalEvent): number {
  const characters = (value.unit?.length ?? 0) + (value.category?.length ?? 0) + (value.text?.length ?? 0);
  return 64 + type.length + characters + (stay?.length ?? 0) + (id?.length ?? 0);
}

export class Packer {
  private readonly numbers = new Map<string, number>();
  private readonly names: (string | null)[] = [null];
  private at = 0;

  /** Writes an event at word `start`, and returns its size in words. */
  pack(into: Words, start: number, event: ClinicalEvent, known: number, joining: number): number {
    const { words, doubles } = into;
    const { value } = event;
    doubles[start / 2] = known;
    doubles[start / 2 + 1] = event.time;
    doubles[start / 2 + 2] = value.number ?? NaN;
    this.at = start + FIXED_WORDS;
    words[start + 6] = this.writeName(words, event.type) | (this.writeName(words, value.unit) << 16);
    const category = this.writeName(words, value.category);
    let flags = joining;
    if (value.bound !== 'exact') flags |= BOUNDS.indexOf(value.bound);
    if (event.status !== 'final') flags |= STATUSES.indexOf(event.status) << 3;
    if (value.text !== null) flags |= this.writeText(words, value.text, HAS_TEXT);
    if (event.stay !== null) flags |= this.writeText(words, event.stay, HAS_STAY);
    if (event.id !== null) flags |= this.writeText(words, event.id, HAS_ID);
    if (event.issued !== null) flags |= this.writeText(words, String(event.issued), HAS_ISSUED);
    words[start + 7] = category | (flags << 16);
    return (words[start + SIZE] = this.at + (this.at & 1) - start);
  }

  /** Reads one patient's events back into messages, in no order. */
  unpack(from: Words, length: number, patient: string): ClinicalMessage[] {
    const { words, doubles } = from;
    const messages: ClinicalMessage[] = [];
    const byTime = new Map<number, ClinicalMessage>();
    let shared: ClinicalMessage | undefined;
    for (let start = 0; start < length; start += words[start + SIZE]) {
      const known = doubles[start / 2];
      const number = doubles[start / 2 + 2];
      const flags = words[start + 7] >>> 16;
      this.at = start + FIXED_WORDS;
      const event: ClinicalEvent = {
        type: this.readName(from, words[start + 6] & 0xffff) ?? '',
        value: {
          number: Number.isNaN(number) ? null : number,
          unit: this.readName(from, words[start + 6] >>> 16),
          bound: BOUNDS[flags & 7],
          category: this.readName(from, words[start + 7] & 0xffff),
          text: flags & HAS_TEXT ? this.readText(from) : null,
        },
        time: doubles[start / 2 + 1],
        stay: flags & HAS_STAY ? this.readText(from) : null,
        id: flags & HAS_ID ? this.readText(from) : null,
        status: STATUSES[(flags >> 3) & 3],
        issued: flags & HAS_ISSUED ? Number(this.readText(from)) : null,
      };

      if (flags & OPENS_MESSAGE) messages.push({ patient, known, events: [event] });
      else if (flags & CONTINUES_MESSAGE) messages[messages.length - 1].events.push(event);
      else {
        if (shared?.known !== known) shared = byTime.get(known);
        if (shared) shared.events.push(event);
        else {
          shared = { patient, known, events: [event] };
          byTime.set(known, shared);
          messages.push(shared);
        }
      }
    }
    return messages;
  }

  private writeName(words: Uint32Array, name: string | null): number {
    if (name === null) return 0;
    const number = this.numbers.get(name);
    if (number !== undefined) return number;
    if (this.names.length === SPELLED_OUT) return this.writeText(words, name, SPELLED_OUT);
    const kept = interned(name);
    this.numbers.set(kept, this.names.length);
    return this.names.push(kept) - 1;
  }

  private readName(from: Words, number: number): string | null {
    return number === SPELLED_OUT ? this.readText(from) : this.names[number];
  }

  /** Returns `mark`, by which the reader will know that the text is there. */
  private writeText(words: Uint32Array, text: string, mark: number): number {
    words[this.at++] = text.length;
    for (let index = 0; index < text.length; index += 2) {
      words[this.at++] = text.charCodeAt(index) | (index + 1 < text.length ? text.charCodeAt(index + 1) << 16 : 0);
    }
    return mark;
  }

  private readText({ words, bytes }: Words): string {
    const length = words[this.at++];
    const start = this.at * 4;
    this.at += (length + 1) >> 1;
    return bytes.toString('utf16le', start, start + length * 2);
  }
}
