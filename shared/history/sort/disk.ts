import type { DuckDBAppender, DuckDBBlobValue } from '@duckdb/node-api';
import { tmpdir } from 'node:os';
import { messageOf, UserError } from '../../errors';
import { openScratch, type Scratch } from '../duckdb';

/** DuckDB holds 2,048 rows at a time, so small pieces keep its memory small. */
const PIECE_BYTES = 2048;

const failure = (error: unknown): UserError =>
  new UserError(`cannot sort on disk under ${tmpdir()}; TMPDIR chooses another folder: ${messageOf(error)}`);

/** Takes patients' packed events in any order, and gives them back patient by patient. */
export class DiskSort {
  private pieces = 0;

  private constructor(
    private readonly scratch: Scratch,
    private readonly appender: DuckDBAppender,
  ) {}

  static async open(): Promise<DiskSort> {
    const scratch = await openScratch();
    await scratch.connection.run(
      'CREATE TABLE pieces (patient VARCHAR, position DOUBLE, bytes BLOB USING COMPRESSION uncompressed)',
    );
    return new DiskSort(scratch, await scratch.connection.createAppender('pieces'));
  }

  add(patient: string, bytes: Buffer): void {
    try {
      for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
        this.appender.appendVarchar(patient);
        this.appender.appendDouble(this.pieces++);
        this.appender.appendBlob(bytes.subarray(at, at + PIECE_BYTES));
        this.appender.endRow();
        if (this.pieces % 8192 === 0) this.appender.flushSync();
      }
    } catch (error) {
      throw failure(error);
    }
  }

  /** Yields each patient's pieces in the order in which they were added. */
  async *patients(): AsyncGenerator<[patient: string, pieces: Uint8Array[]]> {
    let current: [string, Uint8Array[]] | undefined;
    let count = 0;
    try {
      this.appender.flushSync();
      const result = await this.scratch.connection.stream(
        'SELECT patient, bytes FROM pieces ORDER BY patient, position',
      );
      for await (const rows of result.yieldRows()) {
        for (const [patient, blob] of rows as [string, DuckDBBlobValue][]) {
          if (current?.[0] !== patient) {
            if (current) yield current;
            current = [patient, []];
          }
          current[1].push(blob.bytes);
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

  close(): void {
    try {
      this.appender.closeSync();
    } finally {
      this.scratch.close();
    }
  }
}
