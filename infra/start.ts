/** `npm run infra`: Kafka and Redis on their usual ports, until Ctrl-C. Their data is deleted at the end. */
import { once } from 'node:events';
import { messageOf } from '../shared/errors';
import { startServers } from './servers';

async function main(): Promise<void> {
  console.error('Starting Kafka and Redis. The first start downloads them.');
  const servers = await startServers({ kafkaPort: 9092, redisPort: 6379 });
  console.log(`vitalgate serve --kafka ${servers.kafka.brokers.join()} --redis ${servers.redis.url}`);
  console.error('Ready. Ctrl-C stops both and deletes their data.');
  await Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
  await servers.stop();
}

main().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
