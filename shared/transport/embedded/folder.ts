import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { open, type RootDatabase } from 'lmdb';
import { messageOf, UserError } from '../../errors';

/** Covers the layout of every table, and of chunks. Stages' states carry versions of their own. */
const FORMAT_VERSION = 1;

const MAX_TABLES = 128;

/** `serve` excludes another `serve`. Any number of the others may run beside it. `work` is a thread of its stages. */
export type FolderUse = 'read' | 'write' | 'serve' | 'work';

export class FolderInUse extends UserError {}

export interface Folder {
  path: string;
  database: RootDatabase;
  /** Runs `action` in a transaction, and resolves once that is on disk. */
  transact<Result>(action: () => Result): Promise<Result>;
  close(): Promise<void>;
}

export async function openFolder(path: string, use: FolderUse): Promise<Folder> {
  const file = join(path, 'vitalgate.mdb');
  if (use === 'read' && !existsSync(file)) {
    throw new UserError(
      `${path} holds no Vitalgate data: name the folder that serve uses with --data, or give --kafka`,
    );
  }
  mkdirSync(path, { recursive: true, mode: 0o700 });
  const unlock = use === 'serve' ? await lock(path) : undefined;
  let database: RootDatabase | undefined;
  const close = async (): Promise<void> => {
    await database?.close();
    await unlock?.();
  };
  try {
    const opened = (database = openFile(file));
    const format = opened.openDB<number, string>('format', {});
    if (format.get('version') === undefined) format.putSync('version', FORMAT_VERSION);
    const version = format.get('version');
    if (version !== FORMAT_VERSION) {
      throw new UserError(
        `${path} is in format ${String(version)}, and this Vitalgate reads ${FORMAT_VERSION}: upgrade it`,
      );
    }
    // A queued transaction holds the one write lock until its thread is idle, which a stage's may not be for long.
    const transact: Folder['transact'] =
      use === 'work'
        ? (action) => new Promise((resolve) => resolve(opened.transactionSync(action)))
        : (action) => opened.childTransaction(action);
    return { path, database: opened, transact, close };
  } catch (error) {
    await close();
    throw error;
  }
}

function openFile(path: string): RootDatabase {
  // Without overlapping sync, a transaction is on disk before anyone can read it or its promise resolves.
  const options = { path, noSubdir: true, overlappingSync: false, maxDbs: MAX_TABLES, permissionsMode: 0o600 };
  try {
    return open(options);
  } catch (error) {
    throw new UserError(`cannot open ${path}: ${messageOf(error)}`);
  }
}

/**
 * Holds a read transaction on an empty database. LMDB ties each reader to a lock of the kernel, which a killed process
 * loses at once and a frozen one keeps. Node has no such lock of its own.
 */
async function lock(folder: string): Promise<() => Promise<void>> {
  const database = openFile(join(folder, 'serving.mdb'));
  const transaction = database.useReadTransaction();
  const unlock = async (): Promise<void> => {
    transaction.done();
    await database.close();
  };
  database.readerCheck();
  const readers = database.readerList().match(/^\s*\d+\s+\w+\s+\d+$/gm) ?? [];
  if (readers.length <= 1) return unlock;
  await unlock();
  throw new FolderInUse(`another serve is using ${folder}: stop it, or give this one its own folder with --data`);
}
