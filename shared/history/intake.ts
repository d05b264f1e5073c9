import type { ClinicalEvent, Value } from '../../schemas/records';
import { isTime, patientFault } from '../events/check';
import { parseResult } from '../events/result';
import { MAX_CATEGORY_LENGTH } from '../feeds/written-value';
import type { Ledger, Place } from './ledger';
import type { Sorter } from './sort/sorter';

export function plainEvent(type: string, value: Value, time: number): ClinicalEvent {
  return { type, value, time, stay: null, id: null, status: 'final', issued: null };
}

export function numberValue(number: number | null, unit: string | null = null): Value {
  return { number, unit, bound: 'exact', category: null, text: null };
}

/**
 * The value of a database's row, which has a result's text beside its number (NaN for none). The text gives a bound,
 * or the number where there is none. Words become a category unless the type is a concept. Null where both are empty.
 */
export function rowValue(number: number, text: string, unit: string | null, isConcept: boolean): Value | null {
  if (!Number.isNaN(number) && !/^[<>≤≥GLgl]/.test(text)) return numberValue(number, unit);
  if (text === '') return null;
  const value = parseResult(text, unit);
  if (value.number === null && !Number.isNaN(number)) return numberValue(number, unit);
  if (isConcept || value.text === null) return value;
  return { ...numberValue(null), category: text.slice(0, MAX_CATEGORY_LENGTH) };
}

/** Takes the events of a database's rows through the ledger into the sorter. */
export class Intake {
  constructor(
    readonly ledger: Ledger,
    readonly sorter: Sorter,
  ) {}

  /** `fault` is what the reader found wrong with the row. `known` and the event's time may be NaN. */
  add(place: Place, patient: string, known: number, event: ClinicalEvent, fault: string | null = null): void {
    const { ledger } = this;
    const nobody = patientFault(patient);
    if (nobody !== null) {
      ledger.reject(place, nobody);
      return;
    }
    if (fault === null && isTime(known)) {
      const kept = ledger.admit(place, event, known);
      if (kept !== null) this.sorter.add(patient, known, kept);
      return;
    }
    const bestKnown = [known, event.time].find(isTime) ?? NaN;
    const replacement = ledger.refuse(place, event, bestKnown, fault ?? 'time: it is missing or cannot be read');
    if (replacement !== null) this.sorter.add(patient, bestKnown, replacement);
  }

  /** For a row of several events, each known as it happens. */
  addAll(place: Place, patient: string, events: readonly ClinicalEvent[]): void {
    const nobody = patientFault(patient);
    if (nobody !== null) {
      this.ledger.reject(place, nobody);
      return;
    }
    for (const event of this.ledger.admitAll(place, events, Infinity)) this.sorter.add(patient, event.time, event);
  }
}
