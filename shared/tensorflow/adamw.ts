import * as tf from '@tensorflow/tfjs';

const BETA1 = 0.9;
const BETA2 = 0.999;
const EPSILON = 1e-8;

/** How one weight is trained. */
export interface Treatment {
  /** Multiplies the learning rate. */
  pace: number;
  /** Per unit of learning rate: the share that decays, and how far each number is pulled to zero (L1). */
  decay: number;
  shrinkage: number;
}

/** Adam with decoupled weight decay, which TensorFlow.js lacks. */
export class AdamW<Name extends string> {
  private readonly moments = new Map<Name, { first: tf.Variable; second: tf.Variable }>();
  steps = 0;

  constructor(
    private readonly weights: Record<Name, tf.Variable>,
    private readonly treatmentOf: (name: Name) => Treatment,
  ) {
    for (const name of Object.keys(weights) as Name[]) {
      const zeros = (): tf.Variable => tf.tidy(() => tf.variable(tf.zerosLike(weights[name]), false));
      this.moments.set(name, { first: zeros(), second: zeros() });
    }
  }

  /** Takes one step down `loss`, and returns its value before the step. */
  minimise(loss: () => tf.Scalar, rate: number): number {
    this.steps++;
    const corrected = (rate * Math.sqrt(1 - BETA2 ** this.steps)) / (1 - BETA1 ** this.steps);
    return tf.tidy(() => {
      const { value, grads } = tf.variableGrads(loss, Object.values<tf.Variable>(this.weights));
      for (const [name, { first, second }] of this.moments) {
        const weight = this.weights[name];
        if (!(weight.name in grads)) continue;
        const gradient = grads[weight.name];
        const { pace, decay, shrinkage } = this.treatmentOf(name);
        first.assign(tf.add(tf.mul(first, BETA1), tf.mul(gradient, 1 - BETA1)));
        second.assign(tf.add(tf.mul(second, BETA2), tf.mul(tf.mul(gradient, gradient), 1 - BETA2)));
        const step = tf.div(tf.mul(first, pace * corrected), tf.add(tf.sqrt(second), EPSILON));
        const next = tf.sub(tf.mul(weight, 1 - pace * rate * decay), step);
        const pull = pace * rate * shrinkage;
        weight.assign(pull > 0 ? tf.sub(next, tf.clipByValue(next, -pull, pull)) : next);
      }
      return value.dataSync()[0];
    });
  }

  /** The moments, by name, to save or to restore. */
  variables(): Record<string, tf.Variable> {
    return Object.fromEntries(
      [...this.moments].flatMap(([name, { first, second }]) => [
        [`first.${name}`, first],
        [`second.${name}`, second],
      ]),
    );
  }

  dispose(): void {
    tf.dispose(this.variables());
  }
}

/** A linear warm-up over the first twentieth of training, and then a cosine down to zero. `done` runs from 0 to 1. */
export function cosineSchedule(done: number): number {
  return Math.min(1, 0.05 + 20 * done) * 0.5 * (1 + Math.cos(Math.PI * done));
}
