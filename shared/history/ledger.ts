import type { ClinicalEvent } from '../../schemas/records';
import { checkEvent, Refusal } from '../events/check';
import { detached } from '../memoize';
import type { Mappings } from '../terminology/mappings';
import type { Rejection, Tally } from './history';

/** Where a row stands in its file. */
export interface Place {
  readonly file: string;
  readonly line: number;
  raw(): string;
}

const MAX_QUOTED_ROW_LENGTH = 10_000;

/** Accounts for what a reader reads. Each row goes through exactly one of `use`, `skip`, `reject` and `admit`. */
export class Ledger {
  readonly tally: Tally = { read: 0, used: 0, rejected: 0, skipped: {} };
  readonly notes = new Set<string>();
  readonly labels = new Map<string, string>();

  constructor(
    private readonly mappings: Mappings,
    private readonly onReject?: (rejection: Rejection) => void,
  ) {}

  use(): void {
    this.tally.read++;
    this.tally.used++;
  }

  skip(rule: string): void {
    this.tally.read++;
    this.tally.skipped[rule] = (this.tally.skipped[rule] ?? 0) + 1;
  }

  /** For a row that was counted as used before the patient's other rows showed that a rule applies to it. */
  skipUsed(rule: string): void {
    this.tally.read--;
    this.tally.used--;
    this.skip(rule);
  }

  reject(place: Place, reason: string): void {
    this.tally.read++;
    this.tally.rejected++;
    this.onReject?.({
      file: place.file,
      line: place.line,
      reason: detached(reason),
      row: detached(place.raw().slice(0, MAX_QUOTED_ROW_LENGTH)),
    });
  }

  /** Maps and checks a row's event, and counts the row. Returns the event, what stands in for it, or null. */
  admit(place: Place, event: ClinicalEvent, known: number): ClinicalEvent | null {
    const checked = checkEvent(this.mappings.apply(event), known);
    if (checked instanceof Refusal) {
      this.reject(place, checked.reason);
      return checked.replacement;
    }
    this.use();
    return checked;
  }
}
