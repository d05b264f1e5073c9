import { Type } from 'avsc';
import fc from 'fast-check';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PACKAGE_ROOT, readSchema } from '../../../schemas';
import { TOPIC_SCHEMAS, TOPICS } from '../../../schemas/topics';
import { clinicalEvent } from '../../../shared/events/event';
import { keyAt, MAX_VALUE_BYTES, RecordsBuilder } from '../../../shared/transport/records';
import { avroType } from '../../../shared/wire/avro';
import { Undecodable } from '../../../shared/wire/codec';
import { fingerprint } from '../../../shared/wire/fingerprint';
import { openWire } from '../../../shared/wire/open';
import { partitionOf } from '../../../shared/wire/partition';
import { stockJava } from '../../java/stock';
import { batchOf, changedSchema, MESSAGE, TIME } from './samples';

const STORED =
  'c30126197633ef31c3ff0470318094a4899c6e0412706f7461737369756d026666666666661840020c6d6d6f6c2f4c060000fe93a4899c6e00020a6c61622d310000086e6f74650000000002125a6fc3ab20f09f9982ff93a4899c6e000006020000';
const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');
const HEADER = STORED.slice(0, 20);

let wire, codec;
const decode = (bytes) => codec.decode(batchOf(bytes, hex(STORED)), 0);

beforeAll(async () => {
  wire = await openWire();
  codec = wire['clinical-events'];
});

test('writes and reads the stored bytes', () => {
  expect(codec.encode(MESSAGE).toString('hex')).toBe(STORED);
  expect(decode(hex(STORED))).toEqual(MESSAGE);
});

test("Java's Avro library reads each topic, and writes the same bytes", async () => {
  const sample = (type) =>
    type.fields
      ? Object.fromEntries(type.fields.map((field) => [field.name, sample(field.type)]))
      : type.itemsType
        ? [sample(type.itemsType)]
        : type.types
          ? sample(type.types[1])
          : (type.symbols?.[1] ?? { string: 'é', boolean: true, bytes: hex('00ff'), long: TIME }[type.typeName] ?? 3);
  const ours = TOPICS.map((topic) => wire[topic].encode(sample(Type.forSchema(readSchema(TOPIC_SCHEMAS[topic])))));
  const files = TOPICS.map((topic) => join(PACKAGE_ROOT, 'schemas', `${TOPIC_SCHEMAS[topic]}.avsc`));
  const theirs = await stockJava('avro', ...files.flatMap((file, index) => [file, ours[index].toString('hex')]));
  expect(theirs.map(hex)).toEqual(ours);
});

test('any batch is written as plain avsc writes it, and read back', () => {
  const plain = Type.forSchema(readSchema('clinical-message'));
  const text = fc.oneof(fc.string({ maxLength: 80, size: 'max' }), fc.string({ unit: 'binary', maxLength: 400 }));
  const time = fc.oneof(fc.integer(), fc.integer({ min: -6e13, max: 2.5e14 }));
  const event = fc.tuple(text, fc.record({ number: fc.option(fc.double()), text: fc.option(text) }), time);
  const events = fc.array(event.map((parts) => clinicalEvent(...parts)));
  fc.assert(
    fc.property(fc.array(fc.record({ patient: text, known: time, events })), (messages) => {
      const batch = new RecordsBuilder();
      for (const message of messages) batch.add(message.patient, message, codec, 0);
      messages.forEach((message, index) => {
        const body = batch.bytes.subarray(batch.valueStarts[index] + 10, batch.valueEnds[index]);
        expect(body.equals(plain.toBuffer(message))).toBe(true);
        expect(keyAt(batch, index)).toBe(message.patient);
        expect(codec.decode(batch, index)).toEqual(message);
      });
    }),
    { seed: 1, numRuns: 60 },
  );
});

