import fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT, readSchema, SCHEMA_NAMES } from '../../schemas';
import { recordTypes } from '../../schemas/generate';
import { jsonPrinter } from '../../schemas/json';
import { event, message } from '../scoring';

function undocumented(schema: unknown): string[] {
  if (typeof schema !== 'object' || schema === null) return [];
  const { name, doc } = schema as { name?: string; doc?: string };
  return [...(name && !doc ? [name] : []), ...Object.values(schema).flatMap(undocumented)];
}

test.each(SCHEMA_NAMES)('every type and field of %s is documented', (name) => {
  expect(undocumented(readSchema(name))).toEqual([]);
});

test('the TypeScript types are those that the schemas give', () => {
  expect(readFileSync(join(PACKAGE_ROOT, 'schemas/records.ts'), 'utf8')).toBe(recordTypes());
});

test('JSON has every time in ISO 8601, however deep, and leaves the record as it was', () => {
  const record = message(1, event('potassium', 4, 0, { issued: 0 }), event('sodium', 140, 0));
  const copy = structuredClone(record);
  expect(JSON.parse(jsonPrinter('clinical-events')(record))).toMatchObject({
    known: '2024-03-01T09:00:00.000Z',
    events: [
      { time: '2024-03-01T08:00:00.000Z', issued: '1970-01-01T00:00:00.000Z' },
      { time: '2024-03-01T08:00:00.000Z', issued: null },
    ],
  });
  expect(record).toEqual(copy);
});

test('JSON gives back any run of times, numbers and texts', () => {
  const print = jsonPrinter('clinical-events');
  const times = fc.oneof(fc.integer({ min: -2e12, max: 2e13 }), fc.integer({ min: -1e8, max: 1e8 }));
  const property = fc.property(
    times,
    fc.double({ noNaN: true, min: 1, max: 1e9 }),
    fc.string(),
    (known, number, text) => {
      const parsed = JSON.parse(print({ ...message(0, event('x', { number, text }, 0)), known }));
      expect(parsed).toMatchObject({ known: new Date(known).toISOString(), events: [{ value: { number, text } }] });
    },
  );
  fc.assert(property, { seed: 1 });
});
