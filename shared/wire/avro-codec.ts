import { messageOf } from '../errors';
import { MINUTE_MS } from '../time';
import { bytesOf, MAX_VALUE_BYTES, type Records } from '../transport/records';
import { type AvroReader, type AvroType, avroType } from './avro';
import { type Codec, Undecodable } from './codec';
import { compileReader, compileWriter } from './compile';
import { fieldAt } from './field-at';
import { fingerprint } from './fingerprint';
import type { RegisteredSchema, SchemaRegistry } from './registry';
import { CUT_SHORT, Tap } from './tap';

const SINGLE_OBJECT_MARKER = 0xc301;
const SINGLE_OBJECT_HEADER_BYTES = 10;
const CONFLUENT_MARKER = 0;
const CONFLUENT_HEADER_BYTES = 5;

/** A registry that was restored, or lagged, may know an id later on. */
const ASK_AGAIN_MS = MINUTE_MS;
const FORGET_MS = 10 * MINUTE_MS;

/** How to read what one writer schema wrote, or why it cannot be read. */
type Reading = { writer: AvroType; reader: AvroReader } | Undecodable;

/** Each has its own buffer to stay with, as moving to another takes a new view. */
const tap = new Tap();
const writingTap = new Tap();

/** Reads both framings. Writes Confluent's where it has a registry's id, and otherwise the single-object encoding. */
export class AvroCodec<Value> implements Codec<Value> {
  private readonly header: Buffer;
  private readonly startsWithPatient: boolean;
  private readonly own: Reading;
  private readonly writeBody: (tap: Tap, value: Value) => void;
  private readonly byFingerprint = new Map<string, Reading>();
  private readonly byId = new Map<number, Reading>();
  private readonly unknownSince = new Map<number, number>();

  constructor(
    private readonly type: AvroType,
    writers: readonly AvroType[],
    private readonly registered?: { registry: SchemaRegistry; id: number },
  ) {
    this.startsWithPatient = type.fields[0].name === 'patient';
    this.own = { writer: type, reader: { _read: compileReader(type) } };
    this.writeBody = compileWriter(type);
    for (const writer of writers) this.byFingerprint.set(fingerprint(writer).toString('hex'), this.resolve(writer));
    this.byFingerprint.set(fingerprint(type).toString('hex'), this.own);
    this.header = Buffer.alloc(registered ? CONFLUENT_HEADER_BYTES : SINGLE_OBJECT_HEADER_BYTES);
    if (registered) {
      this.header.writeUInt32BE(registered.id, 1);
      this.byId.set(registered.id, this.own);
    } else fingerprint(type).copy(this.header, this.header.writeUInt16BE(SINGLE_OBJECT_MARKER));
  }

  write(value: Value, bytes: Buffer, start: number): number {
    const { header } = this;
    for (let index = 0; index < header.length; index++) bytes[start + index] = header[index];
    this.writeBody(writingTap.over(bytes, start + header.length, bytes.length), value);
    return writingTap.pos;
  }

  encode(value: Value): Buffer {
    return bytesOf(value, this);
  }

  async prepare({ count, bytes, valueStarts, valueEnds }: Records, signal?: AbortSignal): Promise<void> {
    if (!this.registered) return;
    for (const [id, since] of this.unknownSince) if (Date.now() > since + FORGET_MS) this.unknownSince.delete(id);
    for (let index = 0; index < count; index++) {
      const start = valueStarts[index];
      if (!isConfluent(bytes, start, valueEnds[index])) continue;
      const id = bytes.readUInt32BE(start + 1);
      if (this.byId.has(id) || Date.now() < (this.unknownSince.get(id) ?? 0) + ASK_AGAIN_MS) continue;
      const schema = id < 2 ** 31 ? await this.registered.registry.schemaOf(id, signal) : undefined;
      if (schema) this.byId.set(id, this.resolveRegistered(id, schema));
      else this.unknownSince.set(id, Date.now());
    }
  }

