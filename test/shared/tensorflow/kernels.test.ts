import * as tf from '@tensorflow/tfjs';
import { Random } from '../../../shared/random';
import { startBackend } from '../../../shared/tensorflow/backend';
import { filled, weightsOf } from '../../../shared/tensorflow/layers';
import { bidirectional, GRU, LSTM, newBidirectional } from '../../../shared/tensorflow/recurrent';

const random = new Random(1);
const noise = (shape) => filled(shape, () => random.normal());
const farthest = (a, b) => Math.max(...Array.from(a, (value, at) => Math.abs(value - b[at]) / (1 + Math.abs(b[at]))));

/** What the backend in use gives, and what TensorFlow.js's plain JavaScript does. */
async function onBoth(work) {
  const backend = tf.getBackend();
  const ours = work().dataSync();
  await tf.setBackend('cpu');
  const plain = work().dataSync();
  await tf.setBackend(backend);
  return [ours, plain];
}

beforeAll(startBackend);

test.each([
  [[], 1, 1, 1],
  [[], 7, 3, 13],
  [[2, 3], 5, 6, 9],
  [[], 131, 390, 9],
  [[], 3, 390, 263],
  [[2], 11, 390, 12],
  [[], 16, 9, 4],
  [[], 130, 5, 261],
])('multiplies a batch %j of %i × %i by … × %i, however they are stored', async (batch, rows, depth, columns) => {
  for (const [flipA, flipB] of [
    [false, false],
    [false, true],
    [true, false],
    [true, true],
  ]) {
    const a = noise([...batch, ...(flipA ? [depth, rows] : [rows, depth])]);
    const b = noise([...batch, ...(flipB ? [columns, depth] : [depth, columns])]);
    const products = await onBoth(() =>
      tf.matMul(tf.tensor(a.values, a.shape), tf.tensor(b.values, b.shape), flipA, flipB),
    );
    expect(farthest(...products)).toBeLessThan(1e-4);
  }
});

test.each(['exp', 'erf'])('%s is right to the last element, however many there are', async (name) => {
  const values = [-1e9, -100, ...Array.from({ length: 401 }, (_, at) => (at - 200) / 17), 60];
  for (const count of [1, 401, 402, 403, 404]) {
    expect(farthest(...(await onBoth(() => tf[name](values.slice(-count)))))).toBeLessThan(2e-6);
  }
});

test.each(Object.entries({ LSTM, GRU }))('padding changes nothing that a bidirectional %s reads', (_, cell) => {
  const weights = weightsOf(newBidirectional(cell, 'rnn', 3, 4, random));
  const states = tf.tensor(noise([2, 5, 3]).values, [2, 5, 3]);
  const padded = bidirectional(cell, { states, lengths: [2, 5] }, weights, 'rnn').states.slice(0, [1, 2]);
  const alone = bidirectional(cell, { states: states.slice(0, [1, 2]), lengths: [2] }, weights, 'rnn').states;
  expect(farthest(padded.dataSync(), alone.dataSync())).toBeLessThan(1e-6);
});
