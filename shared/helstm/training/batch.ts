import { sigmoid } from '../../evaluation/metrics';
import { POTASSIUM_HIGH, POTASSIUM_LEAD_HOURS, POTASSIUM_LOW } from '../../evaluation/truth';
import type { Random } from '../../random';
import { type Dimensions, Kernel } from '../kernel';
import { AGE_LIMIT_HOURS, EVENT_FLOATS, NEWEST_FEATURES, QUEUE_EVENTS, SUMMARY_FEATURES } from '../layout';
import type { Sequence } from '../network/recurrence';
import { FIRST_FORECAST } from '../network/weights';
import type { Input, Vocabulary } from '../vocabulary';
import { type Example, readRows, ROW_FLOATS } from './corpus';
import { FORECAST_HOURS, type Query } from './queries';
import type { Recipe } from './recipe';

/** Some stays, as the network reads them. Each array has a row for each query. */
export interface Batch {
  sequences: Sequence[];
  queries: number;
  /** [queries, 1] */
  ages: Float32Array;
  /** [queries, summarised·SUMMARY_FEATURES] */
  features: Float32Array;
  /** [queries, outputs]: NaN where there is nothing to predict. */
  targets: Float32Array;
  /** [inputs]: each input's share of the events. */
  frequencies: Float32Array;
}

/** What training does to its batches, and validation does not. */
export type Perturbation = Pick<Recipe, 'eventDropout' | 'typeDropout' | 'featureDropout' | 'potassiumBlur'> & {
  random: Random;
};

/** Times are kept as 32-bit floats, so "at or before" allows for rounding. */
const ROUNDING_HOURS = 1e-4;

/** Builds batches. The summaries come from the serving kernel's own code. */
export class Batcher {
  private readonly kernel: Kernel;
  private readonly outputs: number;

  /** `kinds` are those of the corpus's rows. */
  constructor(
    private readonly corpusFile: number,
    private readonly kinds: Pick<Input, 'type' | 'category'>[],
    private readonly vocabulary: Vocabulary,
    private readonly dimensions: Dimensions,
  ) {
    this.kernel = new Kernel(dimensions);
    this.outputs = FIRST_FORECAST + dimensions.summarised;
  }

  build(stays: { example: Example; queries: Query[] }[], perturbation?: Perturbation): Batch {
    const { inputs, summarised } = this.dimensions;
    const count = stays.reduce((sum, { queries }) => sum + queries.length, 0);
    const batch: Batch = {
      sequences: [],
      queries: 0,
      ages: new Float32Array(count),
      features: new Float32Array(count * summarised * SUMMARY_FEATURES),
      targets: new Float32Array(count * this.outputs).fill(NaN),
      frequencies: new Float32Array(inputs),
    };
    for (const { example, queries } of stays) {
      const rows = this.encode(example);
      const sequence = this.release(rows, example, queries, perturbation);
      this.summarise(sequence, batch);
      this.setTargets(rows, queries, batch, perturbation?.potassiumBlur ?? 0);
      batch.sequences.push(sequence);
      batch.queries += queries.length;
    }
    const events = batch.frequencies.reduce((sum, each) => sum + each, 1);
    batch.frequencies = batch.frequencies.map((each) => each / events);
    if (perturbation) dropFeatures(batch.features, perturbation);
    return batch;
  }

  /** The stay's rows, with each kind turned into an input (−1 for none) and each number into a score. */
  private encode(example: Example): Float32Array {
    const { vocabulary, kinds } = this;
    const rows = readRows(this.corpusFile, example);
    for (let at = 0; at < rows.length; at += ROW_FLOATS) {
      const { type, category } = kinds[rows[at]];
      const input = (rows[at] = vocabulary.indexOf(type, category, rows[at + 1]));
      if (input >= 0) rows[at + 1] = vocabulary.scoreOf(input, rows[at + 1]);
    }
    return rows;
  }

