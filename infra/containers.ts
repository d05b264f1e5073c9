import type { StartedTestContainer } from 'testcontainers';
import { MINUTE_MS, SECOND_MS } from '../shared/time';
import type { Host, HostedServer, ServerPlan } from './host';

const containers: Host = {
  bind: '0.0.0.0',

  kafka(plan, formatting) {
    const script = [
      '/opt/kafka/bin/kafka-storage.sh format --ignore-formatted -c "$0" "$@"',
      'exec /opt/kafka/bin/kafka-server-start.sh "$0"',
    ].join(' && ');
    return containerServer('apache/kafka:4.4.0', ['sh', '-c', script, plan.configuration, ...formatting], plan);
  },

  redis: (plan) => containerServer('redis:8', ['redis-server', plan.configuration], plan),
};

/** Undefined where no Docker engine runs. testcontainers is slow to load, so runs that need no server never do. */
export async function findContainerHost(): Promise<Host | undefined> {
  const { getContainerRuntimeClient } = await import('testcontainers');
  return getContainerRuntimeClient().then(
    () => containers,
    () => undefined,
  );
}

async function containerServer(image: string, command: string[], plan: ServerPlan): Promise<HostedServer> {
  const { GenericContainer, getContainerRuntimeClient, Wait } = await import('testcontainers');

  /** Its ports are fixed, as a broker advertises its own and clients must find it again after a restart. */
  class LoopbackContainer extends GenericContainer {
    withLoopbackPorts(ports: number[]): this {
      this.withExposedPorts(...ports.map((port) => ({ container: port, host: port })));
      this.hostConfig.PortBindings = Object.fromEntries(
        ports.map((port) => [`${port}/tcp`, [{ HostIp: '127.0.0.1', HostPort: String(port) }]]),
      );
      return this;
    }
  }

  let container: StartedTestContainer | undefined;

  async function end(graceMs: number): Promise<void> {
    if (!container) return;
    const client = await getContainerRuntimeClient();
    await client.container.stop(client.container.getById(container.getId()), { timeout: graceMs });
  }

  return {
    async start() {
      if (container) return container.restart();
      container = await new LoopbackContainer(image)
        .withLoopbackPorts(plan.ports)
        .withCopyDirectoriesToContainer([{ source: plan.folder, target: plan.folder }])
        .withUser('root')
        .withEntrypoint(command)
        .withWaitStrategy(Wait.forLogMessage(plan.ready))
        .withStartupTimeout(2 * MINUTE_MS)
        .start();
    },
    stop: () => end(30 * SECOND_MS),
    kill: () => end(0),
    async remove() {
      await container?.stop();
    },
  };
}
