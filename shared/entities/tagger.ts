import * as tf from '@tensorflow/tfjs';
import { z } from 'zod';
import { memoize } from '../memoize';
import { dense, type Dropout, NO_DROPOUT, type Weights } from '../tensorflow/layers';
import { rows, valuesOf } from '../tensorflow/ops';
import { bidirectional, LSTM } from '../tensorflow/recurrent';
import { mapByLength } from '../text/batches';
import { type Encoder, encoderSchema, type Ids } from '../text/encoder';
import { wordsOf } from '../text/words';
import { mayFollow, OUTSIDE, spansOf } from './bio';
import { bestPath } from './crf';

export const ENTITIES = 'entities';

export const taggerSchema = z.object({ encoder: encoderSchema, tags: z.array(z.string()).min(2) });
export type TaggerManifest = z.infer<typeof taggerSchema>;

/** A longer word, such as a gene's sequence, is known by its start. */
const MAX_WORD_TOKENS = 24;
const FORBIDDEN = -1e4;

/** As many words as the encoder can read at once, with where each one's first token stands. */
export interface Passage {
  ids: Ids;
  starts: number[];
}

export interface Entity {
  text: string;
  /** Where it begins in the whole text. */
  start: number;
}

/** Encoder, BiLSTM and CRF. */
export class Tagger {
  private readonly tokensOf: (word: string) => number[];

  constructor(
    private readonly encoder: Encoder,
    private readonly tags: readonly string[],
  ) {
    // A byte-level tokenizer knows a word by the space before it. A word that has no token needs one to be tagged.
    this.tokensOf = memoize((word) => {
      const tokens = encoder.tokensOf(` ${word}`).slice(0, Math.min(MAX_WORD_TOKENS, encoder.capacity));
      return tokens.length > 0 ? tokens : encoder.tokensOf(' -');
    });
  }

  /** No word is left out: a long sentence becomes several passages. */
  passagesOf(words: readonly string[]): Passage[] {
    const parts: { tokens: number[]; starts: number[] }[] = [];
    for (const tokens of words.map(this.tokensOf)) {
      let part = parts.at(-1);
      if (!part || part.tokens.length + tokens.length > this.encoder.capacity)
        parts.push((part = { tokens: [], starts: [] }));
      part.starts.push(1 + part.tokens.length);
      part.tokens.push(...tokens);
    }
    return parts.map(({ tokens, starts }) => ({ ids: this.encoder.framed(tokens), starts }));
  }

  /** [passages, most words, tags] */
  emissions(passages: readonly Passage[], weights: Weights, dropout: Dropout = NO_DROPOUT, share = 0): tf.Tensor {
    const { states } = this.encoder.encode(
      passages.map(({ ids }) => ids),
      weights,
      dropout,
    );
    const [count, longest, width] = states.shape;
    const lengths = passages.map(({ starts }) => starts.length);
    const most = Math.max(...lengths);
    const firsts = new Int32Array(count * most);
    passages.forEach(({ starts }, row) =>
      firsts.set(
        starts.map((start) => row * longest + start),
        row * most,
      ),
    );
    const words = tf.reshape(rows(tf.reshape(states, [-1, width]), firsts), [count, most, width]);
    const read = bidirectional(LSTM, { states: dropout(words, share), lengths }, weights, 'lstm');
    return dense(dropout(read.states, share), weights, 'emissions');
  }

  /** The learned transitions, with those that BIO forbids ruled out. */
  transitions(weights: Weights): tf.Tensor {
    const names = [...this.tags, OUTSIDE];
    return tf.add(
      weights.transitions,
      names.map((from) => names.map((to) => (mayFollow(from, to) ? 0 : FORBIDDEN))),
    );
  }

  /** A tag for each word of each sentence. */
  tag(sentences: readonly (readonly string[])[], weights: Weights): string[][] {
    const passages = sentences.map((words) => this.passagesOf(words));
    const transitions = valuesOf(() => this.transitions(weights));
    const paths = mapByLength(
      passages.flat(),
      ({ ids }) => ids.length,
      (batch) => {
        const emissions = valuesOf(() => this.emissions(batch, weights));
        const floats = emissions.length / batch.length;
        return batch.map(({ starts }, row) => bestPath(emissions.subarray(row * floats), transitions, starts.length));
      },
    );
    let next = 0;
    return passages.map((parts) => parts.flatMap(() => paths[next++].map((tag) => this.tags[tag])));
  }

  entitiesOf(texts: readonly string[], weights: Weights): Entity[][] {
    const words = texts.map(wordsOf);
    const tagged = this.tag(
      words.map((each) => each.map(({ text }) => text)),
      weights,
    );
    return tagged.map((tags, at) =>
      spansOf(tags).map(({ first, end }) => {
        const [{ start }, last] = [words[at][first], words[at][end - 1]];
        return { text: texts[at].slice(start, last.start + last.text.length), start };
      }),
    );
  }
}
