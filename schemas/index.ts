import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The part of Avro's schema language that our schemas use. */
export type AvroSchema =
  | string
  | AvroSchema[]
  | AvroRecord
  | { type: 'enum'; name: string; doc: string; symbols: string[] }
  | { type: 'array'; items: AvroSchema }
  | { type: 'long'; logicalType: 'timestamp-millis' };

export interface AvroRecord {
  type: 'record';
  name: string;
  doc: string;
  fields: { name: string; type: AvroSchema; doc: string }[];
}

/** The folder that holds package.json, whether this code runs from source or from dist/. */
export const PACKAGE_ROOT = dirname(require.resolve('vitalgate/package.json'));

export const SCHEMA_NAMES = [
  'clinical-message',
  'risk-score',
  'alert',
  'dead-letter',
  'alert-action',
  'assessment',
  'referral',
] as const;
export type SchemaName = (typeof SCHEMA_NAMES)[number];

export function readSchema(name: SchemaName): AvroRecord {
  return JSON.parse(readFileSync(join(PACKAGE_ROOT, 'schemas', `${name}.avsc`), 'utf8')) as AvroRecord;
}
