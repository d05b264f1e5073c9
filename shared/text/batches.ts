import type { Random } from '../random';

/** Bounds a batch's memory, padding included, whatever its texts' lengths. */
const MAX_BATCH_TOKENS = 2048;

/** Batches of like length, so that little is spent on padding. With `random`, they differ each time and are shuffled. */
export function byLength<Item>(
  items: readonly Item[],
  lengthOf: (item: Item) => number,
  size: number,
  random?: Random,
): Item[][] {
  const sorted = items
    .map((item) => ({ item, length: lengthOf(item), jitter: random?.uniform(1, 1.1) ?? 1 }))
    .sort((a, b) => a.length * a.jitter - b.length * b.jitter);
  const batches: Item[][] = [];
  let batch: Item[] = [];
  for (const { item, length } of sorted) {
    if (batch.length === 0 || batch.length === size || (batch.length + 1) * length > MAX_BATCH_TOKENS) {
      batches.push((batch = []));
    }
    batch.push(item);
  }
  return random ? random.shuffled(batches) : batches;
}

/**
 * Works through items in batches of equal length, and returns each one's result in the items' own order. Padding would
 * make a result's last digits depend on its neighbours, and so on what a cache held.
 */
export function mapByLength<Item, Result>(
  items: readonly Item[],
  lengthOf: (item: Item) => number,
  work: (batch: Item[]) => Result[],
): Result[] {
  const results = new Array<Result>(items.length);
  const alike: number[][] = [];
  items.forEach((item, index) => (alike[lengthOf(item)] ??= []).push(index));
  for (const batch of alike.flatMap((indices, length) => byLength(indices, () => length, 64))) {
    work(batch.map((index) => items[index])).forEach((result, at) => (results[batch[at]] = result));
  }
  return results;
}
