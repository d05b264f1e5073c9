import * as tf from '@tensorflow/tfjs';
import { helstmStage } from '../../../services/helstm/stage';
import type { Form } from '../../../shared/helstm/form';
import { Kernel } from '../../../shared/helstm/kernel';
import { AGE_LIMIT_HOURS, SUMMARY_FEATURES } from '../../../shared/helstm/layout';
import { buildModel, dimensionsOf, loadModel } from '../../../shared/helstm/model';
import { fusedRecurrence } from '../../../shared/helstm/network/fused';
import { Network } from '../../../shared/helstm/network/network';
import { referenceRecurrence } from '../../../shared/helstm/network/reference';
import { grownWeights, initialWeights, type Weights } from '../../../shared/helstm/network/weights';
import { DEFAULT_RECIPE } from '../../../shared/helstm/training/recipe';
import { Random } from '../../../shared/random';
import { startBackend } from '../../../shared/tensorflow/backend';
import { syntheticIcu } from '../../../shared/synthetic/icu';
import { replay } from '../../scoring';

const shipped = loadModel();
beforeAll(startBackend);

/** Rows of input, score, hours and weight, over two days. */
function randomEvents(count: number, inputs: number, random: Random) {
  let hours = 0;
  const row = () => [
    random.below(inputs),
    random.uniform(-3, 3),
    (hours += random.uniform(0, 96 / count)),
    random.uniform(0.5, 1),
  ];
  return Float32Array.from(Array.from({ length: count }, row).flat());
}

function greatestDifference(a: ArrayLike<number>, b: ArrayLike<number>) {
  expect(a.length).toBe(b.length);
  return Math.max(...Array.from(a, (value, index) => Math.abs(value - b[index])));
}

function smallNetwork(changes: Partial<Form>, edit: (weights: Weights) => void) {
  const form = { ...DEFAULT_RECIPE, neurons: 16, embedding: 4, ...changes };
  const dimensions = { ...form, inputs: 5, summarised: 0 };
  const weights = initialWeights(dimensions, form, new Random(3));
  edit(weights);
  return new Network(form, dimensions, weights);
}

test('the shipped kernel agrees with the TensorFlow.js reference to 1e-4 over 1,000 events', () => {
  const { kernel, manifest, tensors } = shipped;
  const dimensions = dimensionsOf(manifest);
  const weights = grownWeights(
    tensors,
    initialWeights(dimensions, { ...DEFAULT_RECIPE, ...manifest.form }, new Random(1)),
  );
  const network = new Network(manifest.form, dimensions, weights);
  const events = randomEvents(1000, dimensions.inputs, new Random(1));

  const seen = { h: [] as number[], logits: [] as number[], features: [] as number[], ages: [] as number[] };
  const cuts: number[] = [];
  kernel.state.fill(0);
  for (let index = 0; index < 1000; index++) {
    const [input, score, hours] = events.subarray(4 * index);
    kernel.push(input, score, hours);
    kernel.flush();
    events[4 * index + 3] = kernel.queue[3];
    if (index % 20 < 19) continue;
    cuts.push(index + 1);
    seen.h.push(...kernel.h);
    seen.logits.push(...kernel.readOut());
    seen.features.push(...kernel.describe());
    seen.ages.push(Math.min(hours / AGE_LIMIT_HOURS, 1));
  }

  const h = referenceRecurrence(network, 0)(network.filter(), [{ events, cuts }]);
  const features = tf.tensor2d(seen.features, [cuts.length, dimensions.summarised * SUMMARY_FEATURES]);
  const { logits } = network.readOut(h, tf.tensor2d(seen.ages, [cuts.length, 1]), features);
  expect(Math.max(...seen.h.map(Math.abs))).toBeGreaterThan(0.1);
  expect(greatestDifference(seen.h, h.dataSync())).toBeLessThan(1e-4);
  expect(greatestDifference(seen.logits, tf.mean(logits, 1).dataSync())).toBeLessThan(1e-4);
});

