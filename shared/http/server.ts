import { fastify, type FastifyError, type FastifyInstance } from 'fastify';
import { readFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { createSecureContext } from 'node:tls';
import type { Logger } from 'pino';
import type { Registry } from 'prom-client';
import { messageOf, UserError } from '../errors';
import { SECOND_MS } from '../time';
import { readAccessFile } from './access-file';
import { isLoopback } from './addresses';
import { guard } from './guard';

const REQUEST_TIMEOUT_MS = 60 * SECOND_MS;

export interface HttpOptions {
  host: string;
  /** 0 takes any free port. */
  httpPort: number;
  /** The file that says who may call. Only loopback may do without. */
  access?: string;
  tlsCert?: string;
  tlsKey?: string;
}

export interface Probes {
  metrics: Pick<Registry, 'contentType' | 'metrics'>;
  /** Why the process is not ready, without patient data. Empty when it is. */
  problems: () => string[];
}

/** Builds the one HTTP server of a process. Every route that is added to it must declare `config.right`. */
export function createHttpServer(options: HttpOptions, { metrics, problems }: Probes, log: Logger): FastifyInstance {
  const access = options.access === undefined ? undefined : readAccessFile(options.access);
  const https = readCertificate(options);
  if (!isLoopback(options.host)) {
    if (!access) {
      throw new UserError(`--host ${options.host} can be reached from other machines, so it needs --access FILE`);
    }
    if (!https) log.warn('HTTP is not encrypted: give --tls-cert and --tls-key, or end TLS in front of this port');
  }

  // Fastify's own log is off, as it would hold addresses that name patients.
  const http = fastify({ ...(https && { https }), requestTimeout: REQUEST_TIMEOUT_MS }) as unknown as FastifyInstance;
  guard(http, access);
  closeUnusedConnections(http, https ? 'secureConnection' : 'connection');
  http.addHook('onRequest', async (_, reply) => {
    reply.header('x-content-type-options', 'nosniff');
    reply.header('content-security-policy', "default-src 'self'; frame-ancestors 'none'");
  });
  http.setErrorHandler((error: FastifyError, request, reply) => {
    const status = error.statusCode ?? 500;
    if (status !== 500) return reply.code(status).send({ error: error.message });
    log.error({ route: request.routeOptions.url, err: error }, 'a request failed');
    return reply.code(status).send({ error: 'The request failed. The log of the server says why.' });
  });

  const open = { config: { right: 'none' } } as const;
  http.get('/healthz', open, () => ({ alive: true }));
  http.get('/readyz', open, (_, reply) => {
    const found = problems();
    return reply.code(found.length === 0 ? 200 : 503).send({ ready: found.length === 0, problems: found });
  });
  http.get('/metrics', open, async (_, reply) => reply.type(metrics.contentType).send(await metrics.metrics()));
  return http;
}

/** Browsers, and Node's own fetch, open connections ahead of need. Closing would wait for their first request. */
function closeUnusedConnections(http: FastifyInstance, opened: string): void {
  const unused = new Set<Socket>();
  http.server.on(opened, (socket: Socket) => unused.add(socket.once('close', () => unused.delete(socket))));
  http.server.on('request', ({ socket }) => unused.delete(socket));
  http.addHook('preClose', (done) => {
    for (const socket of unused) socket.destroy();
    done();
  });
}

/** Returns the server's address. */
export async function listen(http: FastifyInstance, { host, httpPort }: HttpOptions): Promise<string> {
  try {
    return await http.listen({ host, port: httpPort });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    throw new UserError(`port ${httpPort} of ${host} is in use: choose another with --http-port`);
  }
}

export function readCertificate({ tlsCert, tlsKey }: HttpOptions): { cert: Buffer; key: Buffer } | undefined {
  if (tlsCert === undefined && tlsKey === undefined) return undefined;
  if (tlsCert === undefined || tlsKey === undefined) throw new UserError('give both --tls-cert and --tls-key');
  try {
    const certificate = { cert: readFileSync(tlsCert), key: readFileSync(tlsKey) };
    createSecureContext(certificate);
    return certificate;
  } catch (error) {
    throw new UserError(`${tlsCert} and ${tlsKey} must be a PEM certificate and its key: ${messageOf(error)}`);
  }
}
