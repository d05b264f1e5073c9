import * as tf from '@tensorflow/tfjs';
import type { Floats } from '../../model/safetensors';
import { floatsOf } from '../../tensorflow/ops';
import type { Form } from '../form';
import type { CellTable, Dimensions } from '../kernel';
import { SCORE_LIMIT } from '../layout';
import { tableKey } from '../model';
import { FIRST_FORECAST, HEAD_UNITS, type WeightName, type Weights } from './weights';

export interface Outputs {
  /** [queries, heads, 4]: the risks' logits as each head has them. */
  logits: tf.Tensor;
  /** [queries, outputs]: the model's own logits, which are the heads' mean, and then its forecasts. */
  joint: tf.Tensor;
}

/** The HE-LSTM's weights in TensorFlow.js, and all that follows from them without a recurrence. */
export class Network {
  readonly weights: Record<WeightName, tf.Variable>;

  constructor(
    readonly form: Form,
    readonly dimensions: Dimensions,
    values: Weights,
  ) {
    const variables = Object.entries(values).map(([name, { shape, values }]) => [
      name,
      tf.tidy(() => tf.variable(tf.tensor(values, shape))),
    ]);
    this.weights = Object.fromEntries(variables) as Record<WeightName, tf.Variable>;
  }

  /** x = C[s] + Vn[s]·v + Vk[s, v] at each knot v. [inputs·knots, embedding] */
  embeddings(): tf.Tensor {
    const { C, Vn, Vk } = this.weights;
    const { knots } = this.dimensions;
    const v = tf.reshape(tf.linspace(-SCORE_LIMIT, SCORE_LIMIT, knots), [1, knots, 1]);
    const linear = tf.add(tf.expandDims(C, 1), tf.mul(tf.expandDims(Vn, 1), v));
    return tf.reshape(knots > 2 ? tf.add(linear, Vk) : linear, [-1, this.form.embedding]);
  }

  /** e = σ(Wem·tanh(Wms·C[s] + bm) + be), stretched so that it can reach zero. [inputs, neurons] */
  filter(): tf.Tensor {
    const { C, Wms, bm, Wem, be } = this.weights;
    if (this.form.filter === 'none') return tf.ones([this.dimensions.inputs, this.dimensions.neurons]);
    const e = tf.sigmoid(tf.add(tf.matMul(tf.tanh(tf.add(tf.matMul(C, Wms), bm)), Wem), be));
    return this.form.filter === 'sparse' ? tf.clipByValue(tf.sub(tf.mul(e, 1.6), 0.45), 0, 1) : e;
  }

  /** The phase is φ = (t·frequency + offset) mod 1, and the gate is open for the share r. Each is [neurons]. */
  phases(): { frequency: tf.Tensor; offset: tf.Tensor; r: tf.Tensor } {
    const { logPeriod, offset, openLogit } = this.weights;
    const { neurons } = this.dimensions;
    // A phase that stands still at the gate's peak leaves it wide open.
    if (this.form.phase === 'none') {
      return { frequency: tf.zeros([neurons]), offset: tf.fill([neurons], 0.5), r: tf.ones([neurons]) };
    }
    const r = tf.sigmoid(this.form.phase === 'learned' ? openLogit : tf.tensor(openLogit.dataSync()));
    return { frequency: tf.exp(tf.neg(logPeriod)), offset, r };
  }

  /** The recurrence's weights as the kernel reads them. */
  cellTables(filter: tf.Tensor = this.filter()): Record<CellTable, tf.Tensor> {
    const { Wx, Wh, wc, b } = this.weights;
    const { neurons } = this.dimensions;
    const { frequency, offset, r } = this.phases();
    return {
      projections: tf.add(tf.matMul(this.embeddings(), Wx), b),
      recurrent: tf.transpose(tf.reshape(Wh, [neurons / 4, 4, neurons, 4]), [2, 0, 3, 1]),
      peepholes: wc,
      filter,
      phases: tf.stack([frequency, offset, tf.div(2, r), tf.zeros([neurons])], 1),
    };
  }

  /** The learned weights and the kernel's tables, by their names in a model folder. */
  tensors(): Record<string, Floats> {
    const { outputWeights, outputBias } = this.weights;
    const floats: Record<string, Floats> = {};
    tf.tidy(() => {
      const outputs = tf.slice(tf.concat([outputWeights, tf.expandDims(outputBias, 0)]), [0, 0], [-1, FIRST_FORECAST]);
      const tables = Object.entries({ ...this.cellTables(), outputWeights: outputs });
      for (const [name, weight] of Object.entries(this.weights)) floats[name] = floatsOf(weight);
      for (const [name, table] of tables) floats[tableKey(name)] = floatsOf(table);
    });
    return floats;
  }

  /** From h [queries, neurons], ages [queries, 1] and features [queries, summarised·32]. */
  readOut(h: tf.Tensor, ages: tf.Tensor, features: tf.Tensor): Outputs {
    const { stateWeights, summaryWeights, hiddenBias, outputWeights, outputBias } = this.weights;
    const { summarised, summaryUnits } = this.dimensions;
    const [queries] = h.shape;
    const summaries = summarised > 0 ? tf.matMul(features, summaryWeights) : tf.zeros([queries, summaryUnits]);
    const read = summaryUnits > 0 ? tf.concat([tf.matMul(h, stateWeights), summaries], 1) : tf.matMul(h, stateWeights);
    const sums = tf.add(read, tf.matMul(tf.concat([ages, tf.ones([queries, 1])], 1), hiddenBias));
    const units = this.form.rectified ? tf.relu(sums) : sums; // [queries, hidden]

    const [hidden] = outputWeights.shape;
    const heads = hidden / HEAD_UNITS;
    const byHead = tf.reshape(tf.slice(outputWeights, [0, 0], [-1, FIRST_FORECAST]), [hidden, 1, FIRST_FORECAST]);
    const isOwn = (at: number): boolean => Math.floor(at / heads / HEAD_UNITS) === at % heads;
    const shares = tf.tensor(
      new Float32Array(hidden * heads).map((_, at) => (isOwn(at) ? heads : 0)),
      [hidden, heads, 1],
    );
    const logits = tf.reshape(tf.matMul(units, tf.reshape(tf.mul(byHead, shares), [hidden, -1])), [queries, heads, -1]);
    return {
      logits: tf.add(logits, tf.slice(outputBias, 0, FIRST_FORECAST)),
      joint: tf.add(tf.matMul(units, outputWeights), outputBias),
    };
  }

  dispose(): void {
    tf.dispose(Object.values(this.weights));
  }
}
