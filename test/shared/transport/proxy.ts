import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { afterTest } from '../../logs';

/**
 * Passes a loopback port on to a test server. `judge` sees each chunk that a client sends: 'lose the answer' lets the
 * server act and then drops the connection, 'cut' drops it halfway through the chunk, and 'hold' swallows it.
 */
export async function faultyProxy(port, judge, ownPort = 0) {
  const sockets = new Set();
  const proxy = createServer((client) => {
    const server = connect(port, '127.0.0.1');
    const drop = () => [client, server].forEach((socket) => socket.destroy());
    let verdict;
    for (const socket of [client, server]) sockets.add(socket.setNoDelay().on('error', drop).on('close', drop));
    client.on('data', (chunk) => {
      verdict = judge(chunk) ?? (verdict === 'lose the answer' ? verdict : undefined);
      if (verdict === 'cut') server.write(chunk.subarray(0, chunk.length / 2), drop);
      else if (verdict !== 'hold') server.write(chunk);
    });
    server.on('data', (chunk) => (verdict === 'lose the answer' ? drop() : client.write(chunk)));
  });
  await once(proxy.listen(ownPort, '127.0.0.1'), 'listening');
  afterTest(() => {
    proxy.close();
    for (const socket of sockets) socket.destroy();
  });
  return proxy.address().port;
}
