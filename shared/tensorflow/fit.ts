import * as tf from '@tensorflow/tfjs';
import { UserError } from '../errors';
import type { Parameters } from '../model/safetensors';
import type { Random } from '../random';
import { AdamW, cosineSchedule } from './adamw';
import { type Dropout, dropoutWith, type Weights } from './layers';
import { floatsOf } from './ops';

export interface Fitting<Example> {
  /** What is being trained, for a person. */
  title: string;
  parameters: Parameters;
  epochs: number;
  /** One epoch's batches. */
  batches: () => Example[][];
  loss: (weights: Weights, batch: Example[], dropout: Dropout) => tf.Tensor;
  /** The highest learning rate of a weight. */
  rate: (name: string) => number;
  /** The share of that rate after so many epochs. By default, a warm-up and a cosine. */
  schedule?: (epochs: number) => number;
  /** Biases and norms do not decay. */
  weightDecay: number;
  /** A figure on held-out data. The epoch with the highest is kept, and without one the last. */
  judge?: (weights: Weights) => number;
}

export interface Trainer {
  random: Random;
  /** `done` runs from 0 to 1. */
  onBatch?: (title: string, done: number) => void;
  onEpoch?: (
    title: string,
    report: { epoch: number; epochs: number; loss: number; figure?: number; seconds: number },
  ) => void;
}

/** The training loop of every text model. */
export function fit<Example>(fitting: Fitting<Example>, { random, onBatch, onEpoch }: Trainer): Parameters {
  const { title, epochs, judge, schedule = (done): number => cosineSchedule(done / epochs) } = fitting;
  const variables = Object.entries(fitting.parameters).map(
    ([name, { shape, values }]) => [name, tf.tidy(() => tf.variable(tf.tensor(values, shape)))] as const,
  );
  const weights = Object.fromEntries(variables);
  const optimiser = new AdamW(weights, (name) => ({
    pace: fitting.rate(name),
    decay: weights[name].rank > 1 ? fitting.weightDecay : 0,
    shrinkage: 0,
  }));
  const dropout = dropoutWith(random);

  let best = { figure: -Infinity, parameters: fitting.parameters };
  for (let epoch = 0; epoch < epochs; epoch++) {
    const started = performance.now();
    let loss = 0;
    fitting.batches().forEach((batch, index, { length }) => {
      const done = epoch + index / length;
      onBatch?.(title, done / epochs);
      loss += optimiser.minimise(() => fitting.loss(weights, batch, dropout) as tf.Scalar, schedule(done)) / length;
      if (Number.isNaN(loss)) throw new UserError('training diverged; lower the learning rates in --recipe');
    });
    const figure = judge?.(weights);
    if (figure === undefined ? epoch === epochs - 1 : figure >= best.figure) {
      const parameters = Object.fromEntries(variables.map(([name, variable]) => [name, floatsOf(variable)]));
      best = { figure: figure ?? 0, parameters };
    }
    onEpoch?.(title, { epoch: epoch + 1, epochs, loss, figure, seconds: (performance.now() - started) / 1000 });
  }
  optimiser.dispose();
  tf.dispose(weights);
  return best.parameters;
}

export function chunked<Item>(items: readonly Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}
