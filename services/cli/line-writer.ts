import { once } from 'node:events';
import { createWriteStream, openSync } from 'node:fs';
import type { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';

const CHUNK_LENGTH = 1 << 16;

/** Writes lines in large chunks, to a file that only its owner can read or, for `-`, to standard output. */
export class LineWriter {
  private readonly stream: Writable;
  private unwritten = '';

  constructor(path: string) {
    this.stream = path === '-' ? process.stdout : createWriteStream('', { fd: openSync(path, 'w', 0o600) });
    // `drain` and `close` report it.
    this.stream.on('error', () => undefined);
  }

  write(line: string): void {
    this.unwritten += `${line}\n`;
    if (this.unwritten.length >= CHUNK_LENGTH) this.stream.write(this.take());
  }

  /** Waits until a slow disk or pipe has caught up. */
  async drain(): Promise<void> {
    if (this.stream.errored) throw this.stream.errored;
    if (this.stream.writableNeedDrain && this.stream.writableLength > 16 * CHUNK_LENGTH)
      await once(this.stream, 'drain');
  }

  /** Waits until all that was written has been passed on. */
  async flush(): Promise<void> {
    await new Promise((written) => this.stream.write(this.take(), written));
  }

  async close(): Promise<void> {
    await this.flush();
    if (this.stream !== process.stdout) await finished(this.stream.end());
  }

  private take(): string {
    const text = this.unwritten;
    this.unwritten = '';
    return text;
  }
}
