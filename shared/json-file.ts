import { readFileSync } from 'node:fs';
import type { z } from 'zod';
import { messageOf, UserError } from './errors';

/** `what` names the kind of file. No error quotes what it holds, which may be a secret. */
export function readJsonFile(file: string, what: string): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(file)));
  } catch (error) {
    const cause = error instanceof SyntaxError ? invalidJson(error) : messageOf(error);
    throw new UserError(`cannot read the ${what} ${file}: ${cause}`);
  }
}

/** Says where `JSON.parse` stopped. Its own message quotes the text. */
export function invalidJson(error: unknown): string {
  const position = /position \d+/.exec(String(error));
  return `it is not valid JSON${position ? ` at ${position[0]}` : ''}`;
}

/** Checks what `source` held, and names each setting that is at fault. */
export function checked<Settings>(content: unknown, source: string, schema: z.ZodType<Settings>): Settings {
  const { data, error } = schema.safeParse(content);
  if (!error) return data;
  const faults = error.issues.map(({ path, message }) => [source, path.join('.'), message].filter(Boolean).join(': '));
  throw new UserError(faults.join('\n'));
}
