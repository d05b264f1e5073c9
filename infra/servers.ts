import { Redis } from 'ioredis';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findContainerHost } from './containers';
import type { HostedServer, Server } from './host';
import { localProcesses } from './processes';

export interface Servers {
  kafka: Server & { brokers: string[] };
  /** It writes to disk only on `save`, so `kill` and `start` roll it back to then. */
  redis: Server & { url: string; save(): Promise<void>; empty(): Promise<void> };
  /** Ends both and deletes their data. */
  stop(): Promise<void>;
}

export interface ServerOptions {
  kafkaPort?: number;
  redisPort?: number;
  /** For benchmarks: Java optimises the broker fully, which takes it about a minute. */
  longRunning?: boolean;
  /** More listeners, such as for TLS. Files that the settings name must be written into `folder`. */
  extend?: (folder: string) => Promise<Extension>;
}

interface Extension {
  kafkaListeners: { name: string; protocol: string; port: number; advertisedPort?: number }[];
  /** As Kafka's `--add-scram` takes them. */
  kafkaUsers: string[];
  kafkaSettings: string[];
  redisPorts: number[];
  redisSettings: string[];
}

/** Starts a real Kafka broker and a real Redis on loopback: in containers where Docker runs, else as processes. */
export async function startServers(options: ServerOptions = {}): Promise<Servers> {
  const host = (await findContainerHost()) ?? localProcesses;
  const folder = await mkdtemp(join(tmpdir(), 'vitalgate-servers-'));
  const more = await options.extend?.(folder);
  const [controllerPort, ...ports] = await freePorts(3);
  const { kafkaPort = ports[0], redisPort = ports[1] } = options;
  const listeners = [{ name: 'PLAINTEXT', protocol: 'PLAINTEXT', port: kafkaPort }, ...(more?.kafkaListeners ?? [])];
  const list = (print: (listener: Extension['kafkaListeners'][number]) => string): string =>
    listeners.map(print).join();

  async function configure(name: string, lines: string[]): Promise<{ folder: string; configuration: string }> {
    await writeFile(join(folder, name), lines.join('\n'));
    return { folder, configuration: join(folder, name) };
  }

  const kafkaFiles = await configure('kafka.properties', [
    'node.id=1',
    'process.roles=broker,controller',
    `listeners=${list(({ name, port }) => `${name}://${host.bind}:${port}`)},CONTROLLER://127.0.0.1:${controllerPort}`,
    `advertised.listeners=${list(({ name, port, advertisedPort = port }) => `${name}://127.0.0.1:${advertisedPort}`)}`,
    `listener.security.protocol.map=${list(({ name, protocol }) => `${name}:${protocol}`)},CONTROLLER:PLAINTEXT`,
    'controller.listener.names=CONTROLLER',
    `controller.quorum.voters=1@127.0.0.1:${controllerPort}`,
    `log.dirs=${join(folder, 'kafka').replaceAll('\\', '/')}`,
    'auto.create.topics.enable=false',
    'offsets.topic.replication.factor=1',
    'offsets.topic.num.partitions=2',
    'transaction.state.log.replication.factor=1',
    'transaction.state.log.min.isr=1',
    'transaction.state.log.num.partitions=2',
    'log.cleaner.dedupe.buffer.size=8388608',
    // Tests need not wait as long as a real cluster does for members and brokers that may come back.
    'group.initial.rebalance.delay.ms=0',
    'group.min.session.timeout.ms=500',
    'broker.heartbeat.interval.ms=500',
    'broker.session.timeout.ms=4000',
    ...(more?.kafkaSettings ?? []),
  ]);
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
    const kafka = await host.kafka(
      {
        ...kafkaFiles,
        ports: listeners.map(({ port }) => port),
        ready: /Kafka Server started/,
        longRunning: options.longRunning,
      },
      [
        `--cluster-id=${randomBytes(16).toString('base64url')}`,
        ...(more?.kafkaUsers ?? []).map((user) => `--add-scram=${user}`),
      ],
    );
    hosted.push(redis, kafka);
    for (const server of hosted) await server.start();
    return {
      kafka: { ...kafka, brokers: [`127.0.0.1:${kafkaPort}`] },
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
