import type { Logger } from 'pino';
import { messageOf, UserError } from '../errors';
import { SECOND_MS } from '../time';
import { waitFor } from '../transport/wait';

const TIME_LIMIT_MS = 10 * SECOND_MS;
const NO_SUCH_SCHEMA = 40403;

interface Answer {
  id?: number;
  schema?: string;
  schemaType?: string;
  references?: { subject: string; version: number }[];
  error_code?: number;
  message?: string;
}

export interface RegisteredSchema {
  format: string;
  text: string;
  /** The schemas that it refers to, each after those that it needs itself. */
  referenced: string[];
}

/** A Confluent-compatible schema registry. While it is down, every call waits. */
export class SchemaRegistry {
  private readonly base: string;
  private readonly headers: Record<string, string> = { 'content-type': 'application/vnd.schemaregistry.v1+json' };

  constructor(
    address: string,
    private readonly logger?: Logger,
  ) {
    const url = URL.canParse(address) ? new URL(address) : undefined;
    if (!url || !/^https?:$/.test(url.protocol)) throw new UserError('--schema-registry must be an http(s):// address');
    this.base = url.origin + url.pathname.replace(/\/$/, '');
    if (url.username) {
      const credentials = decodeURIComponent(`${url.username}:${url.password}`);
      this.headers.authorization = `Basic ${Buffer.from(credentials).toString('base64')}`;
    }
  }

  /** Looks first, so that a reader needs no right to register. */
  idOf(subject: string, schema: unknown, signal?: AbortSignal): Promise<number> {
    const path = `/subjects/${encodeURIComponent(subject)}`;
    const body = JSON.stringify({ schema: JSON.stringify(schema) });
    return this.patiently(signal, async () => {
      let answer = await this.ask(path, signal, body);
      if (answer.status === 404) answer = await this.ask(`${path}/versions`, signal, body);
      if (answer.id !== undefined) return answer.id;
      const cause = `${answer.message ?? 'no schema id'} (HTTP ${answer.status})`;
      throw new UserError(`the schema registry at ${this.base} refused the schema of ${subject}: ${cause}`);
    });
  }

  /** Undefined only where the registry itself says that it has no such schema. A proxy's 404 is no such word. */
  schemaOf(id: number, signal?: AbortSignal): Promise<RegisteredSchema | undefined> {
    return this.patiently(signal, async () => {
      const answer = await this.ask(`/schemas/ids/${id}`, signal);
      if (answer.error_code === NO_SUCH_SCHEMA) return undefined;
      const referenced: string[] = [];
      const seen = new Set<string>();
      const textOf = async ({ schema, references = [], status }: Answer & { status: number }): Promise<string> => {
        if (schema === undefined) throw new Error(`HTTP ${status}`);
        for (const { subject, version } of references) {
          const path = `/subjects/${encodeURIComponent(subject)}/versions/${version}?deleted=true`;
          if (seen.has(path)) continue;
          seen.add(path);
          referenced.push(await textOf(await this.ask(path, signal)));
        }
        return schema;
      };
      return { format: answer.schemaType ?? 'AVRO', text: await textOf(answer), referenced };
    });
  }

  private patiently<Result>(signal: AbortSignal | undefined, attempt: () => Promise<Result>): Promise<Result> {
    return waitFor(`the schema registry at ${this.base}`, attempt, this.logger, signal);
  }

  private async ask(path: string, signal?: AbortSignal, body?: string): Promise<Answer & { status: number }> {
    const response = await fetch(this.base + path, {
      method: body === undefined ? 'GET' : 'POST',
      headers: this.headers,
      body,
      redirect: 'error',
      signal: AbortSignal.any([AbortSignal.timeout(TIME_LIMIT_MS), ...(signal ? [signal] : [])]),
    }).catch((error: unknown) => {
      throw new Error(messageOf((error as Error).cause ?? error));
    });
    const { status } = response;
    const text = await response.text();
    if (status >= 500 || status === 408 || status === 429) throw new Error(`HTTP ${status}`);
    const isJson = response.headers.get('content-type')?.includes('json');
    return { ...(isJson ? (JSON.parse(text) as Answer) : {}), status };
  }
}
