import * as tf from '@tensorflow/tfjs';
import { separateLstms, tiedLstms } from '../../bench/paper/cells';
import { clockwork } from '../../bench/paper/clockwork';
import { COMPARISON, GATE_ABLATION, SWEEPS } from '../../bench/paper/experiments';
import { sweepPlot } from '../../bench/paper/plot';
import { retain } from '../../bench/paper/retain';
import { lastEvents } from '../../bench/paper/sequences';
import { readSize } from '../../bench/paper/size';
import { studyOf } from '../../bench/paper/study';
import { comparisonTable, gateTable, sweepTable } from '../../bench/paper/tables';
import { Census } from '../../shared/helstm/training/census';
import { Corpus } from '../../shared/helstm/training/corpus';
import { Random } from '../../shared/random';
import { icuTest } from '../../shared/stays/icu-units';
import { startBackend } from '../../shared/tensorflow/backend';
import { event, message, PATIENT, vitals } from '../scoring';

beforeAll(startBackend);

describe('on made-up stays', () => {
  const census = new Census(new Random(1));
  const corpus = new Corpus(census, icuTest());
  for (let patient = 0; patient < 40; patient++) {
    const messages = [
      message(0, event('icu-admission', {}, 0), event('age', 40 + patient, 0)),
      ...[0, 1, 2, 3, 4, 5, 6, 7].map((hour) => message(hour, ...vitals(hour))),
      message(8, event('potassium', [3, 4, 4.5, 5.5][patient % 4], 8)),
      message(9, event(patient % 3 === 0 ? 'death' : 'discharge', {}, 9)),
    ];
    corpus.add({ patient: PATIENT, messages, outcomes: [] }, patient);
  }
  const study = studyOf(corpus, census, readSize('{"neurons": 16, "epochs": 1, "batchStays": 32}'));
  afterAll(() => corpus.close());

  test('patients are split 7:1:2, each into one part', () => {
    const parts = Object.values(study.parts);
    expect(parts.map((part) => part.length)).toEqual([28, 4, 8]);
    expect(new Set(parts.flat().map(({ patient }) => patient)).size).toBe(40);
  });

  test('every model trains for a step, and has its place in the tables and plots', () => {
    const results = (trial) => trial.run(study);
    const texts = [
      comparisonTable(COMPARISON, results),
      gateTable(GATE_ABLATION, results),
      ...Object.values(SWEEPS).map((sweep) => sweepTable(sweep, results)),
    ];
    const intervals = texts.map((text) => text.match(/\d\.\d{3} \(\d\.\d{3}–\d\.\d{3}\)/g)?.length);
    expect(intervals).toEqual([8 * 4, 6 * 2, 8 * 4, 8 * 4]);

    const result = COMPARISON.RETAIN.run(study);
    const plot = sweepPlot(SWEEPS.history, () => result);
    expect(plot.match(/<polyline points="[\d., ]+"/g)).toHaveLength(8);
  });
});

const random = new Random(2);
const eventsOf = (count: number) =>
  new Float32Array(
    Array.from({ length: count }, (_, at) => [random.below(3), random.uniform(-2, 2), at / 3, 1]).flat(),
  );
const sequences = [
  { events: eventsOf(20), cuts: [0, 7, 7, 20] },
  { events: eventsOf(9), cuts: [4, 9] },
];

test('a short history is the last events before each query', () => {
  const { events } = sequences[0];
  expect(lastEvents(sequences[0], 8)).toEqual([
    { events: events.slice(0, 7 * 4), cuts: [0, 7, 7] },
    { events: events.slice(12 * 4), cuts: [8] },
  ]);
});

// The gated cell's own tests are the kernel's.
describe.each(Object.entries({ separateLstms, tiedLstms, retain, clockwork }))('%s', (_, make) => {
  const build = () => make({ inputs: 3, embedding: 8, neurons: 16 }, new Random(3));

  test('gives a query the same vector without later events and other stays', () => {
    const { encode } = build();
    const alone = sequences.flatMap(({ events, cuts }) =>
      cuts.map((cut) => encode([{ events: events.subarray(0, 4 * cut), cuts: [cut] }], false)),
    );
    expect(tf.norm(tf.sub(encode(sequences, false), tf.concat(alone))).dataSync()[0]).toBeLessThan(1e-5);
    expect(tf.norm(alone[3]).dataSync()[0]).toBeGreaterThan(0.01);
  });

  test('has the gradient that differences give', () => {
    const { encode, weights, width } = build();
    const probe = tf.randomNormal([6, width], 0, 1, 'float32', 1);
    const loss = () => tf.sum<tf.Scalar>(tf.mul(encode(sequences, true), probe));
    const { grads } = tf.variableGrads(loss, weights);
    const reached = weights.filter(({ name }) => name in grads && tf.norm(grads[name]).dataSync()[0] > 0.01);
    expect(reached.length).toBeGreaterThanOrEqual(5);
    for (const weight of reached) {
      const slope = tf.norm(grads[weight.name]).dataSync()[0];
      const start = tf.clone(weight);
      const [above, below] = [1e-3, -1e-3].map((step) => {
        weight.assign(tf.add(start, tf.mul(grads[weight.name], step / slope)));
        return loss().dataSync()[0];
      });
      weight.assign(start);
      expect((above - below) / 2e-3 / slope).toBeCloseTo(1, 1);
    }
  });
});