describe('refusals', () => {
  const EVENT = '02 61 00 00 00 00 00';
  test.each([
    ['JSON', Buffer.from('{"patient":"p1"}').toString('hex'), /^value: not Avro/],
    ['no bytes', '', /^value: not Avro/],
    ['an unknown schema', 'c301 0102030405060708 00', /^schema: unknown fingerprint 0102030405060708/],
    ['a registry id and no registry', '00 00000007 00', /^schema: id 7 needs a registry/],
    ['a long past 2^53', `${HEADER} 02 70 8280808080808040 00`, /^known: a long past 2\^53/],
    ['an endless long', `${HEADER} 02 70 ${'80'.repeat(200)}01 00`, /^known: a long past 2\^53/],
    ['a time that no Date holds', `${HEADER} 02 70 00 02 ${EVENT} 808080808080801f`, /^events\[0\]\.time: not a time/],
    ['an absurd array', `${HEADER} 02 70 00 80808010 00`, /^events: more items/],
    ['an absurd string', `${HEADER} 80808010 70`, /^patient: the message is cut short/],
    ['a negative length', `${HEADER} 01 70 00 00`, /^patient: /],
    ['bytes that are not UTF-8', `${HEADER} 02 e9 00 00`, /^patient: not UTF-8/],
    ['an unknown symbol', `${HEADER} 02 70 00 02 02 61 00 00 7e 00 00`, /^events\[0\]\.value\.bound: /],
    ['an unknown branch', `${HEADER} 02 70 00 02 02 61 00 08 00`, /^events\[0\]\.value\.unit: /],
    ['bytes left over', `${STORED}00`, /^value: 1 bytes are left/],
    ['too many bytes', STORED + '00'.repeat(MAX_VALUE_BYTES), /more than the limit/],
  ])('%s', (_, bytes, reason) => expect(decode(hex(bytes)).reason).toMatch(reason));

  test('a null value', () => {
    const batch = { ...batchOf(hex(STORED)), valueStarts: [-1], valueEnds: [-1] };
    expect(codec.decode(batch, 0).reason).toBe('value: the record has none');
  });

  test("a message cut at any byte never borrows its neighbour's", () => {
    for (let end = 0; end < STORED.length; end += 2)
      expect(decode(hex(STORED.slice(0, end)))).toBeInstanceOf(Undecodable);
  });
});

describe("other writers' schemas", () => {
  async function through(schema, write) {
    const folder = mkdtempSync(join(tmpdir(), 'vitalgate-test-'));
    writeFileSync(join(folder, 'writer.avsc'), JSON.stringify(schema));
    const reader = (await openWire({ writerSchemas: folder }))['clinical-events'];
    rmSync(folder, { recursive: true });
    const body = write(Type.forSchema(schema));
    return reader.decode(batchOf(Buffer.concat([hex('c301'), fingerprint(avroType(schema)), body])), 0);
  }

  test('an older one gets defaults', async () => {
    const older = changedSchema((_, event) => event.fields.splice(3));
    expect(await through(older, (type) => type.toBuffer(MESSAGE))).toEqual({
      ...MESSAGE,
      events: MESSAGE.events.map(({ type, value, time }) => clinicalEvent(type, value, time)),
    });
  });

  test("a newer one's fields are passed over", async () => {
    const newer = changedSchema((message, event) => {
      message.fields.reverse().push({ name: 'tags', type: { type: 'map', values: 'long' }, default: { a: 1 } });
      event.fields.unshift({ name: 'flags', type: { type: 'array', items: 'string' }, default: ['H'] });
    });
    expect(await through(newer, (type) => type.toBuffer(MESSAGE))).toEqual(MESSAGE);
  });

  test('microseconds are not taken for milliseconds', async () => {
    const micros = changedSchema((message) => {
      message.fields[1].type.logicalType = 'timestamp-micros';
      message.fields.reverse();
    });
    const { reason } = await through(micros, (type) => type.toBuffer({ ...MESSAGE, known: TIME * 1000 }));
    expect(reason).toMatch(/^known: not a time/);
  });

  test('one that lacks a needed field is refused by its name', async () => {
    const broken = changedSchema((message) => message.fields.splice(1, 1));
    expect((await through(broken, (type) => type.toBuffer(MESSAGE))).reason).toMatch(/does not fit.*known/);
  });
});

test("a key goes to the partition that Java's client gives it", () => {
  expect(partitionOf('100:48069', 12)).toBe(9);
});
