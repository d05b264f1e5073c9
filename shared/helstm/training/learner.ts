import * as tf from '@tensorflow/tfjs';
import type { Floats } from '../../model/safetensors';
import { AdamW } from '../../tensorflow/adamw';
import { floatsOf, valuesOf } from '../../tensorflow/ops';
import { fusedRecurrence } from '../network/fused';
import type { Network } from '../network/network';
import type { Recurrence } from '../network/recurrence';
import { referenceRecurrence } from '../network/reference';
import { FIRST_FORECAST, READOUT, UNDECAYED, type WeightName } from '../network/weights';
import type { Batch } from './batch';
import { forecastLoss, riskLoss } from './loss';
import type { Recipe } from './recipe';

/** A network with its optimiser. */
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

  /** One step of training. Returns the loss. Each head answers for itself, so that their errors differ and average out. */
  learn(batch: Batch, rate: number): number {
    const { network, recipe } = this;
    return tf.tidy(() => {
      const [ages, features] = tensorsOf(batch);
      return this.optimiser.minimise(() => {
        const filter = network.filter();
        const { logits, joint } = network.readOut(this.training(filter, batch.sequences), ages, features);
        const meanFilter = tf.sum(tf.mul(tf.mean(filter, 1), tf.tensor1d(batch.frequencies)));
        const losses = tf.add(riskLoss(logits, batch, recipe), forecastLoss(joint, batch, recipe));
        return tf.add<tf.Scalar>(losses, tf.mul(meanFilter, recipe.filterPenalty));
      }, rate);
    });
  }

  /** The risks' logits, [queries, 4]. */
  predict(batch: Batch): Float32Array {
    const { network } = this;
    return valuesOf(() => {
      const { joint } = network.readOut(this.serving(network.filter(), batch.sequences), ...tensorsOf(batch));
      return tf.slice(joint, [0, 0], [-1, FIRST_FORECAST]);
    });
  }

  /** The loss on the risks as they would be served. */
  assess(batch: Batch): number {
    return valuesOf(() => riskLoss(tf.tensor1d(this.predict(batch)), batch, this.recipe))[0];
  }

  /** All that training changes. */
  save(): Record<string, Floats> {
    const steps = { shape: [1], values: Float32Array.of(this.optimiser.steps) };
    return { steps, ...Object.fromEntries(this.variables().map(([name, variable]) => [name, floatsOf(variable)])) };
  }

  restore(saved: Record<string, Floats>): void {
    this.optimiser.steps = saved.steps.values[0];
    for (const [name, variable] of this.variables()) {
      tf.tidy(() => variable.assign(tf.tensor(saved[name].values, variable.shape)));
    }
  }

  dispose(): void {
    this.optimiser.dispose();
    this.network.dispose();
  }

  private variables(): [string, tf.Variable][] {
    return Object.entries({ ...this.network.weights, ...this.optimiser.variables() });
  }
}

function tensorsOf({ queries, ages, features }: Batch): [tf.Tensor, tf.Tensor] {
  return [tf.tensor2d(ages, [queries, 1]), tf.tensor2d(features, [queries, features.length / queries])];
}
