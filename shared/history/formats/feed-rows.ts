import { describeFaults, type Reading } from '../../feeds/reading';
import type { FeedSettings } from '../../feeds/settings';
import { detached } from '../../memoize';
import type { Reading as Source } from '../format';
import type { Ledger, Place } from '../ledger';
import { MAX_PIECE_LENGTH } from '../pieces';

const MAX_LABELS = 20_000;

export const TOO_LONG = `it is longer than ${MAX_PIECE_LENGTH / 1024 / 1024} MB`;

/** A message or a resource is one row. With any fault it counts as rejected, though its good events are kept. */
export function account({ faults, messages, skipped, labels }: Reading, place: Place, ledger: Ledger): void {
  for (const [type, label] of labels) {
    if (label === '' || ledger.labels.size >= MAX_LABELS || ledger.labels.has(type)) continue;
    ledger.labels.set(detached(type), detached(label));
  }
  if (faults.length > 0) ledger.reject(place, describeFaults(faults));
  else if (messages.length > 0) ledger.use();
  else ledger.skip(skipped ?? 'nothing to report');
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
