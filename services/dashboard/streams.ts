import type { FastifyReply } from 'fastify';
import { setMaxListeners } from 'node:events';
import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { MINUTE_MS } from '../../shared/time';
import { Refused } from '../../shared/http/refused';

const MAX_STREAMS = 5000;
/** A subscriber that takes nothing for this long is cut off. It can resume. */
const BLOCKED_LIMIT_MS = MINUTE_MS;

/** One response of server-sent events. */
export class Stream {
  readonly closed: AbortSignal;
  private draining: Promise<void> | undefined;

  constructor(private readonly response: ServerResponse) {
    const closing = new AbortController();
    this.closed = closing.signal;
    setMaxListeners(0, this.closed);
    if (response.destroyed) closing.abort();
    response.once('close', () => closing.abort());
  }

  get isBlocked(): boolean {
    return this.draining !== undefined;
  }

  /** Where it returns a promise, write no more until that settles. */
  write(text: string | Buffer): Promise<void> | undefined {
    if (this.closed.aborted || this.response.writableEnded || this.response.write(text)) return this.draining;
    return (this.draining ??= new Promise((resolve) => {
      const timer = setTimeout(() => this.close(), BLOCKED_LIMIT_MS);
      const done = (): void => {
        clearTimeout(timer);
        this.response.off('drain', done).off('close', done);
        this.draining = undefined;
        resolve();
      };
      this.response.on('drain', done).on('close', done);
    }));
  }

  close(): void {
    this.response.end();
    // Ending alone would wait for a subscriber that does not read.
    if (this.response.writableLength > 0) this.response.destroy();
  }
}

/** The open streams of one server. */
export class Streams {
  readonly open = new Set<Stream>();
  private isStopped = false;

  begin(reply: FastifyReply, headers: OutgoingHttpHeaders = {}): Stream {
    if (this.isStopped) throw new Refused(503, 'The server is stopping.');
    if (this.open.size >= MAX_STREAMS) throw new Refused(503, `This server takes ${MAX_STREAMS} subscribers at once.`);
    reply.hijack().raw.writeHead(200, {
      ...(reply.getHeaders() as OutgoingHttpHeaders),
      ...headers,
      'content-type': 'text/event-stream; charset=utf-8',
      connection: 'close',
      // Tells nginx to pass each event on at once.
      'x-accel-buffering': 'no',
    });
    const stream = new Stream(reply.raw);
    if (!stream.closed.aborted) this.open.add(stream);
    stream.closed.addEventListener('abort', () => this.open.delete(stream));
    return stream;
  }

  stop(): void {
    this.isStopped = true;
    for (const stream of this.open) stream.close();
  }
}
