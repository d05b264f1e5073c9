import { basename } from 'node:path';
import { findHeader } from './csv/header';
import { headOf } from './files';
import type { Format } from './format';
import { selectFhir, selectHl7 } from './formats/feed-files';

const hasColumns = (file: string, names: string[]): boolean => findHeader(headOf(file), names) !== null;

/** A lone file may have any name. */
const named = (files: readonly string[], name: RegExp): string[] =>
  files.filter((file) => files.length === 1 || name.test(basename(file)));

/** A file goes to the first format that selects it. */
export const FORMATS: readonly Format[] = [
  {
    name: 'table',
    credit: null,
    select: (files) =>
      named(files, /(\.[ct]sv|\D\.txt)(\.gz)?$/i).filter((file) =>
        hasColumns(file, ['patient', 'time', 'type', 'value']),
      ),
    load: async () => (await import('./formats/table')).readEventTable,
  },
  {
    name: 'physionet2012',
    credit: 'PhysioNet/CinC Challenge 2012 (Silva et al., CinC 2012), ODC-By 1.0',
    select(files) {
      const records = named(files, /^\d+\.txt$/i);
      return records.slice(0, 3).some((file) => hasColumns(file, ['time', 'parameter', 'value'])) ? records : [];
    },
    load: async () => (await import('./formats/physionet2012')).readPhysionet2012,
  },
  {
    name: 'hl7',
    credit: null,
    select: selectHl7,
    load: async () => (await import('./formats/hl7')).readHl7Files,
  },
  {
    name: 'fhir',
    credit: null,
    select: selectFhir,
    load: async () => (await import('./formats/fhir')).readFhirFiles,
  },
];
