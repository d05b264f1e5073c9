/** A Chinese character, a run of other letters and digits, or one mark. */
const WORD = /\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{N}\p{M}])+|\S/gu;
const HAN = /\p{sc=Han}/u;

export interface Word {
  text: string;
  /** Where it begins in the whole. */
  start: number;
}

export function wordsOf(text: string): Word[] {
  return Array.from(text.matchAll(WORD), (match) => ({ text: match[0], start: match.index }));
}

export function hasChinese(text: string): boolean {
  return HAN.test(text);
}
