import * as tf from '@tensorflow/tfjs';
import type { Floats } from '../../model/safetensors';
import type { Random } from '../../random';
import { AdamW } from '../../tensorflow/adamw';
import { floatsOf, withGradient } from '../../tensorflow/ops';
import { sigmoid } from '../../evaluation/metrics';
import { fusedRecurrence } from '../network/fused';
import type { Network } from '../network/network';
import type { Recurrence } from '../network/recurrence';
import { referenceRecurrence } from '../network/reference';
import { FIRST_FORECAST, READOUT, UNDECAYED, type WeightName } from '../network/weights';
import { type Batch, dropFeatures } from './batch';
import type { Recipe } from './recipe';

/** A network with its loss and its optimiser. */
export class Learner {
  private readonly optimiser: AdamW<WeightName>;
  private readonly training: Recurrence;
  private readonly serving: Recurrence;

  constructor(
    readonly network: Network,
    private readonly recipe: Recipe,
  ) {
    const recurrence = recipe.recurrence === 'fused' ? fusedRecurrence : referenceRecurrence;
    this.training = recurrence(network, recipe.leak);
    this.serving = recurrence(network, 0);
    this.optimiser = new AdamW(network.weights, (name) => ({
      pace: READOUT.has(name) ? recipe.readoutPace : 1,
      decay: UNDECAYED.has(name) ? 0 : recipe.weightDecay,
      shrinkage: name === 'summaryWeights' ? recipe.summaryShrinkage : 0,
    }));
  }

  /** One step of training. Returns the loss. */
  learn(batch: Batch, rate: number, random: Random): number {
    const { network, recipe } = this;
    return tf.tidy(() => {
      const [ages, features] = tensorsOf(batch);
      const kept = new Float32Array(batch.queries * network.dimensions.neurons).fill(1);
      dropFeatures(kept, { featureDropout: recipe.stateDropout, random });
      return this.optimiser.minimise(() => {
        const filter = network.filter();
        const h = this.training(filter, batch.sequences);
        const outputs = network.readOut(tf.mul(h, tf.tensor(kept, h.shape)), ages, features);
        const meanFilter = tf.sum(tf.mul(tf.mean(filter, 1), tf.tensor1d(batch.frequencies)));
        return tf.add<tf.Scalar>(this.loss(outputs, batch), tf.mul(meanFilter, recipe.filterPenalty));
      }, rate);
    });
  }

  /** [queries, outputs] */
  predict(batch: Batch): Float32Array {
    const { network } = this;
    return tf.tidy(() =>
      network.readOut(this.serving(network.filter(), batch.sequences), ...tensorsOf(batch)).dataSync<'float32'>(),
    );
  }

  /** The loss, without learning. */
  assess(batch: Batch): number {
    const outputs = this.predict(batch);
    return tf.tidy(() => this.loss(tf.tensor1d(outputs), batch).dataSync()[0]);
  }

  /** All that training changes. */
  save(): Record<string, Floats> {
    const variables = Object.entries({ ...this.network.weights, ...this.optimiser.variables() });
    const steps = { shape: [1], values: Float32Array.of(this.optimiser.steps) };
    return { steps, ...Object.fromEntries(variables.map(([name, variable]) => [name, floatsOf(variable)])) };
  }

  restore(saved: Record<string, Floats>): void {
    this.optimiser.steps = saved.steps.values[0];
    for (const [name, variable] of Object.entries({ ...this.network.weights, ...this.optimiser.variables() })) {
      tf.tidy(() => variable.assign(tf.tensor(saved[name].values, variable.shape)));
    }
  }

  dispose(): void {
    this.optimiser.dispose();
    this.network.dispose();
  }

  /** Each task's mean over the queries that have its target: cross-entropy for risks, squared error for forecasts. */
  private loss(outputs: tf.Tensor, { targets, queries }: Batch): tf.Tensor {
    const { potassiumWeight, forecastWeight } = this.recipe;
    const width = targets.length / queries;
    const taskOf = (at: number): number => Math.min(at % width, FIRST_FORECAST);
    const counts = [0, 0, 0, 0, 0];
    for (let at = 0; at < targets.length; at++) if (!Number.isNaN(targets[at])) counts[taskOf(at)]++;
    const weights = [1, potassiumWeight, potassiumWeight, 0, forecastWeight].map(
      (weight, task) => weight / counts[task],
    );

    return withGradient([outputs], () => {
      const values = outputs.dataSync();
      const gradient = new Float32Array(values.length);
      let loss = 0;
      for (let at = 0; at < values.length; at++) {
        const [x, target] = [values[at], targets[at]];
        if (Number.isNaN(target)) continue;
        const task = taskOf(at);
        const isRisk = task < FIRST_FORECAST;
        loss += weights[task] * (isRisk ? crossEntropy(x, target) : (x - target) ** 2 / 2);
        gradient[at] = weights[task] * ((isRisk ? sigmoid(x) : x) - target);
      }
      return { value: tf.scalar(loss), gradients: (dy) => [tf.mul(tf.tensor(gradient, outputs.shape), dy)] };
    });
  }
}

export function crossEntropy(logit: number, target: number): number {
  return Math.max(logit, 0) - logit * target + Math.log1p(Math.exp(-Math.abs(logit)));
}

function tensorsOf({ queries, ages, features }: Batch): [tf.Tensor, tf.Tensor] {
  return [tf.tensor2d(ages, [queries, 1]), tf.tensor2d(features, [queries, features.length / queries])];
}
