// The postoperative paper's two deep comparison models. Both embed the categories, and take the numbers as they are.
import * as tf from '@tensorflow/tfjs';
import { type Case, type Inputs, scorerOf } from '../../shared/cases/case';
import { isNumeric } from '../../shared/cases/variables';
import { dense, filled, newDense, newLayerNorm } from '../../shared/tensorflow/layers';
import { rows } from '../../shared/tensorflow/ops';
import { transform } from '../../shared/text/transformer';
import type { Design } from './plain-network';

const WIDTH = 16;
const HIDDEN = 64;
const LAYERS = ['first', 'second'];
const ATTENTION = { num_attention_heads: 4, hidden_act: 'relu', layer_norm_eps: 1e-5 } as const;

export function tabularDesign(inputs: Inputs, kind: 'Wide & Deep' | 'TabTransformer'): Design {
  const indices = [...inputs.variables.keys()];
  const [numbers, categories] = [true, false].map((wanted) =>
    indices.filter((at) => isNumeric(inputs.variables[at]) === wanted),
  );
  const slots = 1 + Math.max(...inputs.variables.map((variable) => variable.categories.length));
  const scoreOf = scorerOf(inputs);
  const tokensOf = (cases: readonly Case[]): Int32Array =>
    Int32Array.from(
      cases.flatMap(({ values }) => categories.map((at, place) => place * slots + 1 + (values[at] ?? -1))),
    );
  const layers = kind === 'TabTransformer' ? LAYERS : [];

  return {
    epochs: 10,
    parameters: (random) =>
      layers.reduce(
        (all, layer) => ({
          ...all,
          ...['self.query', 'self.key', 'self.value', 'output.dense'].reduce(
            (some, part) => ({ ...some, ...newDense(`${layer}.attention.${part}`, WIDTH, WIDTH, random) }),
            {},
          ),
          ...newDense(`${layer}.intermediate.dense`, WIDTH, 4 * WIDTH, random),
          ...newDense(`${layer}.output.dense`, 4 * WIDTH, WIDTH, random),
          ...newLayerNorm(`${layer}.attention.output.LayerNorm`, WIDTH),
          ...newLayerNorm(`${layer}.output.LayerNorm`, WIDTH),
        }),
        {
          embeddings: filled([categories.length * slots, WIDTH], () => 0.3 * random.normal()),
          wide: filled([categories.length * slots, 1], () => 0),
          ...newDense('hidden', categories.length * WIDTH + numbers.length, HIDDEN, random),
          ...newDense('output', HIDDEN, 1, random),
        },
      ),
    logits(cases, weights, dropout) {
      const tokens = tokensOf(cases);
      const lookUp = (name: string): tf.Tensor =>
        tf.reshape(rows(weights[name], tokens), [cases.length, categories.length, -1]);
      const embedded = { states: lookUp('embeddings'), lengths: cases.map(() => categories.length) };
      const { states } = layers.reduce(
        (input, layer) => transform(input, weights, layer, ATTENTION, dropout),
        embedded,
      );
      const scores = cases.map(({ values }) => numbers.map((at) => scoreOf(at, values[at] ?? NaN)));
      const hidden = tf.relu(
        dense(tf.concat([tf.reshape(states, [cases.length, -1]), tf.tensor2d(scores)], 1), weights, 'hidden'),
      );
      const deep = dense(dropout(hidden, 0.3), weights, 'output');
      return kind === 'TabTransformer' ? deep : tf.add(deep, tf.sum(lookUp('wide'), 1));
    },
  };
}
