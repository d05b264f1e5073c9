import type { DuckDBConnection, DuckDBValue } from '@duckdb/node-api';
import { resolve } from 'node:path';
import { messageOf, UserError } from '../../errors';

/** Reads one local Parquet file, a few thousand rows at a time. `select` is given its columns' types by name. */
export async function* parquetRows(
  connection: DuckDBConnection,
  file: string,
  select: (columns: ReadonlyMap<string, string>) => string,
): AsyncGenerator<DuckDBValue[][]> {
  // DuckDB would take these characters for a pattern, and a relative path could pass for a URL.
  const path = resolve(file).replace(/[*?[]/g, '[$&]');
  const source = 'read_parquet($1, hive_partitioning = false)';
  try {
    const empty = await connection.runAndReadAll(`SELECT * FROM ${source} LIMIT 0`, [path]);
    const columns = new Map(empty.columnNames().map((name, at) => [name.toLowerCase(), String(empty.columnType(at))]));
    const expected = (await connection.runAndReadAll(`SELECT count(*) FROM ${source}`, [path])).getRows()[0][0];
    let count = 0;
    for await (const rows of (
      await connection.stream(`SELECT ${select(columns)} FROM ${source}`, [path])
    ).yieldRows()) {
      count += rows.length;
      yield rows;
    }
    if (count !== Number(expected)) throw new Error(`it is damaged after row ${count}`);
  } catch (error) {
    throw new UserError(`cannot read ${file}: ${messageOf(error).split('\n')[0]}`);
  }
}
