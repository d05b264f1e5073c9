import { memoize } from '../memoize';
import groups from './outcome-codes.json';

/** Codes and words that give a stay's outcome away, and so are never model inputs. A mapping file adds to them. */
export const OUTCOME_CODES: readonly string[] = Object.values(groups).flat();

/** Physiology, in spite of a word on the list. */
const INNOCENT = /dead ?space|(vaginal|nasal|wound|eye|ear) discharge/g;

const wordsOf = (text: string): string => text.toLowerCase().replace(/[\s_-]+/g, ' ');

/**
 * Returns a test for a code, a label or a category. An entry matches as whole words anywhere in the text, in any letter
 * case; one that ends in `*` matches the text's start.
 */
export function outcomeTest(more: readonly string[] = []): (text: string) => boolean {
  const patterns = [...OUTCOME_CODES, ...more]
    .filter((entry) => /[^\s*]/.test(entry))
    .map((entry) => {
      const literal = wordsOf(entry.replace(/\*$/, '')).replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
      return entry.endsWith('*') ? `^${literal}` : `(?<![a-z\\d])${literal}(?![a-z\\d])`;
    });
  const pattern = new RegExp(patterns.join('|'));
  return memoize((text) => pattern.test(wordsOf(text).replace(INNOCENT, '')));
}
