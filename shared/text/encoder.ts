import * as tf from '@tensorflow/tfjs';
import { z } from 'zod';
import { UserError } from '../errors';
import type { Parameters } from '../model/safetensors';
import { startBackend } from '../tensorflow/backend';
import { type Dropout, NO_DROPOUT, type Padded, type Weights, weightsOf } from '../tensorflow/layers';
import { valuesOf } from '../tensorflow/ops';
import { mapByLength } from './batches';
import { Checkpoint } from './checkpoint';
import { type Fetching, findEncoder } from './hub';
import { embed, firstPosition, layerName, transform } from './transformer';
import { hasChinese } from './words';

const SERVING_CACHE_BYTES = 64 << 20;
const TRAINING_CACHE_BYTES = 1024 << 20;

/** What a model folder says of its encoder. The layers that were fine-tuned are among the folder's own weights. */
export const encoderSchema = z.object({
  name: z.string(),
  fingerprint: z.string(),
  /** The first so many layers are used, of which the first `frozen` are as they were pretrained. */
  layers: z.int().min(1),
  frozen: z.int().min(0),
});

export type EncoderSetting = z.infer<typeof encoderSchema>;

/** Gives a model the encoder that it names. */
export type EncoderSource = (setting: EncoderSetting) => Promise<Encoder>;

/** A text as the encoder reads it, between its opening and its closing token. */
export type Ids = readonly number[];

export function defaultEncoderFor(texts: readonly string[]): string {
  return texts.filter(hasChinese).length > texts.length / 4
    ? 'google-bert/bert-base-chinese'
    : 'sentence-transformers/all-MiniLM-L6-v2';
}

/** Opens an encoder to train on. Its lowest `layers` are used, and the top `tuned` of those will be fine-tuned. */
export async function newEncoder(name: string, layers: number, tuned: number, fetching: Fetching): Promise<Encoder> {
  const [folder] = await Promise.all([findEncoder(name, fetching), startBackend()]);
  const checkpoint = new Checkpoint(folder);
  const used = Math.min(layers, checkpoint.config.num_hidden_layers);
  const setting = { name, fingerprint: checkpoint.fingerprint(), layers: used, frozen: Math.max(used - tuned, 0) };
  return new Encoder(checkpoint, setting, TRAINING_CACHE_BYTES);
}

/** Opens the encoder that a model was trained on, from `place` if it is not where the model says. */
export async function openEncoder(setting: EncoderSetting, fetching: Fetching, place = setting.name): Promise<Encoder> {
  const [folder] = await Promise.all([findEncoder(place, fetching), startBackend()]);
  const checkpoint = new Checkpoint(folder);
  if (checkpoint.fingerprint() !== setting.fingerprint) {
    throw new UserError(`${folder} does not hold the weights of ${setting.name} that this model was trained on`);
  }
  return new Encoder(checkpoint, setting, SERVING_CACHE_BYTES);
}

/** A pretrained text encoder, for training and for use. What its frozen layers make of a text is worked out once. */
export class Encoder {
  readonly width: number;
  /** The most tokens of one text that it can read. */
  readonly capacity: number;
  private readonly marks: number[];
  private readonly frozen: Weights;
  private readonly cache = new Map<string, Float32Array>();
  private cachedBytes = 0;

  constructor(
    private readonly checkpoint: Checkpoint,
    readonly setting: EncoderSetting,
    private readonly cacheLimit: number,
  ) {
    const { config, tokenizer } = checkpoint;
    this.width = config.hidden_size;
    this.marks = tokenizer.encode('').ids;
    this.capacity = config.max_position_embeddings - firstPosition(config) - this.marks.length;
    const prefixes = ['embeddings.LayerNorm', 'embeddings.position_embeddings', 'embeddings_project'];
    this.frozen = weightsOf(this.read([...prefixes, ...this.layers(0, setting.frozen).map((name) => `${name}.`)]));
  }

  /** All of a text's tokens, however many. */
  tokensOf(text: string): number[] {
    return this.checkpoint.tokenizer.encode(text, { add_special_tokens: false }).ids;
  }