  /**
   * Lays the events out so that each query follows exactly those that were known by then. Between two queries they
   * keep the canonical order. One that was not yet known at an earlier query comes right after that query.
   */
  private release(rows: Float32Array, example: Example, queries: Query[], perturbation?: Perturbation): Sequence {
    const events = new Float32Array(example.rowCount * EVENT_FLOATS);
    const absent = new Map<number, boolean>();
    let count = 0;
    let clock = 0;
    const feed = (at: number): void => {
      const input = rows[at];
      if (input < 0) return;
      if (perturbation) {
        const { random, typeDropout, eventDropout } = perturbation;
        if (!absent.has(input)) absent.set(input, random.uniform() < typeDropout);
        if (absent.get(input) || (at >= example.descriptors * ROW_FLOATS && random.uniform() < eventDropout)) return;
      }
      events[count * EVENT_FLOATS] = input;
      events[count * EVENT_FLOATS + 1] = rows[at + 1];
      events[count++ * EVENT_FLOATS + 2] = clock = Math.max(clock, rows[at + 2]);
    };

    let next = 0;
    let waiting: number[] = [];
    const cuts = queries.map(({ hours }) => {
      const now = hours + ROUNDING_HOURS;
      const candidates = waiting;
      waiting = [];
      for (; next < rows.length && rows[next + 2] <= now; next += ROW_FLOATS) candidates.push(next);
      for (const at of candidates) {
        if (rows[at + 3] <= now) feed(at);
        else waiting.push(at);
      }
      return count;
    });
    return { events: events.subarray(0, count * EVENT_FLOATS), cuts };
  }

  /** Fills in the events' weights, and each query's features and age. */
  private summarise({ events, cuts }: Sequence, batch: Batch): void {
    const { kernel } = this;
    kernel.state.fill(0);
    let done = 0;
    cuts.forEach((cut, index) => {
      while (done < cut) {
        const count = Math.min(cut - done, QUEUE_EVENTS);
        const part = events.subarray(done * EVENT_FLOATS, (done += count) * EVENT_FLOATS);
        kernel.queue.set(part);
        kernel.summarise(count);
        part.set(kernel.queue.subarray(0, part.length));
      }
      const features = kernel.describe();
      batch.features.set(features, (batch.queries + index) * features.length);
      batch.ages[batch.queries + index] =
        cut > 0 ? Math.min(events[(cut - 1) * EVENT_FLOATS + 2] / AGE_LIMIT_HOURS, 1) : 0;
    });
    for (let at = 0; at < events.length; at += EVENT_FLOATS) batch.frequencies[events[at]]++;
  }

  private setTargets(rows: Float32Array, queries: Query[], { targets, queries: first }: Batch, blur: number): void {
    const { summarised } = this.dimensions;
    const nextRows = new Int32Array(summarised).fill(-1);
    let at = rows.length - ROW_FLOATS;
    for (let index = queries.length - 1; index >= 0; index--) {
      const { hours, died, potassium } = queries[index];
      const row = (first + index) * this.outputs;
      if (died !== null) targets[row] = Number(died);
      if (potassium !== null) {
        targets[row + 1] = softened(POTASSIUM_LOW - potassium, blur);
        targets[row + 2] = softened(potassium - POTASSIUM_HIGH, blur);
      }
      for (; at >= 0 && rows[at + 2] >= hours + POTASSIUM_LEAD_HOURS - ROUNDING_HOURS; at -= ROW_FLOATS) {
        if (rows[at] >= 0 && rows[at] < summarised) nextRows[rows[at]] = at;
      }
      nextRows.forEach((next, input) => {
        if (next >= 0 && rows[next + 2] <= hours + FORECAST_HOURS)
          targets[row + FIRST_FORECAST + input] = rows[next + 1];
      });
    }
  }
}

/**
 * Inverted dropout, with a byte of each draw for a feature. It spares those of an input's newest value. In a short stay
 * the means and extremes can stand in for that value, and a model that is taught to let them fails on a long one.
 */
function dropFeatures(features: Float32Array, { featureDropout, random }: Perturbation): void {
  const dropped = Math.round(featureDropout * 256);
  const scales = Float32Array.from({ length: 256 }, (_, byte) => (byte < dropped ? 0 : 256 / (256 - dropped)));
  for (let at = 0, bits = 0; at < features.length; at++, bits >>>= 8) {
    if (at % 4 === 0) bits = random.bits();
    if (((NEWEST_FEATURES >>> (at % SUMMARY_FEATURES)) & 1) === 0) features[at] *= scales[bits & 255];
  }
}

/** How surely a result that is `excess` mmol/L past a limit is abnormal. Results come in tenths, so the edge is at 0.05. */
function softened(excess: number, blur: number): number {
  return blur > 0 ? sigmoid((excess - 0.05) / blur) : Number(excess > 0);
}
