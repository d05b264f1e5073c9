import { createParser } from 'eventsource-parser';

/** The server answered, and refused. */
export class RequestError extends Error {
  override readonly name = 'RequestError';

  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export interface Address {
  url: URL;
  token: string | undefined;
}

export async function request({ url, token }: Address, signal: AbortSignal, body?: object): Promise<Response> {
  const response = await fetch(url, {
    signal,
    headers: {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(body && { 'content-type': 'application/json' }),
    },
    ...(body && { method: 'POST', body: JSON.stringify(body) }),
  });
  if (response.ok) return response;
  // A proxy's refusal need not be JSON.
  const { error } = (await response.json().catch(() => ({}))) as { error?: string };
  throw new RequestError(response.status, error ?? `The server answered ${response.status}.`);
}

export type StreamItem = { event?: string; data: string } | { comment: string } | { id: string };

/** Reads one connection's server-sent events. It ends by throwing, as it does after `silenceMs` without a byte. */
export async function* readStream(
  address: Address,
  silenceMs: number,
  signal?: AbortSignal,
): AsyncGenerator<StreamItem & { id?: string }> {
  const ending = new AbortController();
  async function promptly<Result>(waiting: Promise<Result>): Promise<Result> {
    const timer = setTimeout(() => ending.abort(new Error('The server has gone silent.')), silenceMs);
    return waiting.finally(() => clearTimeout(timer));
  }

  const items: StreamItem[] = [];
  const parser = createParser({
    onEvent: (event) => items.push(event),
    onComment: (comment) => items.push({ comment }),
  });
  try {
    const response = await promptly(
      request(address, AbortSignal.any(signal ? [signal, ending.signal] : [ending.signal])),
    );
    const start = response.headers.get('last-event-id');
    if (start !== null) yield { id: start };
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    for (;;) {
      const chunk = reader && (await promptly(reader.read()));
      if (chunk?.value === undefined) throw new Error('The server closed the connection.');
      parser.feed(chunk.value);
      yield* items.splice(0);
    }
  } finally {
    ending.abort();
  }
}
