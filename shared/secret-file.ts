import { readFileSync } from 'node:fs';
import type { z } from 'zod';
import { messageOf, UserError } from './errors';

/** Reads and checks a JSON file of settings. No error quotes what it holds. */
export function readSecretFile<Settings>(file: string, what: string, schema: z.ZodType<Settings>): Settings {
  let content: unknown;
  try {
    content = JSON.parse(new TextDecoder().decode(readFileSync(file)));
  } catch (error) {
    // The parser's own message quotes the file, which holds secrets.
    const cause = error instanceof SyntaxError ? 'it is not valid JSON' : messageOf(error);
    throw new UserError(`cannot read the ${what} ${file}: ${cause}`);
  }
  const { data, error } = schema.safeParse(content);
  if (!error) return data;
  const faults = error.issues.map(({ path, message }) => [file, path.join('.'), message].filter(Boolean).join(': '));
  throw new UserError(faults.join('\n'));
}
