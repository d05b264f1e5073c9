import { closeSync, createReadStream, openSync, readdirSync, readSync, realpathSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { pipeline, type Readable } from 'node:stream';
import { constants, createGunzip, gunzipSync } from 'node:zlib';
import { messageOf, UserError } from '../errors';

const HEAD_BYTES = 64 * 1024;
const CHUNK_BYTES = 256 * 1024;
/** For a file that is read whole. A year of one patient's hourly rows is under 2 MB. */
const MAX_RECORD_BYTES = 64 << 20;

/** The file itself, or the files under a folder but for hidden ones, sorted by path. */
export function listFiles(path: string): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats === undefined) throw new UserError(`${path} does not exist`);
  if (stats.isDirectory()) return filesUnder(path, new Set()).sort();
  if (!stats.isFile()) throw new UserError(`${path} is neither a file nor a folder; save a pipe to a file first`);
  return [path];
}

/** A folder that links lead to twice is read once, which also ends a loop. */
function filesUnder(folder: string, seen: Set<string>): string[] {
  const real = realpathSync(folder);
  if (seen.has(real)) return [];
  seen.add(real);
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    if (entry.name.startsWith('.')) return [];
    const path = join(folder, entry.name);
    const target = entry.isSymbolicLink() ? statSync(path, { throwIfNoEntry: false }) : entry;
    if (target?.isDirectory()) return filesUnder(path, seen);
    return target?.isFile() ? [path] : [];
  });
}

/** Whether a file comes with a download and holds no data. */
export const isPaperwork = (file: string): boolean =>
  /^(licen[cs]e|readme|changelog|sha\d+sums|index\.html|robots\.txt|outcomes)/i.test(basename(file));

const isGzipped = (file: string): boolean => /\.t?gz$/i.test(file);

/** A table's name: `hosp/LABEVENTS.csv.gz` is `labevents`. Null for a file that is no CSV. */
export function tableName(file: string): string | null {
  return /^(.+)\.csv(\.gz)?$/.exec(basename(file).toLowerCase())?.[1] ?? null;
}

/** A database's tables by name. Of a table and its zipped twin, one is read. */
export function tablesByName(files: readonly string[]): Map<string, string> {
  const tables = new Map<string, string>();
  for (const file of files) {
    const name = tableName(file);
    if (name === null) throw new UserError(`${file} is not named as a table of the database; name its folder`);
    const twin = tables.get(name);
    if (twin === undefined) tables.set(name, file);
    else if (file !== `${twin}.gz`)
      throw new UserError(`${twin} and ${file} are the same table; name one release's folder`);
  }
  return tables;
}

function unreadable(file: string, error: unknown): UserError {
  return new UserError(`cannot read ${file}: ${messageOf(error)}`);
}

/** The start of a file as text, unzipped, for recognising its format. */
export function headOf(file: string): string {
  const descriptor = openSync(file, 'r');
  try {
    const buffer = Buffer.allocUnsafe(HEAD_BYTES);
    const bytes = buffer.subarray(0, readSync(descriptor, buffer));
    const plain = isGzipped(file) ? gunzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH }) : bytes;
    return new TextDecoder().decode(plain.subarray(0, HEAD_BYTES));
  } catch (error) {
    throw unreadable(file, error);
  } finally {
    closeSync(descriptor);
  }
}

async function* chunksOf<Chunk>(file: string, encoding?: BufferEncoding): AsyncGenerator<Chunk> {
  let stream: Readable = createReadStream(file, { highWaterMark: CHUNK_BYTES });
  // The pipeline hands any error to its last stream, where the loop below meets it.
  if (isGzipped(file)) stream = pipeline(stream, createGunzip({ chunkSize: CHUNK_BYTES }), () => undefined);
  if (encoding !== undefined) stream.setEncoding(encoding);
  try {
    yield* stream as AsyncIterable<Chunk>;
  } catch (error) {
    throw unreadable(file, error);
  }
}

/** A file's content, unzipped where its name ends in `.gz`. A damaged file ends in a `UserError`. */
export const bytesOf = (file: string): AsyncGenerator<Buffer> => chunksOf(file);

/** As `bytesOf`, decoded as UTF-8. */
export const textOf = (file: string): AsyncGenerator<string> => chunksOf(file, 'utf8');

/** One patient's file, which is read whole. */
export async function recordText(file: string, chunks: AsyncIterable<Buffer> = bytesOf(file)): Promise<string> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    refuseLongRecord(file, (size += chunk.length));
    parts.push(chunk);
  }
  return Buffer.concat(parts).toString();
}

export function refuseLongRecord(file: string, bytes: number): void {
  if (bytes > MAX_RECORD_BYTES) throw new UserError(`${file} is over 64 MB, which no one patient's record is`);
}

/** Whether a file has any of these short words. It decodes nothing, and so is far quicker than reading the file. */
export async function holdsAny(file: string, words: readonly string[]): Promise<boolean> {
  const overlap = Math.max(...words.map((word) => Buffer.byteLength(word)));
  let tail = Buffer.alloc(0);
  for await (const chunk of bytesOf(file)) {
    const bytes = Buffer.concat([tail, chunk]);
    if (words.some((word) => bytes.includes(word))) return true;
    tail = bytes.subarray(-overlap);
  }
  return false;
}