  decode({ bytes, valueStarts, valueEnds }: Records, index: number): Value | Undecodable {
    const start = valueStarts[index];
    const end = valueEnds[index];
    if (start < 0) return new Undecodable('value: the record has none');
    if (end - start > MAX_VALUE_BYTES) {
      return new Undecodable(`value: ${end - start} bytes is more than the limit of ${MAX_VALUE_BYTES}`);
    }
    const reading = this.readingOf(bytes, start, end);
    if (reading instanceof Undecodable) return reading;
    const body = start + (bytes[start] === CONFLUENT_MARKER ? CONFLUENT_HEADER_BYTES : SINGLE_OBJECT_HEADER_BYTES);
    let fault: string;
    try {
      const value = reading.reader._read(tap.over(bytes, body, end));
      if (tap.pos === end) return value as Value;
      if (tap.pos < end) return new Undecodable(`value: ${end - tap.pos} bytes are left after the record`);
      fault = CUT_SHORT;
    } catch (error) {
      fault = messageOf(error);
    }
    const stop = fault === CUT_SHORT ? Infinity : tap.pos;
    return new Undecodable(`${fieldAt(reading.writer, tap.over(bytes, body, end), stop) || 'value'}: ${fault}`);
  }

  patientHash({ bytes, valueStarts, valueEnds }: Records, index: number): number | undefined {
    const end = valueEnds[index];
    if (!this.startsWithPatient || !this.isOwn(bytes, valueStarts[index], end)) return undefined;
    let at = valueStarts[index] + this.header.length;
    // A longer identifier's length takes more than one byte.
    if (at === end || bytes[at] >= 0x80) return undefined;
    let hash = 0;
    for (const last = Math.min(at + (bytes[at] >> 1), end - 1); at <= last; at++)
      hash = (hash * 31 + bytes[at]) & 0xffffff;
    return hash;
  }

  private isOwn(bytes: Buffer, start: number, end: number): boolean {
    const { header } = this;
    if (end - start < header.length) return false;
    for (let index = 0; index < header.length; index++) if (bytes[start + index] !== header[index]) return false;
    return true;
  }

  private readingOf(bytes: Buffer, start: number, end: number): Reading {
    if (this.isOwn(bytes, start, end)) return this.own;
    if (end - start >= SINGLE_OBJECT_HEADER_BYTES && bytes.readUInt16BE(start) === SINGLE_OBJECT_MARKER) {
      const print = bytes.toString('hex', start + 2, start + SINGLE_OBJECT_HEADER_BYTES);
      const advice = "add the writer's schema to --writer-schemas";
      return this.byFingerprint.get(print) ?? new Undecodable(`schema: unknown fingerprint ${print}; ${advice}`);
    }
    if (!isConfluent(bytes, start, end)) {
      return new Undecodable("value: not Avro in the single-object encoding or Confluent's framing");
    }
    const id = bytes.readUInt32BE(start + 1);
    if (!this.registered) return new Undecodable(`schema: id ${id} needs a registry; set --schema-registry`);
    const reading = this.byId.get(id);
    if (reading) return reading;
    if (!this.unknownSince.has(id)) throw new Error('a batch was decoded without being prepared');
    return new Undecodable(`schema: the registry has no id ${id}`);
  }

  private resolveRegistered(id: number, { format, text, referenced }: RegisteredSchema): Reading {
    if (format !== 'AVRO') return new Undecodable(`schema: id ${id} is ${format}, not Avro`);
    const parse = (json: string): unknown => JSON.parse(json);
    try {
      return this.resolve(avroType(parse(text), referenced.map(parse)));
    } catch (error) {
      return new Undecodable(`schema: id ${id} is not valid: ${messageOf(error).slice(0, 300)}`);
    }
  }

  private resolve(writer: AvroType): Reading {
    try {
      return { writer, reader: this.type.createResolver(writer) };
    } catch (error) {
      return new Undecodable(`schema: the writer's does not fit this topic: ${messageOf(error).slice(0, 300)}`);
    }
  }
}

function isConfluent(bytes: Buffer, start: number, end: number): boolean {
  return start >= 0 && end - start >= CONFLUENT_HEADER_BYTES && bytes[start] === CONFLUENT_MARKER;
}