test('a closed neuron keeps its state bit for bit, and only open ones are counted', () => {
  const { kernel } = buildModel(shipped);
  const { neurons, inputs } = kernel.dimensions;
  const [filter, phases] = [shipped.tensors['tables.filter'].values, shipped.tensors['tables.phases'].values];
  const events = randomEvents(500, inputs, new Random(2));
  const bits = new Uint32Array(kernel.state.buffer, kernel.state.byteOffset, 2 * neurons);
  let [open, changed] = [0, 0];
  for (let index = 0; index < 500; index++) {
    const [input, score, hours] = events.subarray(4 * index);
    const before = bits.slice();
    kernel.push(input, score, hours);
    kernel.flush();
    for (let n = 0; n < neurons; n++) {
      const turns = Math.fround(Math.fround(hours * phases[4 * n]) + phases[4 * n + 1]);
      const isOpen = filter[input * neurons + n] > 0 && (turns - Math.floor(turns)) * phases[4 * n + 2] < 2;
      const isSame = bits[n] === before[n] && bits[neurons + n] === before[neurons + n];
      if (!isOpen && !isSame) throw new Error(`closed neuron ${n} changed at event ${index}`);
      open += Number(isOpen);
      changed += Number(!isSame);
    }
  }
  expect(kernel.gatesOpened).toBe(open);
  expect(changed).toBeGreaterThan(0.9 * open);
  expect(open).toBeLessThan(0.5 * 500 * neurons);
});

// Inputs that are drawn evenly are mostly rare laboratory results, which open more gates than a unit's real mix.
test("at most a quarter of the gates open on a unit's mix of events", () => {
  const stage = helstmStage(buildModel(shipped));
  replay(syntheticIcu({ beds: 1, hours: 48, seed: 1, start: 0 }), [stage]);
  const { gates, gates_open } = stage.counters?.() ?? {};
  expect(gates_open / gates).toBeLessThan(0.25);
});

test("both forms of the cell match a case worked out from the paper's formulas", () => {
  // One dimension of embedding and one live neuron. The others have no weights, and stay at zero.
  const network = smallNetwork({ embedding: 1, knots: 2, filter: 'sigmoid', phase: 'fixed' }, (weights) => {
    for (const { values } of Object.values(weights)) values.fill(0);
    weights.C.values[0] = 0.5;
    weights.Vn.values[0] = 0.25;
    weights.Wx.values.set([0.4, -0.3, 0.8, 0.6]);
    weights.Wh.values.set([0.2, 0.1, -0.5, 0.3]);
    weights.wc.values.set([0.7, -0.2, 0, 0.9]);
    weights.b.values.set([0.1, 1, 0, -0.1]);
    weights.Wms.values[0] = 1;
    weights.Wem.values[0] = 2;
    weights.logPeriod.values[0] = Math.log(8); // τ = 8 h, no shift, r = σ(0) = 1/2
  });
  const sigmoid = (x: number) => 1 / (1 + Math.exp(-x));
  const e = sigmoid(2 * Math.tanh(0.5));
  let [h, c] = [0, 0];
  // At 1 h the phase is 1/8 and rising, at 3.5 h it is 7/16 and falling, at 6 h it is shut, and at 10 h at its peak.
  const steps = [
    { v: 2, t: 1, k: 0.5 },
    { v: -1, t: 3.5, k: 0.25 },
    { v: 3, t: 6, k: 0 },
    { v: 0.5, t: 10, k: 1 },
  ];
  const expected = steps.map(({ v, k }) => {
    const x = 0.5 + 0.25 * v;
    const i = sigmoid(0.4 * x + 0.2 * h + 0.7 * c + 0.1);
    const f = sigmoid(-0.3 * x + 0.1 * h - 0.2 * c + 1);
    const nextC = f * c + i * Math.tanh(0.8 * x - 0.5 * h);
    const o = sigmoid(0.6 * x + 0.3 * h + 0.9 * nextC - 0.1);
    const j = e * k;
    [c, h] = [j * nextC + (1 - j) * c, j * o * Math.tanh(nextC) + (1 - j) * h];
    return h;
  });
  expect(expected[0]).toBeCloseTo(0.0986, 3);

  const sequence = { events: Float32Array.from(steps.flatMap(({ v, t }) => [0, v, t, 1])), cuts: [1, 2, 3, 4] };
  for (const recurrence of [referenceRecurrence, fusedRecurrence]) {
    const states = recurrence(network, 0)(network.filter(), [sequence]).arraySync() as number[][];
    expect(
      greatestDifference(
        states.map(([first]) => first),
        expected,
      ),
    ).toBeLessThan(1e-6);
  }
});

