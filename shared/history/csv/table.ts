import { UserError } from '../../errors';
import { textOf } from '../files';
import type { Ledger } from '../ledger';
import { findHeader } from './header';
import { MAX_ROW_LENGTH, Row } from './scanner';

/** Gives a column's position by its lower-case name, or -1. */
export type Columns = (name: string) => number;

export interface TableReader {
  /** In lower case. */
  required: readonly string[];
  /** Is given the header, and returns what takes each row. That counts the row in the ledger. */
  rows(column: Columns, names: readonly string[]): (row: Row) => void;
  /** True where `rows` also takes rows with a `fault`, so that a potassium result in one is not lost. */
  takesFaults?: boolean;
}

/** Returns a function to be called with each piece of a table's text. The first piece holds the header. */
function tableParser(file: string, reader: TableReader, ledger: Ledger): (text: string, last: boolean) => void {
  let parse: ((text: string, last: boolean) => void) | undefined;
  return (text, last) => {
    if (parse) {
      parse(text, last);
      return;
    }
    const header = findHeader(text, reader.required);
    if (header === null) throw new UserError(`${file}: no header with the columns ${reader.required.join(', ')}`);
    const { names } = header;
    const column: Columns = (name) => {
      if (names.indexOf(name) === names.lastIndexOf(name)) return names.indexOf(name);
      throw new UserError(`${file}:${header.line}: two columns are named "${name}"; rename one`);
    };
    const onRow = reader.rows(column, names);
    const row = new Row(file, header.delimiter, header.line + 1);

    parse = (piece, isLast) => {
      row.append(piece);
      while (row.advance(isLast)) {
        if (row.isBlankFrom(0)) continue;
        if (!row.isBlankFrom(names.length)) row.fault ??= `it has ${row.size} fields, and the header ${names.length}`;
        if (row.fault === null || reader.takesFaults) onRow(row);
        else ledger.reject(row, `row: ${row.fault}`);
      }
      if (row.pending > 2 * MAX_ROW_LENGTH) {
        throw new UserError(`${file}: the row after line ${row.line || header.line} is over 2 MB long`);
      }
    };
    parse(text.slice(header.end), last);
  };
}

export function parseTable(file: string, text: string, reader: TableReader, ledger: Ledger): void {
  tableParser(file, reader, ledger)(text, true);
}

/** Streams a table of any size. `pause` is awaited after each piece. */
export async function readTable(
  file: string,
  reader: TableReader,
  ledger: Ledger,
  pause?: () => Promise<void>,
): Promise<void> {
  const parse = tableParser(file, reader, ledger);
  for await (const text of textOf(file)) {
    parse(text, false);
    await pause?.();
  }
  parse('', true);
}
