import { Redis } from 'ioredis';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findContainerHost } from './containers';
import type { HostedServer, Server } from './host';
import { kafkaSettings, type Listener } from './kafka-settings';
import { localProcesses } from './processes';

export interface Servers {
  /** As a server, it is the first of its nodes. */
  kafka: Server & { brokers: string[]; nodes: Server[] };
  /** It writes to disk only on `save`, so `kill` and `start` roll it back to then. */
  redis: Server & { url: string; save(): Promise<void>; empty(): Promise<void> };
  /** Ends both and deletes their data. */
  stop(): Promise<void>;
}

export interface ServerOptions {
  /** More than one run as processes, and take no `extend`. */
  brokers?: number;
  kafkaPort?: number;
  redisPort?: number;
  /** For benchmarks: Java optimises the broker fully, which takes it about a minute. */
  longRunning?: boolean;
  /** More listeners, such as for TLS. Files that the settings name must be written into `folder`. */
  extend?: (folder: string) => Promise<Extension>;
}

interface Extension {
  kafkaListeners: Listener[];
  /** As Kafka's `--add-scram` takes them. */
  kafkaUsers: string[];
  kafkaSettings: string[];
  redisPorts: number[];
  redisSettings: string[];
}

/** Starts real Kafka and Redis on loopback: in containers where Docker runs, else as processes. */
export async function startServers(options: ServerOptions = {}): Promise<Servers> {
  const { brokers = 1, longRunning } = options;
  const host = (brokers === 1 ? await findContainerHost() : undefined) ?? localProcesses;
  const folder = await mkdtemp(join(tmpdir(), 'vitalgate-servers-'));
  const more = await options.extend?.(folder);
  const [freePort, ...ports] = await freePorts(1 + 2 * brokers);
  const [controllerPorts, kafkaPorts] = [ports.slice(0, brokers), ports.slice(brokers)];
  kafkaPorts[0] = options.kafkaPort ?? kafkaPorts[0];
  const { redisPort = freePort } = options;

  async function configure(name: string, lines: string[]): Promise<{ folder: string; configuration: string }> {
    await writeFile(join(folder, name), lines.join('\n'));
    return { folder, configuration: join(folder, name) };
  }

  const clusterId = randomBytes(16).toString('base64url');
  async function hostKafka(port: number, index: number): Promise<HostedServer> {
    const id = index + 1;
    const listeners = [{ name: 'PLAINTEXT', protocol: 'PLAINTEXT', port }, ...(more?.kafkaListeners ?? [])];
    const node = { id, bind: host.bind, listeners, controllerPorts, folder: join(folder, `kafka-${id}`) };
    const files = await configure(`kafka-${id}.properties`, [...kafkaSettings(node), ...(more?.kafkaSettings ?? [])]);
    return host.kafka(
      { ...files, ports: listeners.map(({ port }) => port), ready: /Kafka Server started/, longRunning },
      [`--cluster-id=${clusterId}`, ...(more?.kafkaUsers ?? []).map((user) => `--add-scram=${user}`)],
    );
  }

  const redisFiles = await configure('redis.conf', [
    `bind ${host.bind}`,
    `port ${redisPort}`,
    `dir ${JSON.stringify(folder)}`,
    'protected-mode no',
    'save ""',
    ...(more?.redisSettings ?? []),
  ]);

  const hosted: HostedServer[] = [];
  async function stop(): Promise<void> {
    await Promise.all(hosted.map((server) => server.remove()));
    await rm(folder, { recursive: true, force: true });
  }

  const url = `redis://127.0.0.1:${redisPort}`;
  try {
    const redis = await host.redis({
      ...redisFiles,
      ports: [redisPort, ...(more?.redisPorts ?? [])],
      ready: /Ready to accept connections/,
    });
    const nodes = await Promise.all(kafkaPorts.map(hostKafka));
    hosted.push(redis, ...nodes);
    // No node is ready until most of the controllers are up.
    await Promise.all(hosted.map((server) => server.start()));
    return {
      kafka: { ...nodes[0], nodes, brokers: kafkaPorts.map((port) => `127.0.0.1:${port}`) },
      redis: { ...redis, url, save: () => tell(url, 'SAVE'), empty: () => tell(url, 'FLUSHALL') },
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

export async function freePorts(count: number): Promise<number[]> {
  const probes = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(probes.map((probe) => once(probe, 'listening')));
  const ports = probes.map((probe) => (probe.address() as AddressInfo).port);
  await Promise.all(probes.map((probe) => once(probe.close(), 'close')));
  return ports;
}

async function tell(url: string, command: string): Promise<void> {
  const redis = new Redis(url);
  try {
    await redis.call(command);
  } finally {
    redis.disconnect();
  }
}
