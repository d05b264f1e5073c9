import type { Mappings } from '../terminology/mappings';
import type { PatientHistory } from './history';
import type { Ledger } from './ledger';

/** What a reader works with. */
export interface Reading {
  /** The files that its format selected, sorted by path. */
  files: string[];
  ledger: Ledger;
  mappings: Mappings;
  /** A valid IANA zone, where the user gave one. */
  timeZone: string | undefined;
  charset?: string;
  patientAuthority?: string;
}

export type Reader = (reading: Reading) => AsyncIterable<PatientHistory> | Iterable<PatientHistory>;

export interface Format {
  /** As `--format` takes it. */
  name: string;
  credit: string | null;
  /** What a file is within its data set. Two paths that each have a file in one role are sets of their own. */
  roleOf?: (file: string) => string | null;
  /** The files that the reader finds by itself, beside those selected. */
  companionsOf?(files: readonly string[]): string[];
  /** Picks this format's files by their names and first lines. Empty where the format is not there. */
  select(files: readonly string[]): string[];
  /** Imports the reader, so that only the format in use is loaded. */
  load(): Promise<Reader>;
}
