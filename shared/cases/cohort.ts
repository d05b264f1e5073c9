import { UserError } from '../errors';
import type { Inputs } from './case';
import { parseLabel } from './labels';
import type { Sheet, SheetRow } from './sheet';
import { variableOf } from './variables';

/** With fewer groups of either kind, an outcome could be neither learned nor judged. */
const LEAST_OUTCOMES = 10;

/** Which columns are what, as the user names them. Every other column is a variable. */
export interface Roles {
  label: string[];
  text: string[];
  ignore: string[];
  group?: string;
}

/** A table to train on, and where it came from. */
export interface Source {
  sheet: Sheet;
  roles: Roles;
  /** For the model's card: who made the data, and how its outcomes are defined. */
  about: string[];
}

export interface Cohort {
  inputs: Inputs;
  outcomes: string[];
  /** The rows that have any label, with their labels and their groups' numbers. */
  rows: SheetRow[];
  labels: number[][];
  groups: number[];
  /** What was left out, and why. */
  notes: string[];
}

const lower = (name: string): string => name.trim().toLowerCase();

export function namedColumns({ label, text, ignore, group }: Roles): string[] {
  return [
    ...label.map((each) => parseLabel(each).column),
    ...[...text, ...ignore, ...(group === undefined ? [] : [group])].map(lower),
  ];
}

/** `typesOf` gives the event type of each text column. */
export function cohortOf({ sheet, roles }: Source, typesOf: (columns: string[]) => string[]): Cohort {
  const notes: string[] = [];
  const numbers = new Map<string, number>();
  const groupOf = (row: SheetRow): number => {
    const key = (roles.group !== undefined && row.cell(lower(roles.group))) || row.place;
    return numbers.get(key) ?? numbers.set(key, numbers.size).size - 1;
  };

  const labels = roles.label.map(parseLabel).filter(({ name, read }) => {
    const [no, yes] = [0, 1].map(
      (wanted) => new Set(sheet.rows.filter((row) => read(row) === wanted).map(groupOf)).size,
    );
    const isEnough = Math.min(no, yes) >= LEAST_OUTCOMES;
    if (!isEnough)
      notes.push(
        `${name} is not predicted: ${yes} had it and ${no} did not, where ${LEAST_OUTCOMES} of each are needed.`,
      );
    return isEnough;
  });
  if (labels.length === 0)
    throw new UserError(
      `no outcome can be learned. ${notes.join(' ')} A label may compare, as in --label 'urgent=level<=3'.`,
    );

  const rows = sheet.rows.filter((row) => labels.some(({ read }) => !Number.isNaN(read(row))));
  if (rows.length < sheet.rows.length)
    notes.push(`Rows left out for having no label: ${sheet.rows.length - rows.length}.`);
  const named = new Set(namedColumns(roles));
  const candidates = sheet.columns.filter((column) => !named.has(column));
  const variables = candidates.flatMap((column) => variableOf(column, rows) ?? []);
  const dropped = candidates.filter((column) => !variables.some((variable) => variable.column === column));
  if (dropped.length > 0)
    notes.push(`Columns left out as over half missing, all alike or all different: ${dropped.join(', ')}.`);

  const columns = roles.text.map(lower);
  if (variables.length + columns.length === 0)
    throw new UserError('the table has no variable and no --text to learn from');
  const types = typesOf(columns);
  return {
    inputs: { variables, texts: columns.map((column, at) => ({ column, type: types[at] })) },
    outcomes: labels.map(({ name }) => name),
    rows,
    labels: rows.map((row) => labels.map(({ read }) => read(row))),
    groups: rows.map(groupOf),
    notes,
  };
}
