import type { Feed } from './feed';
import { Refused } from '../../shared/http/refused';

/**
 * An event's id is the next offset of each partition, as in `alerts.mortality:7.0.12,risk-scores:90.4.311`. It belongs
 * to the log and not to a process, so it holds after a restart and on any replica.
 */
export function printId(feeds: readonly Feed[], offsets: readonly number[]): string {
  let id = '';
  feeds.forEach(({ topic, partition }, index) => {
    id += partition > 0 ? `.${offsets[index]}` : `${index > 0 ? ',' : ''}${topic}:${offsets[index]}`;
  });
  return id;
}

/** Where a subscription to `feeds` begins: after `id`, or else at the end of the log. */
export async function startingOffsets(feeds: readonly Feed[], id: string | undefined): Promise<number[]> {
  const ranges = await Promise.all(feeds.map(({ log }) => log.range())).catch(() => {
    throw new Refused(503, 'The topics cannot be read now.');
  });
  if (!id) return ranges.map(({ end }) => end);

  const parts = new Map(id.split(',').map((part) => part.split(':') as [string, string | undefined]));
  return feeds.map(({ topic, partition }, index) => {
    const offset = parts.get(topic)?.split('.').at(partition) ?? '';
    if (!/^\d{1,15}$/.test(offset)) throw new Refused(400, `The event id is not one of a subscription to ${topic}.`);
    const { start, end } = ranges[index];
    if (Number(offset) >= start && Number(offset) <= end) return Number(offset);
    throw new Refused(410, `${topic} does not hold what follows that id. Take a new snapshot, and follow from its id.`);
  });
}
