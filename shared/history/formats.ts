import { basename } from 'node:path';
import { findHeader } from './csv/header';
import { headOf, tableName } from './files';
import type { Format } from './format';
import { EICU_TABLES, MIMIC_TABLES, TABLE_COLUMNS } from './table-names';
import { outcomeFolders, outcomeTables } from './formats/outcome-tables';
import { selectFhir, selectHl7 } from './formats/feed-files';

const hasColumns = (file: string, names: string[]): boolean => findHeader(headOf(file), names) !== null;

/** A lone file may have any name. */
const named = (files: readonly string[], name: RegExp): string[] =>
  files.filter((file) => files.length === 1 || name.test(basename(file)));

const tablesOf = (files: readonly string[], names: readonly string[], key: string): string[] =>
  files.filter((file) => names.includes(tableName(file) ?? '') && hasColumns(file, [key]));

function mimicTables(files: readonly string[], release: 3 | 4): string[] {
  const tables = [
    ...tablesOf(files, MIMIC_TABLES, 'subject_id'),
    ...tablesOf(files, ['d_items', 'd_labitems'], 'itemid'),
  ];
  const isThird = tables.some((file) => ['row_id', 'icustay_id', 'dob'].some((name) => hasColumns(file, [name])));
  return isThird === (release === 3) ? tables.sort() : [];
}

/** A file goes to the first format that selects it. */
export const FORMATS: readonly Format[] = [
  {
    name: 'table',
    credit: null,
    select: (files) => named(files, /(\.[ct]sv|\D\.txt)(\.gz)?$/i).filter((file) => hasColumns(file, TABLE_COLUMNS)),
    load: async () => (await import('./formats/table')).readEventTable,
  },
  {
    name: 'physionet2012',
    roleOf: (file) => basename(file),
    credit: 'PhysioNet/CinC Challenge 2012 (Silva et al., CinC 2012), ODC-By 1.0',
    select(files) {
      const records = named(files, /^\d+\.txt$/i);
      return records.slice(0, 3).some((file) => hasColumns(file, ['time', 'parameter', 'value'])) ? records : [];
    },
    companionsOf: (files) => [...new Set(files.flatMap(outcomeFolders))].flatMap(outcomeTables),
    load: async () => (await import('./formats/physionet2012')).readPhysionet2012,
  },
  {
    name: 'physionet2019',
    roleOf: (file) => basename(file),
    credit: 'PhysioNet/CinC Challenge 2019 (Reyna et al., Crit Care Med 2020), CC BY 4.0',
    select: (files) =>
      named(files, /\.(psv|psv\.gz|tar|tar\.gz|tgz)$/i).filter(
        (file, index) => (index > 2 && /\.psv/i.test(file)) || /\bICULOS\b/i.test(headOf(file)),
      ),
    load: async () => (await import('./formats/physionet2019')).readPhysionet2019,
  },
  {
    name: 'mimic3',
    roleOf: tableName,
    credit: 'MIMIC-III (Johnson et al., Sci Data 2016); see PhysioNet for the licence of your copy',
    select: (files) => mimicTables(files, 3),
    load: async () => (await import('./formats/mimic')).readMimic,
  },
  {
    name: 'mimic4',
    roleOf: tableName,
    credit: 'MIMIC-IV (Johnson et al., Sci Data 2023); see PhysioNet for the licence of your copy',
    select: (files) => mimicTables(files, 4),
    load: async () => (await import('./formats/mimic')).readMimic,
  },
  {
    name: 'eicu',
    roleOf: tableName,
    credit:
      'eICU Collaborative Research Database (Pollard et al., Sci Data 2018); see PhysioNet for the licence of your copy',
    select: (files) => tablesOf(files, EICU_TABLES, 'patientunitstayid'),
    load: async () => (await import('./formats/eicu')).readEicu,
  },
  {
    name: 'meds',
    roleOf: () => 'shard',
    credit: null,
    select: (files) => files.filter((file) => /\.parquet$/i.test(file)),
    load: async () => (await import('./formats/meds')).readMeds,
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
