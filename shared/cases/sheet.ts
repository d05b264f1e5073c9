// Tables with a row for each case, as `train` and `predict` read them.
import { UserError } from '../errors';
import { findHeader } from '../history/csv/header';
import { readTable } from '../history/csv/table';
import { headOf, listFiles } from '../history/files';
import { Ledger } from '../history/ledger';
import { loadMappings } from '../terminology/mappings';

/** How R, pandas, databases and spreadsheets write that a value is missing. */
const MISSING = /^(|na|n\/a|nan|null|-|\.|\?+|#n\/a|#\S+[!?])$/i;

export interface SheetRow {
  /** As `file:line`. */
  place: string;
  /** By the column's name in lower case. Empty for a missing value, and for a column that the table lacks. */
  cell: (column: string) => string;
  /** Whether `1,234` is a fraction. */
  decimalComma: boolean;
  /** Why the cells cannot be trusted. */
  fault: string | null;
}

export interface Sheet {
  /** In lower case. */
  columns: string[];
  rows: SheetRow[];
}

export function rowOf(place: string, cells: Partial<Record<string, string>>): SheetRow {
  const known = new Map(Object.entries(cells));
  return { place, cell: (column) => known.get(column) ?? '', decimalComma: false, fault: null };
}

/** Hands over a table's rows some at a time, in order, and returns its columns. `hint` follows the error for a lacking one. */
export async function streamSheet(
  file: string,
  required: readonly string[],
  take: (rows: SheetRow[]) => Promise<void> | void,
  hint = '',
): Promise<string[]> {
  if (listFiles(file)[0] !== file) throw new UserError(`${file} is a folder; name the table in it`);
  const head = headOf(file);
  const lacking = findHeader(head, required) ? [] : required.filter((name) => !findHeader(head, [name]));
  if (lacking.length > 0) {
    throw new UserError(`${file} lacks the column${lacking.length > 1 ? 's' : ''} ${lacking.join(', ')}${hint}`);
  }

  let columns: string[] = [];
  const rows: SheetRow[] = [];
  const reader: Parameters<typeof readTable>[1] = {
    required,
    takesFaults: true,
    rows(column, names) {
      columns = names.filter((name) => name !== '');
      const positions = new Map(columns.map((name) => [name, column(name)]));
      return (row) => {
        // A list of texts has no separator, so its commas are its own.
        const isList = names.length === 1 && row.size > 1;
        const cells = (isList ? [row.raw()] : names.map((_, at) => row.text(at))).map((text) => text.trim());
        if (names.every((name, at) => name === cells[at].toLowerCase())) return;
        const kept = cells.map((text) => (MISSING.test(text) ? '' : text));
        const cell = (name: string): string => kept[positions.get(name) ?? -1] ?? '';
        rows.push({
          place: `${file}:${row.line}`,
          cell,
          decimalComma: row.delimiter === ';',
          fault: isList ? null : row.fault,
        });
      };
    },
  };
  await readTable(file, reader, new Ledger(loadMappings()), async () => take(rows.splice(0)));
  await take(rows);
  return columns;
}

/** As `streamSheet`, a row at a time, and stops at one whose cells cannot be trusted. */
export function eachSoundRow(
  file: string,
  required: readonly string[],
  take: (row: SheetRow) => void,
): Promise<string[]> {
  return streamSheet(file, required, (rows) => {
    for (const row of rows) {
      if (row.fault !== null) throw new UserError(`${row.place}: ${row.fault}`);
      take(row);
    }
  });
}

/** Whole tables, one after another, to train on. */
export async function readSheet(files: readonly string[], required: readonly string[]): Promise<Sheet> {
  const sheet: Sheet = { columns: [], rows: [] };
  for (const file of files) {
    const columns = await eachSoundRow(file, [...new Set([...required, ...sheet.columns])], (row) =>
      sheet.rows.push(row),
    );
    if (sheet.columns.length === 0) sheet.columns = columns;
  }
  return sheet;
}
