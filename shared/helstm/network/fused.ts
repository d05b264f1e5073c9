import * as tf from '@tensorflow/tfjs';
import { withGradient } from '../../tensorflow/ops';
import { type CellTable, Kernel } from '../kernel';
import { EVENT_FLOATS, QUEUE_EVENTS } from '../layout';
import type { Network } from './network';
import type { Recurrence } from './recurrence';

/** A run of events that fits the kernel's queue. */
interface Segment {
  events: Float32Array;
  /** Where h and c before it were put. */
  saved: number;
  /** The query that follows it, if any. */
  query: number | null;
}

/** The recurrence as one operation: the serving kernel forwards, and its own backward pass over the open neurons. */
export function fusedRecurrence(network: Network, leak: number): Recurrence {
  const { neurons } = network.dimensions;
  const kernel = new Kernel(network.dimensions, leak);
  const state = kernel.state.subarray(0, 2 * neurons);

  return (filter, sequences) => {
    const tables = Object.entries(network.cellTables(filter)) as [CellTable, tf.Tensor][];
    let queries = 0;
    let saved = 0;
    const stays = sequences.map(({ events, cuts }) => {
      const segments: Segment[] = [];
      let from = 0;
      for (const cut of cuts) {
        do {
          const to = Math.min(cut, from + QUEUE_EVENTS);
          const query = to === cut ? queries++ : null;
          segments.push({ events: events.subarray(from * EVENT_FLOATS, to * EVENT_FLOATS), saved, query });
          saved += state.length;
          from = to;
        } while (from < cut);
      }
      return segments;
    });
    const states = new Float32Array(saved);

    function forward(): tf.Tensor {
      kernel.load(Object.fromEntries(tables.map(([name, table]) => [name, table.dataSync()])));
      const h = new Float32Array(queries * neurons);
      for (const segments of stays) {
        state.fill(0);
        for (const { events, saved, query } of segments) {
          states.set(state, saved);
          kernel.queue.set(events);
          kernel.recur(events.length / EVENT_FLOATS);
          if (query !== null) h.set(kernel.h, query * neurons);
        }
      }
      return tf.tensor2d(h, [queries, neurons]);
    }

    function gradients(dy: tf.Tensor): tf.Tensor[] {
      const dh = dy.dataSync();
      const { stateGradient } = kernel;
      for (const segments of stays) {
        stateGradient.fill(0);
        for (const { events, saved, query } of segments.toReversed()) {
          if (query !== null) for (let n = 0; n < neurons; n++) stateGradient[n] += dh[query * neurons + n];
          state.set(states.subarray(saved, saved + state.length));
          kernel.queue.set(events);
          kernel.backward(events.length / EVENT_FLOATS);
        }
      }
      return tables.map(([name, { shape }]) => tf.tensor(kernel.takeGradient(name), shape));
    }

    return withGradient(
      tables.map(([, table]) => table),
      () => ({ value: forward(), gradients }),
    );
  };
}
