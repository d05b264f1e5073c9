import type { Records } from '../transport/records';
import type { Codec } from './codec';

/**
 * An order in which to take a batch's first `count` records: each patient's together, and in the order of the log.
 * A state is then fetched from main memory once a batch, and not once a record.
 */
export function patientOrder(codec: Pick<Codec<never>, 'patientHash'>, records: Records, count: number): Int32Array {
  const bits = 32 - Math.clz32(count | 1);
  const groups = new Int32Array(count);
  const starts = new Int32Array(2 ** bits + 1);
  for (let index = 0; index < count; index++) {
    const hash = codec.patientHash(records, index);
    // It could be anyone's, so no record may pass it.
    if (hash === undefined) return groups.map((_, each) => each);
    groups[index] = Math.imul(hash, 0x9e3779b1) >>> (32 - bits);
    starts[groups[index] + 1]++;
  }
  for (let group = 1; group < starts.length; group++) starts[group] += starts[group - 1];
  const order = new Int32Array(count);
  for (let index = 0; index < count; index++) order[starts[groups[index]]++] = index;
  return order;
}
