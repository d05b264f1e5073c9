import type { z } from 'zod';
import { UserError } from '../errors';
import { parseJson } from '../feeds/json';
import { checked, readJsonFile } from '../json-file';

/** Reads the settings that a user changes, from a JSON file or from JSON itself. */
export function readRecipeChanges<Schema extends z.ZodObject>(
  source: string | undefined,
  schema: Schema,
): Partial<z.infer<Schema>> {
  if (source === undefined) return {};
  const isInline = source.trimStart().startsWith('{');
  const parsed = isInline ? parseJson(source) : { value: readJsonFile(source, 'recipe') };
  if (typeof parsed === 'string') throw new UserError(`cannot read --recipe: ${parsed}`);
  return checked(parsed.value, isInline ? '--recipe' : source, schema.partial()) as Partial<z.infer<Schema>>;
}