test.each([
  ['the shipped form', {}, 0],
  ["the paper's form, with its leak", { knots: 2, filter: 'sigmoid', phase: 'fixed' }, 0.001],
  ['the filter alone', { phase: 'none' }, 0],
  ['the phase alone, with a large leak', { filter: 'none' }, 0.1],
] as const)("the fused backward pass gives the reference's gradients for %s", (_, form, leak) => {
  const random = new Random(4);
  const network = smallNetwork(form, ({ wc, Vk }) => {
    for (const { values } of [wc, Vk]) values.set(values.map(() => 0.3 * random.normal()));
  });
  // One sequence outruns the kernel's queue, and one has a query before any event.
  const sequences = [
    { events: randomEvents(150, 5, random), cuts: [7, 7, 150] },
    { events: randomEvents(30, 5, random), cuts: [0, 30] },
  ];
  const direction = tf.tensor2d(
    Array.from({ length: 5 * 16 }, () => random.normal()),
    [5, 16],
  );
  const [reference, fused] = [referenceRecurrence, fusedRecurrence].map((recurrence) => {
    const loss = () => tf.sum<tf.Scalar>(tf.mul(recurrence(network, leak)(network.filter(), sequences), direction));
    return tf.variableGrads(loss, Object.values(network.weights)).grads;
  });
  expect(Object.keys(fused).sort()).toEqual(Object.keys(reference).sort());
  expect(Object.keys(reference).length).toBeGreaterThanOrEqual(10);
  for (const [name, gradient] of Object.entries(reference)) {
    const size = tf.max(tf.abs(gradient)).dataSync()[0];
    expect(greatestDifference(gradient.dataSync(), fused[name].dataSync())).toBeLessThan(1e-4 * size);
  }
});

describe('the summaries', () => {
  const dimensions = {
    inputs: 1,
    summarised: 1,
    knots: 2,
    neurons: 16,
    stateUnits: 16,
    summaryUnits: 16,
    rectified: true,
    paceHours: 0.5,
  };
  const featuresAfter = (events: [score: number, hours: number][]) => {
    const kernel = new Kernel(dimensions);
    for (const [score, hours] of events) kernel.push(0, score, hours);
    kernel.flush();
    return [...kernel.describe()];
  };

  test('follow their definitions', () => {
    const features = featuresAfter([
      [-2, 0],
      [1.5, 8],
    ]);
    const mean = (kept: number) => (-2 * kept + 1.5) / (kept + 1);
    const [last, fast, slow, first] = features;
    expect(
      greatestDifference([last, fast, slow, first], [1.5, mean(Math.exp(-1)), mean(Math.exp(-1 / 6)), -2]),
    ).toBeLessThan(1e-5);
    expect(features.slice(12, 15)).toEqual([-2, 1.5, 3.5]);
    expect([features[4], features[11]]).toEqual([0.5, 1]);
  });

  test('take a reading each minute much as one each half hour', () => {
    const course = (perHour: number) =>
      Array.from({ length: 24 * perHour + 1 }, (_, step): [number, number] => [
        Math.sin(step / perHour / 4),
        step / perHour,
      ]);
    const [sparse, dense] = [featuresAfter(course(2)), featuresAfter(course(60))];
    expect(greatestDifference(sparse, dense)).toBeLessThan(0.15);
  });
});
