import type { Floats } from '../../model/safetensors';
import type { Random } from '../../random';
import { filled } from '../../tensorflow/layers';
import type { Dimensions } from '../kernel';
import { SUMMARY_FEATURES } from '../layout';

/** The network's outputs are the three risks, one unused, and a forecast of each summarised input's next score. */
export const FIRST_FORECAST = 4;

/** So many hidden units form a head, which is trained to give the risks alone. */
export const HEAD_UNITS = 16;

export interface Initialisation {
  embedding: number;
  /** The periods τ start at exp(U(least, greatest)) hours. */
  logPeriods: [number, number];
  openShare: number;
}

export type WeightName = keyof ReturnType<typeof initialWeights>;

/** The weights that are not pulled towards zero. */
export const UNDECAYED: ReadonlySet<WeightName> = new Set<WeightName>([
  'b',
  'bm',
  'be',
  'logPeriod',
  'offset',
  'openLogit',
  'hiddenBias',
  'outputBias',
]);

export const READOUT: ReadonlySet<WeightName> = new Set<WeightName>([
  'summaryWeights',
  'hiddenBias',
  'outputWeights',
  'outputBias',
]);

/** The names follow the formulas in docs/model.md. The four gates i, f, c and o lie side by side in the last axis. */
// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- this literal is the list of weights
export function initialWeights(dimensions: Dimensions, settings: Initialisation, random: Random) {
  const { inputs, summarised, knots, neurons, stateUnits, summaryUnits } = dimensions;
  const hidden = stateUnits + summaryUnits;
  const { embedding, logPeriods, openShare } = settings;
  const normal = (shape: number[], deviation: number): Floats => filled(shape, () => deviation * random.normal());
  const zeros = (shape: number[]): Floats => filled(shape, () => 0);

  return {
    C: normal([inputs, embedding], 0.5),
    Vn: normal([inputs, embedding], 0.5),
    Vk: zeros([inputs, knots, embedding]),
    Wx: normal([embedding, neurons * 4], embedding ** -0.5),
    Wh: normal([neurons, neurons * 4], 0.5 * neurons ** -0.5),
    wc: zeros([neurons, 4]),
    // Forget gates start with memories of 2 to 100 steps.
    b: filled([neurons * 4], (index) => (index % 4 === 1 ? Math.log(random.uniform(2, 100)) : 0)),
    Wms: normal([embedding, embedding], 2 * embedding ** -0.5),
    bm: zeros([embedding]),
    Wem: normal([embedding, neurons], 2 * embedding ** -0.5),
    be: filled([neurons], () => -1),
    logPeriod: filled([neurons], () => random.uniform(...logPeriods)),
    /** −shift/τ */
    offset: filled([neurons], () => random.uniform()),
    openLogit: filled([neurons], () => Math.log(openShare / (1 - openShare))),
    stateWeights: normal([neurons, stateUnits], neurons ** -0.5),
    summaryWeights: normal([summarised * SUMMARY_FEATURES, summaryUnits], 0.01),
    /** The weight of the stay's age, and the bias. */
    hiddenBias: zeros([2, hidden]),
    outputWeights: normal([hidden, FIRST_FORECAST + summarised], 0.3 * hidden ** -0.5),
    outputBias: filled([FIRST_FORECAST + summarised], (index) => (index < FIRST_FORECAST ? -2 : 0)),
  };
}

export type Weights = Record<WeightName, Floats>;

/** A trained model's weights, with fresh ones for the inputs that it did not have. */
export function grownWeights(trained: Record<string, Floats>, fresh: Weights): Weights {
  for (const [name, { shape, values }] of Object.entries(fresh)) {
    const old = trained[name];
    const [width, oldWidth] = [shape[shape.length - 1], old.shape[old.shape.length - 1]];
    for (let row = 0; row * oldWidth < old.values.length; row++) {
      values.set(old.values.subarray(row * oldWidth, (row + 1) * oldWidth), row * width);
    }
  }
  return fresh;
}
