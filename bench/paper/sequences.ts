import { EVENT_FLOATS } from '../../shared/helstm/layout';
import type { Sequence } from '../../shared/helstm/network/recurrence';

/** The same queries in the same order, each after at most its last `most` events. */
export function lastEvents({ events, cuts }: Sequence, most: number): Sequence[] {
  const between = (from: number, to: number): Float32Array => events.subarray(from * EVENT_FLOATS, to * EVENT_FLOATS);
  const early = cuts.filter((cut) => cut <= most);
  const windows = cuts.slice(early.length).map((cut) => ({ events: between(cut - most, cut), cuts: [most] }));
  return [{ events: between(0, early.at(-1) ?? 0), cuts: early }, ...windows];
}

/** The same queries after only the events of one input, which is renumbered as `as`. */
export function eventsOf({ events, cuts }: Sequence, input: number, as: number): Sequence {
  const kept: number[] = [];
  let at = 0;
  const keptCuts = cuts.map((cut) => {
    for (; at < cut * EVENT_FLOATS; at += EVENT_FLOATS) {
      if (events[at] === input) kept.push(as, events[at + 1], events[at + 2], events[at + 3]);
    }
    return kept.length / EVENT_FLOATS;
  });
  return { events: new Float32Array(kept), cuts: keptCuts };
}
