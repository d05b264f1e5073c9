/** Far more than a message with a scanned document in it, or a patient's whole record as one Bundle. */
export const MAX_PIECE_LENGTH = 256 * 1024 * 1024;
/** No boundary is longer, with what it looks ahead at. */
const OVERLAP = 32;

export interface Piece {
  /** Only its start where it is `tooLong`. */
  text: string;
  tooLong: boolean;
  /** Of its first character that is no space. */
  line: number;
}

/** Cuts text before each match of the global `boundary`, which starts at a line end, in time and memory that grow with a piece and not the file. */
export async function* piecesOf(chunks: AsyncIterable<string>, boundary: RegExp): AsyncGenerator<Piece[]> {
  let parts: string[] = [];
  let length = 0;
  let line = 1;
  let tail = '';

  function keep(part: string): void {
    length += part.length;
    if (length <= MAX_PIECE_LENGTH) parts.push(part);
    else parts.length = 1;
  }

  function finish(): Piece {
    const text = parts.join('');
    const piece = { text, tooLong: length > MAX_PIECE_LENGTH, line: line + lineEnds(/^\s*\S?/.exec(text)?.[0] ?? '') };
    line += lineEnds(text);
    [parts, length] = [[], 0];
    return piece;
  }

  function cut(text: string, limit: number): Piece[] {
    const pieces: Piece[] = [];
    let start = 0;
    for (const { index } of text.matchAll(boundary)) {
      if (index >= limit) break;
      keep(text.slice(start, index));
      pieces.push(finish());
      start = index;
    }
    keep(text.slice(start, limit));
    tail = text.slice(limit);
    return pieces;
  }

  for await (const chunk of chunks) yield cut(tail + chunk, Math.max(tail.length + chunk.length - OVERLAP, 0));
  yield [...cut(tail, tail.length), finish()];
}

/** A CR that ends a piece is left to the LF that may begin the next. */
function lineEnds(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  for (let at = text.indexOf('\r'); at >= 0; at = text.indexOf('\r', at + 1)) {
    if (at + 1 < text.length && text[at + 1] !== '\n') count++;
  }
  return count;
}
