import type { ClinicalMessage } from '../../schemas/records';

/** How a stay ended, as a source's outcome table has it. It is a label for training and evaluation, never an input. */
export interface Outcome {
  /** The visit id that the stay's events carry. */
  stay: string;
  /** Null where the source says that it does not know. */
  died: boolean | null;
  /** Null for a survivor, and where the source has no trustworthy time. */
  deathTime: number | null;
}

export interface PatientHistory {
  patient: string;
  /** Checked messages, in the order in which they became known. */
  messages: ClinicalMessage[];
  /** Empty where the source has no outcome table. `death` and `discharge` events then tell the outcome. */
  outcomes: Outcome[];
}

export interface Rejection {
  file: string;
  line: number;
  reason: string;
  /** The row as it was read. */
  row: string;
}

/** Accounts for each row read: `read` is the sum of `used`, `rejected` and all of `skipped`. */
export interface Tally {
  read: number;
  used: number;
  rejected: number;
  /** Rows left out on purpose, by the name of the rule. */
  skipped: Record<string, number>;
}

/** A file or folder of past events. */
export interface History {
  /** For the user: its path, or the first of several. */
  readonly name: string;
  readonly format: string;
  /** Who made the data and under which licence, where the format tells. For model cards. */
  readonly credit: string | null;
  /** Whole when `patients` has ended. Each call of `patients` counts anew. */
  readonly tally: Tally;
  /** What the user should know of how the files were read, such as which were left out. */
  readonly notes: ReadonlySet<string>;
  /** The source's own words for the codes that pass through, where it has a dictionary. */
  readonly labels: ReadonlyMap<string, string>;
  /** All that it reads. */
  files(): string[];
  /** Yields each patient once, in an order that depends only on the data. */
  patients(): AsyncIterable<PatientHistory>;
}

export interface HistoryOptions {
  /** Recognised from names and headers when absent. */
  format?: string;
  /** The IANA zone of times that carry no offset. */
  timeZone?: string;
  /** A site's mapping file. */
  mappings?: string;
  /** For HL7 messages that name no character set. */
  charset?: string;
  /** For HL7 and FHIR: whose numbers name patients. */
  patientAuthority?: string;
  onReject?: (rejection: Rejection) => void;
}