  /** As many of the tokens as it can read. Where that is not all, `cutNote` says so. */
  framed(tokens: readonly number[]): Ids {
    return [...this.marks.slice(0, 1), ...tokens.slice(0, this.capacity), ...this.marks.slice(1)];
  }

  idsOf(text: string): Ids {
    return this.framed(this.tokensOf(text));
  }

  cutNote(name: string, text: string): string[] {
    // No token is shorter than a byte.
    const { length } = Buffer.byteLength(text) < this.capacity ? [] : this.tokensOf(text);
    return length > this.capacity
      ? [`${name}: the encoder read only the first ${this.capacity} of ${length} tokens`]
      : [];
  }

  /** The pretrained weights of the layers that are to be fine-tuned. */
  tunable(): Parameters {
    return this.read(this.layers(this.setting.frozen, this.setting.layers).map((name) => `${name}.`));
  }

  /** Each token's state. `tuned` holds the weights of the layers that are not frozen. */
  encode(texts: readonly Ids[], tuned: Weights, dropout: Dropout = NO_DROPOUT): Padded {
    const lengths = texts.map(({ length }) => length);
    const floats = Math.max(...lengths) * this.width;
    const padded = new Float32Array(texts.length * floats);
    this.frozenStates(texts).forEach((states, text) => padded.set(states, text * floats));
    const input = { states: tf.tensor(padded, [texts.length, floats / this.width, this.width]), lengths };
    return this.through(input, this.layers(this.setting.frozen, this.setting.layers), tuned, dropout);
  }

  /** For each text, [tokens, width] after the frozen layers. Ask for many at once, and they go in batches. */
  frozenStates(texts: readonly Ids[]): Float32Array[] {
    const keys = texts.map((ids) => ids.join());
    const found = new Map(keys.map((key) => [key, this.cache.get(key)]));
    const missing = [...new Map(texts.map((ids, at) => [keys[at], ids]))].filter(([key]) => !found.get(key));
    const computed = mapByLength(
      missing.map(([, ids]) => ids),
      ({ length }) => length,
      (batch) => this.runFrozen(batch),
    );
    missing.forEach(([key], at) => {
      found.set(key, computed[at]);
      this.remember(key, computed[at]);
    });
    return keys.map((key) => found.get(key) as Float32Array);
  }

  private runFrozen(texts: readonly Ids[]): Float32Array[] {
    const values = valuesOf(() => {
      const embedded = embed(texts, this.checkpoint, this.frozen);
      return this.through(embedded, this.layers(0, this.setting.frozen), this.frozen, NO_DROPOUT).states;
    });
    const floats = values.length / texts.length;
    return texts.map(({ length }, text) => values.slice(text * floats, text * floats + length * this.width));
  }

  private through(input: Padded, layers: string[], weights: Weights, dropout: Dropout): Padded {
    return layers.reduce(({ states, lengths }, name) => {
      const layer = (): tf.Tensor =>
        transform({ states, lengths }, weights, name, this.checkpoint.config, dropout).states;
      return { states: tf.tidy(layer), lengths };
    }, input);
  }

  private remember(key: string, states: Float32Array): void {
    // Embeddings alone cost less to look up again than to keep.
    if (this.setting.frozen === 0) return;
    this.cache.set(key, states);
    this.cachedBytes += states.byteLength;
    for (const [oldest, { byteLength }] of this.cache) {
      if (this.cachedBytes <= this.cacheLimit) break;
      this.cache.delete(oldest);
      this.cachedBytes -= byteLength;
    }
  }

  private layers(from: number, to: number): string[] {
    return Array.from({ length: to - from }, (_, index) => layerName(from + index));
  }

  private read(prefixes: string[]): Parameters {
    return Object.fromEntries(prefixes.flatMap((prefix) => Object.entries(this.checkpoint.parameters(prefix))));
  }
}

export const isEncoderWeight = (name: string): boolean => name.startsWith('encoder.');
