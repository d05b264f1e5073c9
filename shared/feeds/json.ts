/** A JSON object whose members have not been checked. */
export type Json = Readonly<Partial<Record<string, unknown>>>;

const MAX_DEPTH = 100;
const NOTHING: Json = Object.freeze({});

export const isObject = (value: unknown): value is Json =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

// A member of the wrong type reads as an absent one, and the reader then names what it misses.
export const object = (value: unknown): Json => (isObject(value) ? value : NOTHING);
export const objects = (value: unknown): Json[] => (Array.isArray(value) ? value.map(object) : []);
export const text = (value: unknown): string =>
  typeof value === 'string' ? value.trim() : typeof value === 'number' ? String(value) : '';

/** Parses JSON, or says why not. */
export function parseJson(source: string): { value: unknown } | string {
  if (isTooDeep(source)) return `the JSON is nested more than ${MAX_DEPTH} deep`;
  try {
    return { value: JSON.parse(source) };
  } catch (error) {
    const position = /position \d+/.exec(String(error));
    return `it is not valid JSON${position ? ` at ${position[0]}` : ''}`;
  }
}

function isTooDeep(source: string): boolean {
  // Most resources have too few brackets to be, and counting them is far quicker than following strings.
  if (countUpTo(source, '{', MAX_DEPTH) + countUpTo(source, '[', MAX_DEPTH) < MAX_DEPTH) return false;
  let depth = 0;
  let inString = false;
  for (let at = 0; at < source.length; at++) {
    const character = source[at];
    if (character === '"') inString = !inString;
    else if (inString) at += character === '\\' ? 1 : 0;
    else if (character === '}' || character === ']') depth--;
    else if ((character === '{' || character === '[') && ++depth > MAX_DEPTH) return true;
  }
  return false;
}

function countUpTo(source: string, character: string, limit: number): number {
  let count = 0;
  for (let at = source.indexOf(character); at >= 0 && count < limit; at = source.indexOf(character, at + 1)) count++;
  return count;
}
