const REDRAW_MS = 200;

/** One line on standard error that is redrawn in place. It shows only in a terminal. */
export class Progress {
  private drawn = -Infinity;

  show(text: () => string): void {
    if (!process.stderr.isTTY || performance.now() - this.drawn < REDRAW_MS) return;
    this.drawn = performance.now();
    process.stderr.write(`\r\x1b[K${text().slice(0, process.stderr.columns - 1)}`);
  }

  /** Takes the line away, so that other text can follow. */
  clear(): void {
    if (this.drawn > -Infinity) process.stderr.write('\r\x1b[K');
    this.drawn = -Infinity;
  }
}

export function bar(done: number): string {
  const filled = Math.round(20 * done);
  return `[${'#'.repeat(filled)}${'-'.repeat(20 - filled)}] ${(100 * done).toFixed(0)}%`;
}
