import type { ClinicalEvent, ClinicalMessage } from '../../../schemas/records';
import { HOUR_MS } from '../../time';
import { addGcsTotals } from '../gcs';
import type { Ledger } from '../ledger';
import { SPECIMEN_TYPES } from './items';

/** The category that marks a charted copy of a laboratory result until `dropCopies` has seen it. */
export const CHART_COPY = 'chart copy';
/** MetaVision stamps a copy up to this far from the laboratory's own time. */
const COPY_WITHIN_MS = HOUR_MS;
const ARTERIAL = new Set(['ph', 'pao2', 'paco2', 'sao2', 'base-excess']);

/** Applies the rules that need all of a patient's rows. */
export function reconcile(messages: ClinicalMessage[], ledger: Ledger): ClinicalMessage[] {
  const venous = new Set<number>();
  for (const { events } of messages) {
    for (const { type, value, time } of events) {
      if (value.category !== null && SPECIMEN_TYPES.has(type) && /ven|mix/i.test(value.category)) venous.add(time);
    }
  }
  dropCopies(messages, ledger);
  if (venous.size > 0) {
    for (const { events } of messages) {
      for (const event of events)
        if (ARTERIAL.has(event.type) && venous.has(event.time)) event.type = `venous/${event.type}`;
    }
  }
  addGcsTotals(messages);
  return messages.filter(({ events }) => events.length > 0);
}

/** Takes out each charted copy whose original is there. It may leave a message empty. */
export function dropCopies(messages: ClinicalMessage[], ledger: Ledger): void {
  const isCopy = ({ value }: ClinicalEvent): boolean => value.category === CHART_COPY;
  const copies: ClinicalEvent[] = [];
  for (const { events } of messages) for (const event of events) if (isCopy(event)) copies.push(event);
  if (copies.length === 0) return;

  // For each type that has copies, the times of each of its numbers.
  const times = new Map(copies.map(({ type }) => [type, new Map<number | null, number[]>()]));
  const timesOf = ({ type, value }: ClinicalEvent): number[] | undefined => {
    const byNumber = times.get(type);
    if (byNumber && !byNumber.has(value.number)) byNumber.set(value.number, []);
    return byNumber?.get(value.number);
  };
  for (const { events } of messages) for (const event of events) if (!isCopy(event)) timesOf(event)?.push(event.time);
  // A copy with no original stands, as the only record of its result.
  for (const copy of copies.sort((a, b) => a.time - b.time)) {
    const originals = timesOf(copy) ?? [];
    if (originals.some((time) => Math.abs(time - copy.time) <= COPY_WITHIN_MS)) {
      ledger.skipUsed('a charted copy of a laboratory result');
    } else {
      originals.push(copy.time);
      copy.value.category = null;
    }
  }
  for (const message of messages) {
    if (message.events.some(isCopy)) message.events = message.events.filter((event) => !isCopy(event));
  }
}
