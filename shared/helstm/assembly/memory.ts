import { QUEUE_EVENTS, Region, SUMMARY_FEATURES, SUMMARY_FLOATS } from '../layout';
import { FRAME_BYTES } from './frame';

// Sizes. Those of neurons and units are multiples of 16.
export let inputs: usize = 0;
export let summarised: usize = 0;
export let knots: usize = 0;
export let neurons: usize = 0;
export let stateUnits: usize = 0;
export let summaryUnits: usize = 0;

/** The phase gate's α. */
export let leak: f32 = 0;
/** Events of one input that come closer than this share the weight of one. */
export let paceHours: f32 = 0;
/** 0 for a rectified hidden layer, and −∞ for a linear one. */
export let hiddenFloor: f32 = 0;

// Addresses. ../layout.ts gives the shapes.
export let projections: usize = 0;
export let recurrent: usize = 0;
export let peepholes: usize = 0;
export let filter: usize = 0;
export let phases: usize = 0;
/** From a cell weight to its gradient. */
export let toGradient: usize = 0;
export let stateWeights: usize = 0;
export let summaryWeights: usize = 0;
export let hiddenBias: usize = 0;
export let outputWeights: usize = 0;
export let h: usize = 0;
export let c: usize = 0;
/** [summaryUnits]: the projection of the summaries' features that hold until their input's next event. */
export let steady: usize = 0;
/** [summaryUnits]: the projection of the features that fade with time, as of `clock`. */
export let fading: usize = 0;
export let clock: usize = 0;
export let summaries: usize = 0;
export let dh: usize = 0;
export let dc: usize = 0;
export let events: usize = 0;
export let features: usize = 0;
export let logits: usize = 0;
/** For each input, the neurons that follow it: see gate.ts. */
export let plans: usize = 0;
export let planBytes: usize = 0;
/** [QUEUE_EVENTS]: how many neurons each event opened. */
export let openCounts: usize = 0;
export let openNeurons: usize = 0;
export let openGates: usize = 0;
/** Frames: see frame.ts. */
export let tape: usize = 0;

const addresses = memory.data(64);
let top: usize = 0;

function reserve(floats: usize): usize {
  const address = top;
  top += floats * 4;
  return address;
}

function region(name: Region, floats: usize): usize {
  top = (top + 63) & ~63;
  store<usize>(addresses + name * 4, top);
  return reserve(floats);
}

export function addressOf(name: Region): usize {
  return load<usize>(addresses + name * 4);
}

/** Lays memory out, once. Returns the floats in a stay's state. */
export function configure(
  inputCount: usize,
  summarisedCount: usize,
  knotCount: usize,
  neuronCount: usize,
  stateUnitCount: usize,
  summaryUnitCount: usize,
  alpha: f32,
  pace: f32,
  rectified: bool,
): usize {
  inputs = inputCount;
  summarised = summarisedCount;
  knots = knotCount;
  neurons = neuronCount;
  stateUnits = stateUnitCount;
  summaryUnits = summaryUnitCount;
  const hidden = stateUnits + summaryUnits;
  leak = alpha;
  paceHours = pace;
  hiddenFloor = rectified ? 0 : -Infinity;

  top = __heap_base;
  projections = region(Region.Projections, inputs * knots * neurons * 4);
  recurrent = region(Region.Recurrent, neurons * 4 * neurons);
  peepholes = region(Region.Peepholes, neurons * 4);
  filter = region(Region.Filter, inputs * neurons);
  phases = region(Region.Phases, neurons * 4);
  // Serving never touches these pages, so they cost it no memory.
  toGradient = region(Region.Gradients, (top - projections) / 4) - projections;
  stateWeights = region(Region.StateWeights, neurons * stateUnits);
  summaryWeights = region(Region.SummaryWeights, summarised * SUMMARY_FEATURES * summaryUnits);
  hiddenBias = region(Region.HiddenBias, hidden * 2);
  outputWeights = region(Region.OutputWeights, (hidden + 1) * 4);
  h = region(Region.State, neurons);
  c = reserve(neurons);
  steady = reserve(summaryUnits);
  fading = reserve(summaryUnits);
  clock = reserve(4);
  summaries = reserve(summarised * SUMMARY_FLOATS);
  const stateFloats = (top - h) / 4;
  dh = region(Region.StateGradient, neurons);
  dc = reserve(neurons);
  events = region(Region.Events, QUEUE_EVENTS * 4);
  features = region(Region.Features, (summarised + 2) * SUMMARY_FEATURES);
  logits = region(Region.Logits, 4);
  planBytes = 16 + neurons * 20;
  plans = reserve((inputs * planBytes) / 4);
  openCounts = reserve(QUEUE_EVENTS);
  openNeurons = reserve(neurons + 4);
  openGates = reserve(neurons + 4);
  tape = reserve((neurons * FRAME_BYTES * QUEUE_EVENTS) / 16);
  if (memory.grow(<i32>(top >> 16) + 1 - memory.size()) < 0) unreachable();
  return stateFloats;
}
