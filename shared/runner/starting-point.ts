import type { Logger } from 'pino';
import { DAY_MS } from '../time';
import type { Claim, SnapshotPosition } from '../transport/transport';

/** A stay that is open has a record at least this often, so a patient first seen later than this after a gap is new. */
const LONGEST_SILENCE_MS = 3 * DAY_MS;

/** What the runner keeps with a snapshot. */
export interface Marks {
  /** See `Patients.lostUntil`. */
  lostUntil: number;
  /** The last record applied, by which the log that the snapshot came from is told from a new one. */
  last?: { offset: number; timestamp: number };
}

export interface StartingPoint {
  /** The input and output offsets that the stored states reflect, as far as the logs still reach. */
  input: number;
  output: number;
  /** The input before this has had its outputs published. */
  committed: number;
  marks: Marks;
}

/** Settles where a worker begins, when the snapshot, the committed offset and the log may each have lost something. */
export async function findStartingPoint(claim: Claim, log: Logger): Promise<StartingPoint> {
  const [input, output] = await Promise.all([claim.input.range(), claim.output.range()]);
  let { committed } = claim;
  let { position } = claim.store;

  // Kafka forgets the offsets of a group that has been stopped for long. A snapshot's offset was once committed.
  if (committed === null && position && (await isOfThisLog(position, claim, input))) committed = position.input;
  if (position && position.input > (committed ?? 0)) {
    log.warn('the snapshot is ahead of the committed offset, so it is dropped');
    await claim.store.reset();
    position = null;
  }

  const marks = position ? (JSON.parse(position.flags) as Marks) : { lostUntil: 0 };
  if ((position?.input ?? 0) < input.start) {
    log.warn({ start: input.start }, 'the log no longer reaches back to the snapshot, so some history is lost');
    const oldest = input.start < input.end ? await claim.input.read(input.start) : undefined;
    marks.lostUntil = (oldest?.count ? oldest.timestamps[0] : Date.now()) + LONGEST_SILENCE_MS;
  }
  if (committed !== null && committed < input.start) {
    log.error({ records: input.start - committed }, 'records left the log before they were processed');
  }
  return {
    input: Math.max(position?.input ?? 0, input.start),
    output: Math.max(position && position.output <= claim.outputEnd ? position.output : 0, output.start),
    committed: Math.max(committed ?? 0, input.start),
    marks,
  };
}

async function isOfThisLog(
  position: SnapshotPosition,
  claim: Claim,
  range: { start: number; end: number },
): Promise<boolean> {
  const { last } = JSON.parse(position.flags) as Marks;
  if (!last || position.input > range.end) return false;
  if (last.offset < range.start) return position.input <= range.start;
  const { count, offsets, timestamps } = await claim.input.read(last.offset);
  return count > 0 && offsets[0] === last.offset && timestamps[0] === last.timestamp;
}
