import type { Features } from '../model/linear';
import type { Floats } from '../model/safetensors';
import { hash } from '../hash';
import { hasChinese, wordsOf } from './words';

const SPELLING_LENGTH = 4;

/** Runs of one or two words, or up to three Chinese characters, with the text's edges; and pieces of each word's spelling. */
function ngramsOf(text: string): Set<string> {
  const words = wordsOf(text.normalize('NFKC').toLowerCase()).map((word) => word.text);
  const framed = words.length === 0 ? [] : ['<s>', ...words, '</s>'];
  const longest = hasChinese(text) ? 3 : 2;
  const ngrams = new Set(words);
  for (let length = 2; length <= longest; length++) {
    for (let at = 0; at + length <= framed.length; at++) ngrams.add(framed.slice(at, at + length).join(' '));
  }
  for (const word of words.filter(({ length }) => length > SPELLING_LENGTH)) {
    const spelling = `<${word}>`;
    for (let at = 0; at + SPELLING_LENGTH <= spelling.length; at++)
      ngrams.add(`#${spelling.slice(at, at + SPELLING_LENGTH)}`);
  }
  return ngrams;
}

/** The buckets of a text's n-grams. Only these are stored, so a model folder holds nobody's words. */
export function bucketsOf(text: string, field: string, buckets: number): Set<number> {
  return new Set(Array.from(ngramsOf(text), (ngram) => hash(`${field}\n${ngram}`) % buckets));
}

/** Each bucket's inverse document frequency, and zero for one that no text has. */
export function rarityOf(texts: readonly Set<number>[], buckets: number): Floats {
  const counts = new Float32Array(buckets);
  for (const text of texts) for (const bucket of text) counts[bucket]++;
  return { shape: [buckets], values: counts.map((count) => count && 1 + Math.log((1 + texts.length) / (1 + count))) };
}

/** Adds a text's TF-IDF vector, of length one, to `features`. */
export function addText(features: Features, text: Set<number>, { values: rarity }: Floats): Features {
  let squares = 0;
  for (const bucket of text) squares += rarity[bucket] ** 2;
  for (const bucket of text) {
    if (rarity[bucket] > 0) features.set(bucket, (features.get(bucket) ?? 0) + rarity[bucket] / Math.sqrt(squares));
  }
  return features;
}
