import { invalidJson } from '../json-file';

/** A JSON object whose members have not been checked. */
export type Json = Readonly<Partial<Record<string, unknown>>>;

const MAX_DEPTH = 100;
const MAX_ITEMS = 200_000;
const NOTHING: Json = Object.freeze({});

export const isObject = (value: unknown): value is Json =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

// A member of the wrong type reads as an absent one, and the reader then names what it misses.
export const object = (value: unknown): Json => (isObject(value) ? value : NOTHING);
export const objects = (value: unknown, most?: number): Json[] =>
  Array.isArray(value) ? value.slice(0, most).map(object) : [];
export const text = (value: unknown): string =>
  typeof value === 'string' ? value.trim() : typeof value === 'number' ? String(value) : '';

/** Parses JSON, or says why not. */
export function parseJson(source: string): { value: unknown } | string {
  const excess = excessOf(source);
  if (excess !== null) return excess;
  try {
    return { value: JSON.parse(source) };
  } catch (error) {
    return invalidJson(error);
  }
}

function excessOf(source: string): string | null {
  // Most resources have too few brackets to be too deep, and counting them is far quicker than following strings.
  const brackets = countUpTo(source, '{', MAX_DEPTH) + countUpTo(source, '[', MAX_DEPTH);
  if (brackets < MAX_DEPTH && source.length < MAX_ITEMS) return null;
  const commas: number[] = [];
  let inString = false;
  for (let at = 0; at < source.length; at++) {
    const character = source[at];
    if (character === '"') inString = !inString;
    else if (inString) at += character === '\\' ? 1 : 0;
    else if (character === '}' || character === ']') commas.pop();
    else if (character === '{' || character === '[') {
      if (commas.push(0) > MAX_DEPTH) return `the JSON is nested more than ${MAX_DEPTH} deep`;
    } else if (character === ',' && commas.length > 0 && ++commas[commas.length - 1] >= MAX_ITEMS) {
      return `a list in the JSON has more than ${MAX_ITEMS} items`;
    }
  }
  return null;
}

function countUpTo(source: string, character: string, limit: number): number {
  let count = 0;
  for (let at = source.indexOf(character); at >= 0 && count < limit; at = source.indexOf(character, at + 1)) count++;
  return count;
}
