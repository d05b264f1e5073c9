const START = 0x0b;
const END = 0x1c;
const CR = 0x0d;
const LF = 0x0a;
/** What senders put between frames: NUL, line ends and spaces. */
const FILLER: ReadonlySet<number> = new Set([0x00, CR, LF, 0x20]);
const MESSAGE_START = Buffer.from('\vMSH|');

export interface Frame {
  bytes: Buffer;
  /** Why the bytes are not a whole message. */
  fault?: string;
}

/** Wraps a message for the wire. */
export function frame(message: string): string {
  return `\v${message}\x1c\r`;
}

/** Cuts one connection's bytes into frames, wherever its chunks begin and end. */
export class FrameReader {
  /**
   * True once the connection has opened with anything but a frame. Nothing on it is read: a web page can make a
   * browser POST a frame to any port, but it cannot leave out the request line.
   */
  foreign = false;
  private opened = false;
  private state: 'between' | 'inside' | 'discarding' = 'between';
  private chunks: Buffer[] = [];
  private length = 0;
  private lastByte = 0;

  constructor(private readonly maxBytes: number) {}

  get inFrame(): boolean {
    return this.state !== 'between';
  }

  push(chunk: Buffer): Frame[] {
    const frames: Frame[] = [];
    let at = 0;
    while (at < chunk.length && !this.foreign) {
      if (this.state === 'between') {
        if (FILLER.has(chunk[at])) at++;
        else if (this.opened || chunk[at] === START) this.begin();
        else this.foreign = true;
        continue;
      }
      const end = this.findEnd(chunk, at);
      const piece = chunk.subarray(at, end ?? chunk.length);
      at += piece.length;
      this.lastByte = chunk[at - 1];
      if (this.state === 'inside') this.keep(piece, frames);
      if (end === undefined) break;
      if (this.state === 'inside') cut(this.take().subarray(0, -2), frames);
      this.state = 'between';
    }
    return frames;
  }

  private begin(): void {
    this.opened = true;
    this.state = 'inside';
    this.lastByte = 0;
  }

  /** The index just past the two bytes that end a frame. */
  private findEnd(chunk: Buffer, from: number): number | undefined {
    const endsLine = (index: number): boolean => chunk[index] === CR || chunk[index] === LF;
    if (this.lastByte === END && endsLine(from)) return from + 1;
    for (let index = chunk.indexOf(END, from); index >= 0; index = chunk.indexOf(END, index + 1)) {
      if (endsLine(index + 1)) return index + 2;
    }
    return undefined;
  }

  private keep(piece: Buffer, frames: Frame[]): void {
    this.chunks.push(piece);
    this.length += piece.length;
    if (this.length <= this.maxBytes) return;
    const fault = `the frame is longer than ${this.maxBytes} bytes (--max-message-mb)`;
    frames.push({ bytes: this.take().subarray(1, this.maxBytes), fault });
    this.state = 'discarding';
  }

  private take(): Buffer {
    const bytes = this.chunks.length === 1 ? this.chunks[0] : Buffer.concat(this.chunks);
    this.chunks = [];
    this.length = 0;
    return bytes;
  }
}

/** A start byte alone may be a word processor's line break in a note. Before MSH, it shows that the sender began anew. */
function cut(bytes: Buffer, frames: Frame[]): void {
  const last = Math.max(bytes.lastIndexOf(MESSAGE_START), 0);
  const abandoned = bytes.subarray(0, last).indexOf('MSH');
  if (abandoned >= 0) {
    frames.push({ bytes: bytes.subarray(abandoned, last), fault: 'the next frame began before this one had ended' });
  }
  frames.push({ bytes: bytes.subarray(bytes[last] === START ? last + 1 : last) });
}
