import type { ClinicalEvent } from '../../schemas/records';
import { checkEvent, Refusal, refuseEvent } from '../events/check';
import { detached, memoize } from '../memoize';
import { termOf } from '../terminology/lookup';
import type { Mappings } from '../terminology/mappings';
import { outcomeTest } from '../terminology/outcome-codes';
import type { Rejection, Tally } from './history';

/** Where a row stands in its file. */
export interface Place {
  readonly file: string;
  readonly line: number;
  raw(): string;
}

export const NO_VALUE = 'no value';
export const GIVES_OUTCOME_AWAY = 'gives the outcome away';
const MAX_QUOTED_ROW_LENGTH = 10_000;

/** Accounts for what a reader reads. Each row goes through exactly one of its methods. */
export class Ledger {
  readonly tally: Tally = { read: 0, used: 0, rejected: 0, skipped: {} };
  readonly notes = new Set<string>();
  readonly labels = new Map<string, string>();
  readonly isOutcome: (text: string) => boolean;
  private readonly isOutcomeType = memoize(
    (type) => termOf(type) === null && (this.isOutcome(type) || this.isOutcome(this.labels.get(type) ?? '')),
  );

  constructor(
    private readonly mappings: Mappings,
    private readonly onReject?: (rejection: Rejection) => void,
  ) {
    this.isOutcome = outcomeTest(mappings.outcomeCodes);
  }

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
    if (reason.includes('\ufffd')) this.notes.add('some of its text is not UTF-8; save the file as UTF-8');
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
    if (this.givesOutcomeAway(checked)) {
      this.skip(GIVES_OUTCOME_AWAY);
      return null;
    }
    this.use();
    return checked;
  }

  givesOutcomeAway({ type, value }: ClinicalEvent): boolean {
    return this.isOutcomeType(type) || (value.category !== null && !termOf(type) && this.isOutcome(value.category));
  }

  /** As `admit`, for a row of several events. One bad event makes it a rejected row, but costs none of the others. */
  admitAll(place: Place, events: readonly ClinicalEvent[], known: number): ClinicalEvent[] {
    const kept: ClinicalEvent[] = [];
    const reasons: string[] = [];
    for (const event of events) {
      const checked = checkEvent(this.mappings.apply(event), known);
      if (checked instanceof Refusal) reasons.push(checked.reason);
      const standing = checked instanceof Refusal ? checked.replacement : checked;
      if (standing !== null && !this.isOutcomeType(standing.type)) kept.push(standing);
    }
    if (reasons.length > 0) this.reject(place, reasons.join('; '));
    else if (kept.length > 0) this.use();
    else this.skip(events.length > 0 ? GIVES_OUTCOME_AWAY : NO_VALUE);
    return kept;
  }

  /** Rejects a row for a fault that only its reader sees. Returns what stands in for a potassium result, or null. */
  refuse(place: Place, event: ClinicalEvent, known: number, reason: string): ClinicalEvent | null {
    this.reject(place, reason);
    return refuseEvent(this.mappings.apply(event), known, reason).replacement;
  }
}
