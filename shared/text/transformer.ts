// The architecture that BERT, RoBERTa, ELECTRA and ERNIE share. They differ only in their embeddings.
import * as tf from '@tensorflow/tfjs';
import { attention, dense, type Dropout, layerNorm, maskOf, type Padded, type Weights } from '../tensorflow/layers';
import type { Checkpoint, Config } from './checkpoint';

const DROPOUT = 0.1;

export const layerName = (layer: number): string => `encoder.layer.${layer}`;

/** RoBERTa counts positions from the one after its padding token's. */
export function firstPosition({ model_type: family, pad_token_id: padding }: Config): number {
  return family.endsWith('roberta') ? padding + 1 : 0;
}

/** Token ids to the input of the first layer. The table of words is the largest weight, and stays on disk. */
export function embed(texts: readonly (readonly number[])[], checkpoint: Checkpoint, weights: Weights): Padded {
  const { config } = checkpoint;
  const row = (table: string, index: number): Float32Array =>
    checkpoint.tensor(`embeddings.${table}_embeddings.weight`, index).values;
  const lengths = texts.map(({ length }) => length);
  const longest = Math.max(...lengths);
  const constants = [row('token_type', 0), ...(config.use_task_id ? [row('task_type', 0)] : [])];
  const width = constants[0].length;

  const words = new Float32Array(texts.length * longest * width);
  texts.forEach((ids, text) => ids.forEach((id, at) => words.set(row('word', id), (text * longest + at) * width)));
  const positions = tf.slice(weights['embeddings.position_embeddings.weight'], firstPosition(config), longest);
  const places = constants.reduce<tf.Tensor>((sum, each) => tf.add(sum, each), positions);
  const sum = tf.add(tf.tensor(words, [texts.length, longest, width]), places);
  const states = layerNorm(sum, weights, 'embeddings.LayerNorm', config.layer_norm_eps);
  // A small ELECTRA's embeddings are narrower than its layers.
  return { states: width === config.hidden_size ? states : dense(states, weights, 'embeddings_project'), lengths };
}

/** Self-attention and then a feed-forward block, each with a residual connection and a layer norm. */
export function transform(
  input: Padded,
  weights: Weights,
  name: string,
  config: Pick<Config, 'num_attention_heads' | 'hidden_act' | 'layer_norm_eps'>,
  dropout: Dropout,
): Padded {
  const { states: x, lengths } = input;
  const [count, longest] = x.shape;
  const byHead = (part: string): tf.Tensor => {
    const projected = dense(x, weights, `${name}.attention.self.${part}`);
    return tf.transpose(tf.reshape(projected, [count, longest, config.num_attention_heads, -1]), [0, 2, 1, 3]);
  };
  const addAndNorm = (residual: tf.Tensor, y: tf.Tensor, part: string): tf.Tensor => {
    const sum = tf.add(residual, dropout(dense(y, weights, `${name}.${part}.dense`), DROPOUT));
    return layerNorm(sum, weights, `${name}.${part}.LayerNorm`, config.layer_norm_eps);
  };

  const padding = tf.reshape(
    maskOf(input, () => 0, -1e9),
    [count, 1, 1, longest],
  );
  const shares = dropout(attention(byHead('query'), byHead('key'), padding), DROPOUT); // [count, heads, longest, longest]
  const gathered = tf.reshape(tf.transpose(tf.matMul(shares, byHead('value')), [0, 2, 1, 3]), x.shape);
  const attended = addAndNorm(x, gathered, 'attention.output');
  const wide = dense(attended, weights, `${name}.intermediate.dense`);
  return { states: addAndNorm(attended, config.hidden_act === 'relu' ? tf.relu(wide) : gelu(wide), 'output'), lengths };
}

function gelu(x: tf.Tensor): tf.Tensor {
  const half = tf.mul(x, 0.5);
  return tf.add(half, tf.mul(half, tf.erf(tf.mul(x, Math.SQRT1_2))));
}
