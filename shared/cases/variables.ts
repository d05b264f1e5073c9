import { z } from 'zod';
import { quantile } from '../evaluation/metrics';
import { quoted } from '../events/check-value';
import { parseResult } from '../events/result';
import { normalScores } from '../helstm/normal-scores';
import { termOf } from '../terminology/lookup';
import type { SheetRow } from './sheet';

const LEAST_CATEGORY_ROWS = 5;
/** So many whole numbers with no two alike are ids, and no measurement. */
const LEAST_SERIALS = 100;
const MAX_CATEGORIES = 100;
const NUMERIC_SHARE = 0.9;
const PLAUSIBLE_SHARE = 0.95;
/** The screening paper's outlier rule. */
const FENCE_IQRS = 10;

/** Short names that case tables use, and that would be guesses in a feed. */
const SHORT_NAMES = new Map(
  Object.entries({ gluc: 'glucose', alb: 'albumin', cr: 'creatinine', be: 'base-excess', bt: 'temperature' }),
);

const range = z.tuple([z.number(), z.number()]);

export const variableSchema = z.object({
  column: z.string(),
  /** The type of the events that give its value live. */
  type: z.string(),
  /** Empty for a number. */
  categories: z.array(z.string()),
  /** For a number: training quantiles, with the normal score of each. */
  values: z.array(z.number()),
  scores: z.array(z.number()),
  /** A number beyond these is an outlier. Null where nearly all numbers were the same. */
  fences: range.nullable(),
});

export type Variable = z.infer<typeof variableSchema>;

/** A number, or the index of a category. Null where it is missing. */
export type CaseValue = number | null;

export const isNumeric = ({ categories }: Variable): boolean => categories.length === 0;

const numberIn = (text: string, { decimalComma }: Pick<SheetRow, 'decimalComma'>): number | null =>
  parseResult(text.normalize('NFKC'), null, decimalComma).number;

/** One spelling for `M` and `male`, for `Yes` and `1`, and for any letter case or width. */
function categoryIn(text: string, type: string): string {
  const plain = text.normalize('NFKC');
  return termOf(type)?.categoryOf(plain) ?? plain.toLowerCase().replace(/\s+/g, ' ');
}

/** Undefined for a column that teaches nothing: over half missing, all alike, or all different. */
export function variableOf(column: string, rows: readonly SheetRow[]): Variable | undefined {
  const filled = rows.filter((row) => row.cell(column) !== '');
  if (filled.length < rows.length / 2) return undefined;
  const numbers = filled.flatMap((row) => numberIn(row.cell(column), row) ?? []);
  const name = column.replace(/^pre[-_ ]?op(erative)?[-_ ]/, '');
  const term = termOf(SHORT_NAMES.get(name) ?? name);

  if (numbers.length >= NUMERIC_SHARE * filled.length) {
    const isSerial =
      numbers.length >= LEAST_SERIALS && numbers.every(Number.isInteger) && new Set(numbers).size === numbers.length;
    if (isSerial && !term) return undefined;
    // Live values come in the concept's own unit, so a column in another is not the concept.
    const plausible = term ? numbers.filter((number) => number >= term.least && number <= term.greatest).length : 0;
    const type = term && plausible >= PLAUSIBLE_SHARE * numbers.length ? term.name : ownType(column);
    const [low, high] = [quantile(numbers, 0.25), quantile(numbers, 0.75)];
    const reach = FENCE_IQRS * (high - low);
    const variable = { column, type, categories: [], ...normalScores(numbers) };
    return variable.values.length < 2
      ? undefined
      : { ...variable, fences: reach > 0 ? [low - reach, high + reach] : null };
  }

  const type = term?.kind === 'choice' ? term.name : ownType(column);
  const counts = new Map<string, number>();
  for (const category of filled.map((row) => categoryIn(row.cell(column), type)))
    counts.set(category, (counts.get(category) ?? 0) + 1);
  const common = [...counts].filter(([, count]) => count >= LEAST_CATEGORY_ROWS).sort(([, a], [, b]) => b - a);
  const categories = common.slice(0, MAX_CATEGORIES).map(([category]) => category);
  return counts.size < 2 || common.length === 0
    ? undefined
    : { column, type, categories, values: [], scores: [], fences: null };
}

/** A type that no concept's events can be taken for. */
function ownType(column: string): string {
  return termOf(column) ? `${column} (as in the table)` : column;
}

/** Reads a value as it is written, and adds to `notes` what a person should know of it. */
export function readValue(
  variable: Variable,
  text: string,
  row: Pick<SheetRow, 'decimalComma'>,
  dropsOutliers: boolean,
  notes: string[],
): CaseValue {
  const { column, type, categories, fences } = variable;
  const missing = (why: string): null => {
    notes.push(`${column}: ${quoted(text)} ${why}, and counts as missing`);
    return null;
  };
  if (text === '') return null;
  if (!isNumeric(variable)) {
    const index = categories.indexOf(categoryIn(text, type));
    return index < 0 ? missing('is no category that the model learned') : index;
  }
  const number = numberIn(text, row);
  if (number === null) return missing('is not a number');
  const term = termOf(type);
  if (term && (number < term.least || number > term.greatest))
    return missing(`is no plausible ${type} in ${term.unit ?? 'its unit'}`);
  if (!fences || (number >= fences[0] && number <= fences[1])) return number;
  if (dropsOutliers) return missing('is an outlier');
  notes.push(`${column}: ${number} is far from what the model was trained on`);
  return number;
}
