// The half of the screening network that reads laboratory results and demographics.
import * as tf from '@tensorflow/tfjs';
import { type Case, type Inputs, scorerOf } from '../cases/case';
import { isNumeric } from '../cases/variables';
import { type Parameters, underPrefix, withPrefix } from '../model/safetensors';
import { chunked, fit, type Trainer } from '../tensorflow/fit';
import { dense, newDense, type Weights } from '../tensorflow/layers';
import { paperSchedule } from './schedule';
import type { ScreeningRecipe } from './recipe';

const NOISE = 0.2;

/** An over-complete denoising autoencoder: z is wider than x, so that the text's vector does not drown it. */
export class Autoencoder {
  /** The width of what `encode` gives. */
  readonly width: number;
  /** Where each variable begins in x. A number is its normal score and whether it is missing, and a category is one-hot. */
  private readonly starts = [0];
  private readonly size: number;
  private readonly scoreOf: ReturnType<typeof scorerOf>;

  constructor(
    private readonly inputs: Inputs,
    private readonly recipe: ScreeningRecipe,
  ) {
    inputs.variables.forEach(({ categories }, at) => this.starts.push(this.starts[at] + (categories.length || 2)));
    this.size = this.starts[inputs.variables.length];
    this.width = recipe.codeWidth > 0 && this.size > 0 ? Math.max(recipe.codeWidth, 2 * this.size) : this.size;
    this.scoreOf = scorerOf(inputs);
  }

  /** z = f(W·dropout(x) + b), trained to give x back. Returns W and b. */
  fit(cases: readonly Case[], trainer: Trainer): Parameters {
    const { recipe, size, width } = this;
    const { random } = trainer;
    if (width === size) return {};
    const fitted = fit<Case>(
      {
        title: 'autoencoder',
        parameters: { ...newDense('code', size, width, random), ...newDense('decode', width, size, random) },
        epochs: recipe.autoencoderEpochs,
        batches: () => chunked(random.shuffled(cases), 2 * recipe.batch),
        rate: () => recipe.rate,
        schedule: paperSchedule,
        weightDecay: 0,
        loss: (weights, batch, dropout) => {
          const x = this.scaled(batch);
          const again = dense(tf.relu(dense(dropout(x, NOISE), weights, 'code')), weights, 'decode');
          return tf.add(
            tf.mean(tf.square(tf.sub(again, x))),
            tf.mul(tf.sum(tf.abs(weights['code.weight'])), recipe.sparsity),
          );
        },
      },
      trainer,
    );
    return withPrefix('code.', underPrefix('code.', fitted));
  }

  /** [cases, width] */
  encode(cases: readonly Case[], weights: Weights): tf.Tensor {
    const x = this.scaled(cases);
    return this.width === this.size ? x : tf.relu(dense(x, weights, 'code'));
  }

  private scaled(cases: readonly Case[]): tf.Tensor {
    const x = new Float32Array(cases.length * this.size);
    cases.forEach(({ values }, row) =>
      values.forEach((value, at) => {
        const start = row * this.size + this.starts[at];
        if (isNumeric(this.inputs.variables[at])) x.set(value === null ? [0, 1] : [this.scoreOf(at, value)], start);
        else if (value !== null) x[start + value] = 1;
      }),
    );
    return tf.tensor(x, [cases.length, this.size]);
  }
}
