// Where PhysioNet 2012 keeps its outcomes.
import { readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

/** Beside a record's folder, and in it. */
export function outcomeFolders(record: string): string[] {
  const folder = dirname(resolve(record));
  return [dirname(folder), folder];
}

export function outcomeTables(folder: string): string[] {
  return readdirSync(folder).flatMap((name) => (/^outcomes.*\.(txt|csv)$/i.test(name) ? join(folder, name) : []));
}
