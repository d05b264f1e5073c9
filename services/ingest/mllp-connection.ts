import type { Socket } from 'node:net';
import type { FeedSettings } from '../../shared/feeds/settings';
import { acknowledgement } from '../../shared/hl7/ack';
import { readHeader } from '../../shared/hl7/message';
import { type Frame, frame, FrameReader } from '../../shared/hl7/mllp';
import { readHl7 } from '../../shared/hl7/read';
import { SECOND_MS } from '../../shared/time';
import { type Intake, refusal } from './intake';

/** A sender that does not wait for its ACKs is read no further while this many are open. */
const MAX_UNANSWERED = 512;
/** How long a closing connection is given to take its last ACKs. */
const LINGER_MS = 2 * SECOND_MS;

export interface ConnectionContext {
  settings: FeedSettings;
  intake: Intake;
  maxBytes: number;
  /** How long a sender may fall silent inside a frame. */
  frameMs: number;
  /** Tells why a connection was cut, without patient data. */
  onCut: (why: string, address: string | undefined, error?: unknown) => void;
}

/** Reads one sender's frames, and answers each in order once it is durable. */
export class MllpConnection {
  private readonly reader: FrameReader;
  private readonly position: string;
  private answered: Promise<void> = Promise.resolve();
  private unanswered = 0;
  private unansweredBytes = 0;
  private closing = false;

  constructor(
    private readonly socket: Socket,
    private readonly context: ConnectionContext,
  ) {
    this.reader = new FrameReader(context.maxBytes);
    this.position = `${socket.remoteAddress ?? ''}:${socket.remotePort ?? ''}`;
    socket
      .setNoDelay(true)
      .setKeepAlive(true, 60 * SECOND_MS)
      .setTimeout(context.frameMs);
    socket.on('data', (chunk: Buffer) => this.read(chunk));
    socket.on('drain', () => this.pace());
    socket.on('end', () => void this.close());
    // Interface engines keep a connection open through quiet hours, so only silence inside a frame counts.
    socket.on('timeout', () => {
      if (this.reader.inFrame && this.unanswered === 0) this.cut('it fell silent inside a frame');
    });
    // A sender that went away will send again what it had no ACK for.
    socket.on('error', () => undefined);
  }

  /** Answers what has been read, and reads no more. */
  async close(): Promise<void> {
    this.closing = true;
    await this.answered;
    this.socket.end().resume();
    setTimeout(() => this.socket.destroy(), LINGER_MS).unref();
  }

  private read(chunk: Buffer): void {
    if (this.closing) return;
    const frames = this.reader.push(chunk);
    if (this.reader.foreign) {
      this.cut('it did not begin with an MLLP frame');
      return;
    }
    if (frames.length === 0) return;

    const bytes = frames.reduce((sum, { bytes: { length } }) => sum + length, 0);
    this.unanswered += frames.length;
    this.unansweredBytes += bytes;
    this.answered = Promise.all([this.answered, ...frames.map((received) => this.take(received))]).then(
      ([, ...acks]) => {
        this.unanswered -= frames.length;
        this.unansweredBytes -= bytes;
        if (this.socket.writable) this.socket.write(acks.join(''), 'latin1');
        this.pace();
      },
      // An engine sets a message aside after a negative ACK, and sends it again after none.
      (error: unknown) => this.cut('a message could not be stored', error),
    );
    this.pace();
  }

  private async take({ bytes, fault }: Frame): Promise<string> {
    const { settings, intake } = this.context;
    const received = Date.now();
    const header = readHeader(bytes);
    const reading = fault === undefined ? readHl7(bytes, settings, received, header) : refusal('MSH', fault);
    await intake({ source: fault === undefined ? 'hl7' : 'mllp', position: this.position, bytes }, reading);
    return frame(acknowledgement(header, reading.faults, received));
  }

  private pace(): void {
    const full = this.unanswered >= MAX_UNANSWERED || this.unansweredBytes >= this.context.maxBytes;
    if (full || this.socket.writableNeedDrain) this.socket.pause();
    else this.socket.resume();
  }

  private cut(why: string, error?: unknown): void {
    if (!this.socket.destroyed) this.context.onCut(why, this.socket.remoteAddress, error);
    this.closing = true;
    this.socket.destroy();
  }
}
