import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import { Counter } from 'prom-client';
import { messageOf, UserError } from '../../shared/errors';
import type { FeedSettings } from '../../shared/feeds/settings';
import { addressMatcher, isLoopback } from '../../shared/http/addresses';
import { readCertificate } from '../../shared/http/server';
import type { ServiceContext } from '../../shared/service';
import { MINUTE_MS, SECOND_MS } from '../../shared/time';
import type { Intake } from './intake';
import { type ConnectionContext, MllpConnection } from './mllp-connection';
import { type IngestOptions, maxMessageBytes, MLLP_PORT } from './options';

const HANDSHAKE_MS = 10 * SECOND_MS;

export interface MllpServer {
  port: number;
  close(): Promise<void>;
}

export async function startMllp(
  options: IngestOptions,
  settings: FeedSettings,
  intake: Intake,
  context: Pick<ServiceContext, 'log' | 'metrics'>,
): Promise<MllpServer> {
  const host = hostOf(options, context);
  const onCut = cutReporter(context);
  const frameMs = options.frameSeconds * SECOND_MS;
  const shared: ConnectionContext = { settings, intake, onCut, frameMs, maxBytes: maxMessageBytes(options) };
  const isAllowed = options.mllpAllow ? addressMatcher(options.mllpAllow) : () => true;
  const connections = new Set<MllpConnection>();

  const { server, encrypted } = createListener(options, (socket) => {
    if (socket.destroyed) return;
    const connection = new MllpConnection(socket, shared);
    connections.add(connection);
    socket.on('close', () => connections.delete(connection));
  });
  server.maxConnections = options.maxConnections;
  server.on('drop', (peer) => onCut('--max-connections are open', peer?.remoteAddress));
  server.on('tlsClientError', (_, socket: Socket) => {
    onCut('its TLS handshake failed', socket.remoteAddress);
    socket.destroy();
  });
  server.prependListener('connection', (socket: Socket) => {
    if (isAllowed(socket.remoteAddress)) return;
    onCut('it is not in --mllp-allow', socket.remoteAddress);
    socket.destroy();
  });

  const wanted = options.mllpPort ?? (options.httpPort === 0 ? 0 : MLLP_PORT);
  await once(server.listen(wanted, host), 'listening').catch((error: unknown) => {
    if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    throw new UserError(`port ${wanted} of ${host} is in use: choose another with --mllp-port`);
  });
  server.on('error', (error) => onCut('it could not be accepted', undefined, error));
  const { port } = server.address() as AddressInfo;
  context.log.info({ host, mllpPort: port, encrypted }, 'listening for MLLP');
  if (!encrypted && !isLoopback(host)) context.log.warn('MLLP is not encrypted');

  return {
    port,
    async close() {
      server.close();
      await Promise.all([...connections].map((connection) => connection.close()));
    },
  };
}

function hostOf(options: IngestOptions, { log }: Pick<ServiceContext, 'log'>): string {
  const { host, mllpAllow, mllpClientCa, mllpPort } = options;
  if (isLoopback(host) || mllpAllow || mllpClientCa !== undefined) return host;
  const need = `MLLP on ${host} needs --mllp-allow ADDRESSES or --mllp-client-ca FILE`;
  if (mllpPort !== undefined) throw new UserError(need);
  log.warn(`${need}, so it listens on loopback alone`);
  return '127.0.0.1';
}

function createListener(
  options: IngestOptions,
  accept: (socket: Socket) => void,
): { server: Server; encrypted: boolean } {
  const certificate = options.mllpPlain ? undefined : readCertificate(options);
  const { mllpClientCa } = options;
  // A sender may close its side as soon as it has written, and still wait for its ACKs.
  const allowHalfOpen = true;
  if (certificate) {
    const clients = mllpClientCa !== undefined && { ca: readAuthority(mllpClientCa), requestCert: true };
    const tls = { ...certificate, ...clients, rejectUnauthorized: true, handshakeTimeout: HANDSHAKE_MS, allowHalfOpen };
    return { server: createTlsServer(tls, accept), encrypted: true };
  }
  if (mllpClientCa === undefined) return { server: createServer({ allowHalfOpen }, accept), encrypted: false };
  throw new UserError('--mllp-client-ca needs TLS: give --tls-cert and --tls-key, and not --mllp-plain');
}

function readAuthority(file: string): Buffer {
  try {
    const certificates = readFileSync(file);
    new X509Certificate(certificates.toString());
    return certificates;
  } catch (error) {
    throw new UserError(`--mllp-client-ca ${file} must hold PEM certificates: ${messageOf(error)}`);
  }
}

/** Counts every cut connection, and logs each reason once a minute, as senders try again without end. */
function cutReporter({ log, metrics }: Pick<ServiceContext, 'log' | 'metrics'>): ConnectionContext['onCut'] {
  const cuts = new Counter({
    name: 'vitalgate_mllp_connections_cut_total',
    help: 'MLLP connections that were refused or cut.',
    labelNames: ['reason'],
    registers: [metrics],
  });
  const logged = new Map<string, number>();
  return (reason, address, err) => {
    cuts.inc({ reason });
    if (Date.now() - (logged.get(reason) ?? 0) < MINUTE_MS) return;
    logged.set(reason, Date.now());
    log.warn({ address, err }, `cut an MLLP connection: ${reason}`);
  };
}
