import type { DuckDBAppender } from '@duckdb/node-api';
import { closeSync, openSync, readSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf, UserError } from '../../errors';
import { openScratch, type Scratch } from '../duckdb';

/** Where some of a patient's packed events lie in the file. */
export interface Piece {
  position: number;
  length: number;
}

const failure = (error: unknown): UserError =>
  new UserError(
    `cannot sort on disk under ${tmpdir()} (TMPDIR chooses another folder): ${messageOf(error).split('\n')[0]}`,
  );

/**
 * Takes patients' packed events in any order, and gives them back patient by patient. The bytes are written once, to
 * a plain file, and DuckDB sorts only where they lie: its memory would grow with the bytes if it sorted those too.
 */
export class DiskSort {
  private readonly file: number;
  private length = 0;
  private pieces = 0;

  private constructor(
    private readonly scratch: Scratch,
    private readonly appender: DuckDBAppender,
  ) {
    this.file = openSync(join(scratch.folder, 'events'), 'w+', 0o600);
  }

  static async open(): Promise<DiskSort> {
    const scratch = await openScratch();
    await scratch.connection.run('CREATE TABLE pieces (patient VARCHAR, position DOUBLE, length INTEGER)');
    return new DiskSort(scratch, await scratch.connection.createAppender('pieces'));
  }

  add(patient: string, bytes: Buffer): void {
    try {
      writeFileSync(this.file, bytes);
      this.appender.appendVarchar(patient);
      this.appender.appendDouble(this.length);
      this.appender.appendInteger(bytes.length);
      this.appender.endRow();
    } catch (error) {
      throw failure(error);
    }
    this.length += bytes.length;
    this.pieces++;
  }

  /** Yields each patient's pieces in the order in which they were added. */
  async *patients(): AsyncGenerator<[patient: string, pieces: Piece[]]> {
    let current: [string, Piece[]] | undefined;
    let count = 0;
    try {
      this.appender.flushSync();
      const result = await this.scratch.connection.stream('SELECT * FROM pieces ORDER BY patient, position');
      for await (const rows of result.yieldRows()) {
        for (const [patient, position, length] of rows as [string, number, number][]) {
          if (current?.[0] !== patient) {
            if (current) yield current;
            current = [patient, []];
          }
          current[1].push({ position, length });
          count++;
        }
      }
      // A stream that fails midway can look like one that ended.
      if (count !== this.pieces) throw new Error(`only ${count} of ${this.pieces} pieces came back`);
    } catch (error) {
      throw failure(error);
    }
    if (current) yield current;
  }

  read(pieces: readonly Piece[], into: Buffer): void {
    let at = 0;
    for (const { position, length } of pieces) {
      if (readSync(this.file, into, at, length, position) < length) throw failure('its file was cut short');
      at += length;
    }
  }

  close(): void {
    try {
      closeSync(this.file);
      this.appender.closeSync();
    } finally {
      this.scratch.close();
    }
  }
}
