// What the kernel and its host must agree on. Both TypeScript and AssemblyScript compile this file.

/** The regions of the kernel's memory that the host reads or writes. Shapes are in floats. */
export enum Region {
  /** [inputs, knots, neurons, 4]: Wx·x + b for the gates i, f, c and o. */
  Projections,
  /** [neurons, neurons / 4, 4, 4]: for each neuron and each four of h, a vector for each gate. */
  Recurrent,
  /** [neurons, 4]: wic, wfc, unused, woc. */
  Peepholes,
  /** [inputs, neurons] */
  Filter,
  /** [neurons, 4]: 1/τ, −shift/τ, 2/r, unused. */
  Phases,
  /** Mirrors the five regions above. */
  Gradients,
  /** [neurons, stateUnits] */
  StateWeights,
  /** [summarised, SUMMARY_FEATURES, summaryUnits] */
  SummaryWeights,
  /** [2, hidden]: the weight of the stay's age, and the bias. The state's units come before the summaries'. */
  HiddenBias,
  /** [hidden + 1, 4]: the last row is the bias. */
  OutputWeights,
  /** h [neurons], c [neurons], then the summaries. */
  State,
  /** The loss's gradient by h [neurons] and c [neurons]. */
  StateGradient,
  /** [QUEUE_EVENTS, EVENT_FLOATS] */
  Events,
  /** [summarised, SUMMARY_FEATURES] */
  Features,
  /** [4] */
  Logits,
}

/** An event is its input's index, its normal score, its hours since hour zero and its weight. */
export const EVENT_FLOATS = 4;
export const QUEUE_EVENTS = 128;

/** Normal scores lie within this of zero, and the knots divide that range evenly. */
export const SCORE_LIMIT = 3;

export const SUMMARY_FLOATS = 12;
/** Where a summary holds its input's newest score, and a weight that is zero until the input has been seen. */
export const SUMMARY_LAST = 0;
export const SUMMARY_SLOW_WEIGHT = 9;
export const SUMMARY_FEATURES = 32;
/** A bit for each feature that tells of the newest value alone: it and its two hinges, and the four that fade. */
export const NEWEST_FEATURES = 0xf0000111;

/** The readout sees a stay's age up to this, the longest that public data with outcomes covers well. */
export const AGE_LIMIT_HOURS = 48;
