import { describeFaults, type Reading } from '../../feeds/reading';
import type { FeedSettings } from '../../feeds/settings';
import type { Reading as Source } from '../format';
import type { Ledger, Place } from '../ledger';
import { MAX_PIECE_LENGTH } from '../pieces';

export const TOO_LONG = `it is longer than ${MAX_PIECE_LENGTH / 1024 / 1024} MB`;

/** A message or a resource is one row. With any fault it counts as rejected, though its good events are kept. */
export function account({ faults, messages, skipped }: Reading, place: Place, ledger: Ledger): void {
  if (faults.length > 0) ledger.reject(place, describeFaults(faults));
  else if (messages.length > 0) ledger.use();
  else ledger.skip(skipped ?? 'nothing to report');
}

/** Without a zone, times are taken as their clock showed them, which keeps the intervals between them. */
export function fileSettings({ mappings, timeZone, charset, patientAuthority, ledger }: Source): FeedSettings {
  const zone = (): string => {
    if (timeZone === undefined)
      ledger.notes.add('times without an offset were read as UTC; give --time-zone for theirs');
    return timeZone ?? 'UTC';
  };
  return { mappings, zone, charset, patientAuthority };
}
