import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../../schemas';
import {
  EVENT_FLOATS,
  QUEUE_EVENTS,
  Region,
  SUMMARY_FEATURES,
  SUMMARY_FLOATS,
  SUMMARY_LAST,
  SUMMARY_SLOW_WEIGHT,
} from './layout';

/** What sets the size and the form of the kernel's work. */
export interface Dimensions {
  inputs: number;
  /** The first so many inputs have running summaries. */
  summarised: number;
  knots: number;
  neurons: number;
  stateUnits: number;
  summaryUnits: number;
  rectified: boolean;
  paceHours: number;
}

/** The tables of the recurrence, which have gradients. layout.ts gives their shapes. */
const CELL_TABLES = {
  projections: Region.Projections,
  recurrent: Region.Recurrent,
  peepholes: Region.Peepholes,
  filter: Region.Filter,
  phases: Region.Phases,
} as const;

const TABLES = {
  ...CELL_TABLES,
  stateWeights: Region.StateWeights,
  summaryWeights: Region.SummaryWeights,
  hiddenBias: Region.HiddenBias,
  outputWeights: Region.OutputWeights,
} as const;

export type CellTable = keyof typeof CELL_TABLES;
export type Table = keyof typeof TABLES;

export function tableSizes({
  inputs,
  summarised,
  knots,
  neurons,
  stateUnits,
  summaryUnits,
}: Dimensions): Record<Table, number> {
  const hidden = stateUnits + summaryUnits;
  return {
    projections: inputs * knots * neurons * 4,
    recurrent: neurons * neurons * 4,
    peepholes: neurons * 4,
    filter: inputs * neurons,
    phases: neurons * 4,
    stateWeights: neurons * stateUnits,
    summaryWeights: summarised * SUMMARY_FEATURES * summaryUnits,
    hiddenBias: 2 * hidden,
    outputWeights: (hidden + 1) * 4,
  };
}

interface Exports {
  memory: { buffer: ArrayBuffer };
  configure: (...settings: number[]) => number;
  addressOf: (region: Region) => number;
  planGates: () => void;
  summarise: (count: number, projected: number) => void;
  recur: (count: number, taped: number) => number;
  backward: (count: number) => void;
  describe: () => void;
  readOut: () => void;
}

declare const WebAssembly: {
  Module: new (bytes: Buffer) => object;
  Instance: new (module: object) => { exports: Exports };
};

let compiled: object | undefined;

/**
 * The WebAssembly kernel with one model's tables. It works on `state`, which callers copy in and out, and it
 * allocates nothing once it is built.
 */
export class Kernel {
  /** h, c and the summaries of the stay in hand. All zeros is a stay with no events. */
  readonly state: Float32Array;
  /** The first part of `state`. */
  readonly h: Float32Array;
  /** Events waiting to be applied: see `EVENT_FLOATS`. */
  readonly queue: Float32Array;
  /** The gradient by h and c, for `backward`. */
  readonly stateGradient: Float32Array;
  /** Events applied so far, and the gates that they opened. */
  events = 0;
  gatesOpened = 0;

  private readonly wasm: Exports;
  private readonly logits: Float32Array;
  private readonly features: Float32Array;
  private readonly summariesAt: number;
  private queued = 0;

  /** `leak` is the phase gate's α, which only training sets. */
  constructor(
    readonly dimensions: Dimensions,
    leak = 0,
  ) {
    const { inputs, summarised, knots, neurons, stateUnits, summaryUnits, paceHours, rectified } = dimensions;
    compiled ??= new WebAssembly.Module(readFileSync(join(PACKAGE_ROOT, 'dist', 'helstm.wasm')));
    this.wasm = new WebAssembly.Instance(compiled).exports;
    const stateFloats = this.wasm.configure(
      inputs,
      summarised,
      knots,
      neurons,
      stateUnits,
      summaryUnits,
      leak,
      paceHours,
      Number(rectified),
    );
    this.state = this.view(Region.State, stateFloats);
    this.summariesAt = stateFloats - summarised * SUMMARY_FLOATS;
    this.h = this.state.subarray(0, neurons);
    this.stateGradient = this.view(Region.StateGradient, 2 * neurons);
    this.queue = this.view(Region.Events, QUEUE_EVENTS * EVENT_FLOATS);
    this.logits = this.view(Region.Logits, 4);
    this.features = this.view(Region.Features, summarised * SUMMARY_FEATURES);
  }

  load(tables: Partial<Record<Table, Float32Array>>): void {
    for (const [name, values] of Object.entries(tables)) this.view(TABLES[name as Table], values.length).set(values);
    this.wasm.planGates();
  }

  /** Queues one event of the stay in hand. Events must come in time order. */
  push(input: number, score: number, hours: number): void {
    const at = this.queued * EVENT_FLOATS;
    this.queue[at] = input;
    this.queue[at + 1] = score;
    this.queue[at + 2] = hours;
    if (++this.queued === QUEUE_EVENTS) this.flush();
  }

  /** Applies what `push` queued to `state`. */
  flush(): void {
    const count = this.queued;
    this.queued = 0;
    this.wasm.summarise(count, 1);
    this.recur(count);
  }

  /** The outputs' logits for `state`, valid until the next call. */
  readOut(): Float32Array {
    this.wasm.readOut();
    return this.logits;
  }

  /** The hours of the last event in `state`. */
  get hours(): number {
    return this.state[this.summariesAt - 4];
  }

  /** The newest score of a summarised input in `state`. Undefined where it has none. */
  lastScore(input: number): number | undefined {
    const at = this.summariesAt + input * SUMMARY_FLOATS;
    return input >= 0 && this.state[at + SUMMARY_SLOW_WEIGHT] > 0 ? this.state[at + SUMMARY_LAST] : undefined;
  }

  /** Applies the first `count` events of `queue`, weights included, to h and c alone. */
  recur(count: number): void {
    this.gatesOpened += this.wasm.recur(count, 0);
    this.events += count;
  }

  /** Applies the first `count` events of `queue` to the summaries alone, and fills in their weights. */
  summarise(count: number): void {
    this.wasm.summarise(count, 0);
  }

  /** The features of the summaries in `state`, valid until the next call. */
  describe(): Float32Array {
    this.wasm.describe();
    return this.features;
  }

  /** Takes `stateGradient` back through the first `count` events of `queue`, given the `state` before them. */
  backward(count: number): void {
    this.wasm.backward(count);
  }

  /** Returns what `backward` has summed for a table, and starts the sum anew. */
  takeGradient(table: CellTable): Float32Array {
    const offset = this.wasm.addressOf(CELL_TABLES[table]) - this.wasm.addressOf(Region.Projections);
    const sums = this.view(Region.Gradients, tableSizes(this.dimensions)[table], offset);
    const gradient = sums.slice();
    sums.fill(0);
    return gradient;
  }

  private view(region: Region, floats: number, offset = 0): Float32Array {
    return new Float32Array(this.wasm.memory.buffer, this.wasm.addressOf(region) + offset, floats);
  }
}
