import type { ClinicalMessage } from '../../../schemas/records';
import { describeFaults, type Reading } from '../../feeds/reading';
import type { FeedSettings } from '../../feeds/settings';
import { detached } from '../../memoize';
import type { Reading as Source } from '../format';
import { GIVES_OUTCOME_AWAY, type Ledger, NO_VALUE, type Place } from '../ledger';
import { MAX_PIECE_LENGTH } from '../pieces';

const MAX_LABELS = 20_000;

export const TOO_LONG = `it is longer than ${MAX_PIECE_LENGTH / 1024 / 1024} MB`;

/**
 * Counts a message or a resource as one row, and returns what to keep of it. With any fault it counts as rejected,
 * though its good events are kept.
 */
export function account(
  { faults, messages, skipped, labels }: Reading,
  place: Place,
  ledger: Ledger,
): ClinicalMessage[] {
  for (const [type, label] of labels) {
    if (label === '' || ledger.labels.size >= MAX_LABELS || ledger.labels.has(type)) continue;
    ledger.labels.set(detached(type), detached(label));
  }
  const kept = messages
    .map((message) => ({ ...message, events: message.events.filter((event) => !ledger.givesOutcomeAway(event)) }))
    .filter(({ events }) => events.length > 0);
  if (faults.length > 0) ledger.reject(place, describeFaults(faults));
  else if (kept.length > 0) ledger.use();
  else ledger.skip(messages.length > 0 ? GIVES_OUTCOME_AWAY : (skipped ?? NO_VALUE));
  return kept;
}

/** Where no time has an offset, all are on one clock, and reading it as UTC keeps their order and spacing. */
export function fileSettings(source: Source, hasOffsets: boolean): FeedSettings {
  const { mappings, timeZone, charset, patientAuthority, ledger } = source;
  const zone = (): string | undefined => {
    if (timeZone !== undefined || hasOffsets) return timeZone;
    ledger.notes.add(
      'in files whose times have no offset they were read as UTC; --time-zone allows for daylight saving',
    );
    return 'UTC';
  };
  return { mappings, zone, charset, patientAuthority };
}
