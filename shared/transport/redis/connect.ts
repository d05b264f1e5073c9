import { Redis } from 'ioredis';
import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../../../schemas';
import { messageOf, UserError } from '../../errors';
import { SECOND_MS } from '../../time';
import { isTlsRefusal, readTlsFiles } from '../tls';
import { SnapshotLost } from '../transport';

const TIME_LIMIT_MS = 5 * SECOND_MS;
/** A Redis that has refused a snapshot may still take a small write. This is more than one call of a snapshot. */
const ROOM_BYTES = 2 * 1024 * 1024;
const SCRIPTS = ['claim', 'enqueue', 'commit', 'apply', 'load', 'expired', 'reset', 'sweep'] as const;

export type Script = (typeof SCRIPTS)[number];
export type Argument = string | number | Buffer;

export interface RedisOptions {
  /** redis://[user:password@]host:port[/database], or rediss:// for TLS. */
  redis: string;
  redisPassword?: string;
  /** PEM files. Each turns TLS on. */
  redisCa?: string;
  redisCert?: string;
  redisKey?: string;
}

/** It reconnects by itself and sends unanswered calls again, which every script allows. Each call has a time limit. */
export class RedisConnection {
  private readonly client: Redis;
  private readonly where: string;
  private lastFault: unknown;
  private wasFull = false;

  constructor(options: RedisOptions) {
    const url = URL.canParse(options.redis) ? new URL(options.redis) : undefined;
    if (!url?.hostname || !/^rediss?:$/.test(url.protocol) || !/^\/?\d*$/.test(url.pathname)) {
      throw new UserError('--redis takes an address such as redis://localhost:6379, or rediss://… for TLS');
    }
    const host = url.hostname.replace(/^\[|\]$/g, '');
    const files = readTlsFiles('redis', { ca: options.redisCa, cert: options.redisCert, key: options.redisKey });
    const usesTls = files !== undefined || url.protocol === 'rediss:';
    this.where = `Redis at ${url.host}`;
    this.client = new Redis({
      host,
      port: Number(url.port || 6379),
      db: Number(url.pathname.slice(1)),
      username: decodeURIComponent(url.username) || undefined,
      password: options.redisPassword ?? (decodeURIComponent(url.password) || undefined),
      tls: usesTls ? { ...files, servername: isIP(host) ? undefined : host } : undefined,
      lazyConnect: true,
      commandTimeout: TIME_LIMIT_MS,
      socketTimeout: 2 * TIME_LIMIT_MS,
      maxRetriesPerRequest: 3,
      retryStrategy: (attempt) => Math.min(50 * attempt, SECOND_MS / 2),
      // After a failover, the old master is a replica, and the same address leads to the new one.
      reconnectOnError: ({ message }) => message.includes('READONLY'),
    })
      .on('error', (error) => (this.lastFault = error))
      .on('ready', () => (this.lastFault = undefined));
    for (const name of SCRIPTS) {
      this.client.defineCommand(`${name}Script`, { numberOfKeys: 3, lua: readScript('guard') + readScript(name) });
    }
  }

  async ping(): Promise<void> {
    await this.client.ping().catch((error: unknown) => this.fail(error));
  }

  /** A write, as a Redis that is full or lacks its replicas still answers PING. */
  async probe(): Promise<void> {
    const value = Buffer.alloc(this.wasFull ? ROOM_BYTES : 0);
    await this.client.set('vitalgate:probe', value, 'PX', 1).catch((error: unknown) => this.fail(error));
    if (value.length > 0) this.wasFull = false;
  }

  /** Strings come back as buffers. */
  run(script: Script, parameters: Argument[]): Promise<unknown> {
    const commands = this.client as unknown as Record<string, (parameters: Argument[]) => Promise<unknown>>;
    return commands[`${script}ScriptBuffer`](parameters).catch((error: unknown) => this.fail(error));
  }

  close(): void {
    this.client.disconnect();
  }

  /** ioredis attaches a call's arguments to its error, and those are patient data, so only the message goes on. */
  private fail(error: unknown): never {
    if (messageOf(error).startsWith('LOST ')) throw new SnapshotLost(`${this.where}: ${messageOf(error).slice(5)}`);
    this.wasFull ||= /\bOOM\b/.test(messageOf(error));
    const cause = this.lastFault ?? error;
    const text = `${this.where}: ${messageOf(cause)}`;
    if (isTlsRefusal(cause)) throw new UserError(`${text}. Check --redis-ca, --redis-cert and --redis-key.`);
    if (/NOAUTH|WRONGPASS|NOPERM/.test(text)) throw new UserError(`${text} Check --redis and --redis-password.`);
    throw new Error(text);
  }
}

function readScript(name: Script | 'guard'): string {
  return readFileSync(join(PACKAGE_ROOT, 'shared', 'transport', 'redis', `${name}.lua`), 'utf8');
}
