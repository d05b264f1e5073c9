import { UserError } from '../errors';
import { quoted } from '../events/check-value';
import { parseResult } from '../events/result';
import type { SheetRow } from './sheet';

const SPECIFICATION = /^(?:([^<>=]+)=(?!=))?([^<>=]+?)\s*(?:(<=|>=|==|<|>)\s*(-?(?:\d*\.)?\d+))?$/;
const COMPARISONS: Record<string, (value: number, limit: number) => boolean> = {
  '<': (value, limit) => value < limit,
  '<=': (value, limit) => value <= limit,
  '==': (value, limit) => value === limit,
  '>=': (value, limit) => value >= limit,
  '>': (value, limit) => value > limit,
};
const YES = /^(y|yes|t|true|positive|是|有)$/i;
const NO = /^(n|no|f|false|negative|none|否|无)$/i;

/** An outcome, and how a table tells of it. */
export interface Label {
  name: string;
  column: string;
  /** 1, 0, or NaN where the row does not say. */
  read: (row: SheetRow) => number;
}

/** From `COLUMN`, `NAME=COLUMN` or `NAME=COLUMN<=3`. With no comparison, any number above zero is a yes. */
export function parseLabel(specification: string): Label {
  const match = SPECIFICATION.exec(specification.trim());
  if (!match) throw new UserError(`--label ${quoted(specification)} is none of COLUMN, NAME=COLUMN and NAME=COLUMN<=3`);
  const [, name, written = '', comparison = '>', limit = '0'] = match as (string | undefined)[];
  const column = written.trim().toLowerCase();
  function read(row: SheetRow): number {
    const text = row.cell(column);
    if (text === '') return NaN;
    const number = YES.test(text) ? 1 : NO.test(text) ? 0 : parseResult(text, null, row.decimalComma).number;
    // Some tables write −1 for "unknown", and others for "no".
    if (number === null || (number < 0 && !match?.[3])) {
      throw new UserError(`${row.place}: ${column} is ${quoted(text)}; a label is 1, 0, yes, no, a count or empty`);
    }
    return Number(COMPARISONS[comparison](number, Number(limit)));
  }
  return { name: (name ?? written).trim(), column, read };
}
