import { createHash } from 'node:crypto';
import { join, resolve } from 'node:path';
import type { Database, RootDatabase } from 'lmdb';
import { messageOf, UserError } from '../../shared/errors';
import { type Folder, FolderInUse, openFolder } from '../../shared/transport/embedded/folder';

/** Of what the tables hold. Under a new one they start empty, and are rebuilt from the topics. */
const FORMAT_VERSION = 1;

/** The lock of a folder keeps other processes out, but not this one. */
const inUse = new Set<string>();

/** Something that is written at each checkpoint. */
export interface Stored {
  /** Runs within the transaction, and returns what to do if that fails. */
  write(): (() => void) | undefined;
  clear(): void;
}

/** A key of fixed size, as LMDB's own keys cannot hold every text. */
export function digest(key: string): string {
  return createHash('sha256').update(key).digest('base64url');
}

/** A map that lives in memory and is stored at each checkpoint. After changing a value, `set` it again. */
export class Table<Value> implements Stored {
  readonly rows = new Map<string, Value>();
  private changed = new Set<string>();

  constructor(private readonly database: Database<[string, Value], string>) {
    for (const { value } of database.getRange()) this.rows.set(...value);
  }

  set(key: string, value: Value): void {
    this.rows.set(key, value);
    this.changed.add(key);
  }

  delete(key: string): void {
    if (this.rows.delete(key)) this.changed.add(key);
  }

  write(): () => void {
    const keys = this.changed;
    this.changed = new Set();
    for (const key of keys) {
      const value = this.rows.get(key);
      if (value === undefined) this.database.removeSync(digest(key));
      else this.database.putSync(digest(key), [key, value]);
    }
    return () => keys.forEach((key) => this.changed.add(key));
  }

  clear(): void {
    this.rows.clear();
    this.database.clearSync();
  }
}

/**
 * The dashboard's checkpoint. All it knows is written in one transaction with how far it has read, so a restart takes
 * up from there, and what was owed to a webhook is either stored or made again.
 */
export class Store {
  /** Why the last checkpoint failed, if it did. */
  failure: string | undefined;
  private readonly parts: Stored[] = [];
  private saving: Promise<void> = Promise.resolve();
  private next: Promise<void> | undefined;

  private constructor(
    private readonly folder: Folder,
    private readonly path: string,
  ) {}

  /** Each dashboard on a machine takes the first numbered folder that is free. */
  static async open(parent: string): Promise<Store> {
    for (let number = 1; ; number++) {
      const path = resolve(join(parent, String(number)));
      if (inUse.has(path)) continue;
      inUse.add(path);
      try {
        return new Store(await openFolder(path, 'serve'), path);
      } catch (error) {
        inUse.delete(path);
        if (error instanceof FolderInUse) continue;
        throw new UserError(
          `the dashboard needs a folder to write in; name one with --dashboard-data: ${messageOf(error)}`,
        );
      }
    }
  }

  get database(): RootDatabase {
    return this.folder.database;
  }

  /** The name under which a table is stored. */
  nameOf(table: string): string {
    return `${table}:${FORMAT_VERSION}`;
  }

  table<Value>(name: string): Table<Value> {
    return this.add(new Table<Value>(this.database.openDB(this.nameOf(name), {})));
  }

  add<Part extends Stored>(part: Part): Part {
    this.parts.push(part);
    return part;
  }

  /** Resolves once all that has changed so far is stored, or has failed to be. */
  save(): Promise<void> {
    return (this.next ??= this.saving =
      this.saving.then(async () => {
        const undoings: ((() => void) | undefined)[] = [];
        this.next = undefined;
        try {
          await this.database.childTransaction(() => this.parts.forEach((part) => undoings.push(part.write())));
          this.failure = undefined;
        } catch (error) {
          for (const undo of undoings) undo?.();
          this.failure = messageOf(error);
        }
      }));
  }

  clear(): void {
    this.database.transactionSync(() => this.parts.forEach((part) => part.clear()));
  }

  async close(): Promise<void> {
    await this.save();
    await this.folder.close();
    inUse.delete(this.path);
  }
}
