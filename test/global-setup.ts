import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { type Servers, startServers } from '../infra/servers';

/** Suites run in workers that come and go, so jest's own process holds the shared servers and hands out addresses. */
export default async function setUp() {
  let servers: Promise<Servers> | undefined;
  const desk = createServer((_, response) => {
    servers ??= startServers();
    servers.then(
      ({ kafka, redis }) => response.end(JSON.stringify({ kafka: kafka.brokers, redis: redis.url })),
      (error) => response.writeHead(500).end(String(error)),
    );
  });
  await once(desk.listen(0, '127.0.0.1').unref(), 'listening');
  process.env.SHARED_SERVERS_URL = `http://127.0.0.1:${(desk.address() as AddressInfo).port}`;
  Object.assign(globalThis, {
    async stopSharedServers() {
      desk.close();
      await (await servers?.catch(() => undefined))?.stop();
    },
  });
}
