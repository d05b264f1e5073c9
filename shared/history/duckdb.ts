import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export interface Scratch {
  folder: string;
  connection: DuckDBConnection;
  close(): void;
}

/** Opens a database in a folder that only this user can read. The folder goes with `close`, an exit or a signal. */
export async function openScratch(): Promise<Scratch> {
  const folder = mkdtempSync(join(tmpdir(), `vitalgate-${process.pid}-`));
  const remove = (): void => {
    process.off('exit', remove);
    for (const signal of SIGNALS) process.off(signal, onSignal);
    rmSync(folder, { recursive: true, force: true });
  };
  const onSignal = (signal: NodeJS.Signals): void => {
    // A command that handles the signal itself goes on to close or exit.
    if (process.listeners(signal).some((listener) => listener.name !== onSignal.name)) return;
    remove();
    process.kill(process.pid, signal);
  };
  process.on('exit', remove);
  for (const signal of SIGNALS) process.on(signal, onSignal);

  const instance = await DuckDBInstance.create(join(folder, 'scratch.duckdb'), {
    autoinstall_known_extensions: 'false',
    autoload_known_extensions: 'false',
    temp_directory: join(folder, 'spill'),
    memory_limit: '256MB',
    threads: '1',
  });
  const connection = await instance.connect();
  return {
    folder,
    connection,
    close() {
      connection.closeSync();
      instance.closeSync();
      remove();
    },
  };
}
