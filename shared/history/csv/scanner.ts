import { plainNumber } from '../../events/result';
import type { Place } from '../ledger';

const LF = 10;
const CR = 13;
const SPACE = 32;
const QUOTE = 34;
/** Past this, a quote is taken as never closed. */
export const MAX_ROW_LENGTH = 1 << 20;
const SHORTEST_ROW = 20;
/** A date and time that fill a field, as prose never has them. */
const TIME_FIELD = /[\r\n,;|\t]\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.+Z-]{0,20}[,;|\t]\S/;

/**
 * Finds the rows and fields of delimited text, and is itself the current row. Unlike the CSV libraries, it keeps line
 * numbers, confines a stray quote to its own line, and makes no string of a field that nobody asks for.
 */
export class Row implements Place {
  line = 0;
  /** How many fields the row has. */
  size = 0;
  /** Why the fields cannot be trusted, or null. */
  fault: string | null = null;
  /** The text that `start` and `end` point into. */
  source = '';
  private from = 0;
  private to = 0;
  private next = 0;
  private readonly starts: number[] = [];
  private readonly ends: number[] = [];
  private hasEscapes = false;

  constructor(
    readonly file: string,
    readonly delimiter: string,
    private nextLine: number,
  ) {}

  /** How much text waits for the end of its row. */
  get pending(): number {
    return this.source.length - this.next;
  }

  append(text: string): void {
    // `join` gives one flat string, which is read far faster than the pair that `+` gives.
    this.source = this.pending > 0 ? [this.source.slice(this.next), text].join('') : text;
    this.next = 0;
  }

  /** Moves to the next row. False where the text holds no further whole row; `last` says that no more will come. */
  advance(last: boolean): boolean {
    const { source, starts, ends } = this;
    const { length } = source;
    const delimiter = this.delimiter.charCodeAt(0);
    let at = this.next;
    if (at >= length) return false;
    let size = 0;
    let innerLines = 0;
    this.fault = null;
    this.hasEscapes = false;

    for (;;) {
      while (at < length && source.charCodeAt(at) === SPACE) at++;
      let start = at;
      let end = -1;
      if (at < length && source.charCodeAt(at) === QUOTE) {
        const close = this.closingQuote(at);
        if (close === length && !last && length - at < MAX_ROW_LENGTH) return false;
        let after = close + 1;
        while (after < length && source.charCodeAt(after) === SPACE) after++;
        const follower = after < length ? source.charCodeAt(after) : LF;
        const endsField = close < length && (follower === delimiter || follower === LF || follower === CR);
        if (endsField && !this.spansRows(at, close)) {
          start = at + 1;
          end = close;
          for (; at < close; at++) if (source.charCodeAt(at) === LF) innerLines++;
        } else this.fault = 'a quote is not closed where its field ends';
      }
      let code = LF;
      for (; at < length; at++) {
        code = source.charCodeAt(at);
        if (code === delimiter || (code <= CR && (code === LF || code === CR))) break;
      }
      if (end < 0) end = at;
      while (end > start && source.charCodeAt(end - 1) === SPACE) end--;
      starts[size] = start;
      ends[size++] = end;
      if (at >= length || code !== delimiter) break;
      at++;
    }

    // A CR at the very end may be half of a CRLF.
    const endsInCr = at < length && source.charCodeAt(at) === CR;
    if (!last && at + (endsInCr ? 1 : 0) >= length) return false;
    this.from = this.next;
    this.to = at;
    this.next = at + (endsInCr && source.charCodeAt(at + 1) === LF ? 2 : 1);
    this.size = size;
    this.line = this.nextLine;
    this.nextLine += innerLines + 1;
    return true;
  }

  /** Whether two stray quotes lie around whole rows, which would otherwise vanish into one field. */
  private spansRows(open: number, close: number): boolean {
    const lineEnd = close - open > SHORTEST_ROW ? this.source.slice(open, close).search(/[\r\n]/) : -1;
    return lineEnd >= 0 && TIME_FIELD.test(this.source.slice(open + lineEnd, close));
  }

  /** The quote that closes the one at `open`, or the text's length. */
  private closingQuote(open: number): number {
    const { source } = this;
    for (let at = source.indexOf('"', open + 1); at >= 0; at = source.indexOf('"', at + 2)) {
      if (source.charCodeAt(at + 1) !== QUOTE) return at;
      this.hasEscapes = true;
    }
    return source.length;
  }

  /** A column that the table or the row lacks (such as -1) reads as empty. */
  start(column: number): number {
    return column >= 0 && column < this.size ? this.starts[column] : 0;
  }

  end(column: number): number {
    return column >= 0 && column < this.size ? this.ends[column] : 0;
  }

  isEmpty(column: number): boolean {
    return this.start(column) === this.end(column);
  }

  text(column: number): string {
    const text = this.source.slice(this.start(column), this.end(column));
    return this.hasEscapes ? text.replaceAll('""', '"') : text;
  }

  textOrNull(column: number): string | null {
    return this.isEmpty(column) ? null : this.text(column);
  }

  /** NaN for an empty field, and for one that is no number. */
  number(column: number): number {
    const plain = plainNumber(this.source, this.start(column), this.end(column));
    if (!Number.isNaN(plain) || this.isEmpty(column)) return plain;
    return Number(this.delimiter === ';' ? this.text(column).replace(',', '.') : this.text(column));
  }

  /** A database's numeric key. Where its column has gaps, pandas writes `7.0` for 7, and R writes `NA` in them. */
  key(column: number): string {
    const text = this.text(column);
    if (text.endsWith('.0')) return text.slice(0, -2);
    return text === 'NA' ? '' : text;
  }

  /** True when no field from `column` on holds anything. */
  isBlankFrom(column: number): boolean {
    for (let at = column; at < this.size; at++) if (!this.isEmpty(at)) return false;
    return true;
  }

  raw(): string {
    return this.source.slice(this.from, this.to);
  }
}
