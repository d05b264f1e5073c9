import { readFileSync } from 'node:fs';
import type { z } from 'zod';
import { messageOf, UserError } from '../errors';

/** Reads the settings that a user changes, from a JSON file or from JSON itself. */
export function readRecipeChanges<Schema extends z.ZodObject>(
  source: string | undefined,
  schema: Schema,
): Partial<z.infer<Schema>> {
  if (source === undefined) return {};
  const inline = source.trimStart().startsWith('{');
  const name = inline ? '--recipe' : source;
  let json: unknown;
  try {
    json = JSON.parse(inline ? source : new TextDecoder().decode(readFileSync(source)));
  } catch (error) {
    throw new UserError(`cannot read ${name}: ${messageOf(error)}`);
  }
  const result = schema.partial().safeParse(json);
  if (result.success) return result.data as Partial<z.infer<Schema>>;
  const [{ path, message }] = result.error.issues;
  throw new UserError([name, ...path.map(String), message].join(': '));
}
