import type { Logger } from 'pino';
import { DAY_MS } from '../time';
import { RecordsBuilder } from '../transport/records';
import type { Claim } from '../transport/transport';

/** A stay that is open has a record at least this often, so a patient first seen later than this after a gap is new. */
const LONGEST_SILENCE_MS = 3 * DAY_MS;

/** What the runner keeps with a snapshot. */
interface Flags {
  /** See `Patients.lostUntil`. */
  lostUntil: number;
}

export interface StartingPoint {
  /** The input and output offsets that the stored states reflect, as far as the logs still reach. */
  input: number;
  output: number;
  /** The input before this has had its outputs published. */
  committed: number;
  flags: Flags;
}

/** Settles where a worker begins, when the snapshot, the committed offset and the log may each have lost something. */
export async function findStartingPoint(claim: Claim, log: Logger): Promise<StartingPoint> {
  const [input, output] = await Promise.all([claim.input.range(), claim.output.range()]);
  let { position } = claim.store;

  // Kafka forgets the offsets of a group that has been stopped for long. A snapshot's offset was once committed.
  let committed = claim.committed ?? position?.input ?? 0;
  if (committed > input.end) {
    // New records will take the lost ones' offsets, and would pass for done.
    log.error({ records: committed - input.end }, 'the log has lost its newest records');
    await claim.commit(new RecordsBuilder(), (committed = input.end));
  }
  if (position && position.input > committed) {
    // A worker that was frozen while it claimed sees the same. Its commit is fenced, which saves the snapshot.
    await claim.commit(new RecordsBuilder(), committed);
    log.warn('the snapshot is ahead of the committed offset, so it is dropped');
    await claim.store.reset();
    position = null;
  }

  const flags = position ? (JSON.parse(position.flags) as Flags) : { lostUntil: 0 };
  if ((position?.input ?? 0) < input.start) {
    log.warn({ start: input.start }, 'the log no longer reaches back to the snapshot, so some history is lost');
    const oldest = input.start < input.end ? await claim.input.read(input.start) : undefined;
    flags.lostUntil = (oldest?.count ? oldest.timestamps[0] : Date.now()) + LONGEST_SILENCE_MS;
  }
  if (claim.committed !== null && committed < input.start) {
    log.error({ records: input.start - committed }, 'records left the log before they were processed');
  }
  return {
    input: Math.max(position?.input ?? 0, input.start),
    output: Math.max(position && position.output <= claim.outputEnd ? position.output : 0, output.start),
    committed: Math.max(committed, input.start),
    flags,
  };
}
