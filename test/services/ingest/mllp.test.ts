import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect as connectTls } from 'node:tls';
import { freePorts } from '../../../infra/servers';
import { frame } from '../../../shared/hl7/mllp';
import { msh, obr, obx, oru, pid, sender } from '../../feeds';
import { startServe } from '../../guarantees/live';
import { afterTest, LOGS, read, temporaryFolder, until } from '../../logs';

const numbered = (id, ...results) =>
  frame([msh({ 10: id }), pid(), obr({ 3: id }), obx({ 5: '4' }), ...results].join('\r'));

async function start(options = {}) {
  const [mllpPort] = await freePorts(1);
  const server = await startServe({ ...(await LOGS.embedded()), mllpPort, ...options });
  const open = (...args) => {
    const client = sender(mllpPort, ...args);
    afterTest(() => client.socket.destroy());
    return client;
  };
  return { server, open };
}

const answers = (client, count) => until(() => client.codes().length >= count && client.codes());

test('pipelined frames get one ACK each, in order, and a bad one costs only itself', async () => {
  const { server, open } = await start();
  const client = open();
  const ids = Array.from({ length: 1500 }, (_, index) => String(index));
  const partly = numbered('partly', obx({ 3: '8867-4', 5: '9999', 6: '' }));
  client.socket.end([frame('nonsense'), partly, ...ids.map((id) => numbered(id))].join('\0'));
  await client.closed;

  expect(client.codes()).toEqual(['AR|', 'AE|partly', ...ids.map((id) => `AA|${id}`)]);
  const stored = await read(server, 'clinical-events');
  expect(stored.map(({ events }) => events[0].id.split('|')[0])).toEqual(['partly', ...ids]);
  const letters = await read(server, 'dead-letters');
  expect(letters.map(({ bytes }) => frame(bytes.toString())).sort()).toEqual([partly, frame('nonsense')]);
});

test('a critical potassium alerts once, though it is sent twice', async () => {
  const { server, open } = await start();
  open().socket.write(frame(oru(obx())).repeat(2) + frame(oru(obr({ 3: 'F2', 7: '202403010930' }), obx({ 5: '4' }))));
  const alerts = await read(server, 'alerts.potassium', 2);
  expect(alerts.map(({ status }) => status)).toEqual(['raised', 'resolved']);
});

test('no ACK is sent before the log has the message, and none where it fails', async () => {
  const { server, open } = await start();
  const pending = [];
  server.transport.publish = () => new Promise((resolve, reject) => pending.push({ resolve, reject }));
  const [slow, failing] = [open(), open()];
  slow.socket.write(numbered('1'));
  await until(() => pending.length === 1);
  failing.socket.write(numbered('2'));
  await until(() => pending.length === 2);
  pending[1].reject(new Error('the log is down'));
  await failing.closed;
  expect([slow.codes(), failing.codes()]).toEqual([[], []]);
  pending[0].resolve();
  expect(await answers(slow, 1)).toEqual(['AA|1']);
});

test('a frame in the body of an HTTP request is not read', async () => {
  const { server, open } = await start();
  const client = open();
  client.socket.write(`POST / HTTP/1.1\r\nHost: localhost\r\nContent-Type: text/plain\r\n\r\n${numbered('1')}`);
  await client.closed;
  expect([client.acks(), await read(server, 'clinical-events')]).toEqual([[], []]);
});

test('long frames, stalled frames and surplus connections are refused, and idle ones are kept', async () => {
  const { open } = await start({ maxMessageMb: 0.01, maxConnections: 2, frameSeconds: 0.2 });
  const [idle, stalled] = [open(), open()];
  idle.socket.write(numbered('long', `NTE|1||${'x'.repeat(20_000)}`));
  expect(await answers(idle, 1)).toEqual(['AR|long']);
  await open().closed;
  stalled.socket.write('\vMSH|');
  await stalled.closed;
  idle.socket.write(numbered('next'));
  expect(await answers(idle, 2)).toEqual(['AR|long', 'AA|next']);
});

test('only allowed senders are heard', async () => {
  const [others, ours] = [await start({ mllpAllow: ['192.0.2.0/24'] }), await start({ mllpAllow: ['127.0.0.0/8'] })];
  const [refused, allowed] = [others.open(), ours.open()];
  for (const { socket } of [refused, allowed]) socket.write(numbered('1'));
  await refused.closed;
  expect([refused.codes(), await answers(allowed, 1)]).toEqual([[], ['AA|1']]);
});

test('with a client authority, only a sender whose certificate it signed is heard', async () => {
  const folder = temporaryFolder();
  const [ours, stranger] = ['ours', 'stranger'].map((name) => {
    const [cert, key] = [join(folder, `${name}.pem`), join(folder, `${name}.key`)];
    const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -addext subjectAltName=IP:127.0.0.1';
    execFileSync('openssl', [...request.split(' '), '-subj', `/CN=${name}`, '-out', cert, '-keyout', key], {
      stdio: 'ignore',
    });
    return { cert, key, pair: { cert: readFileSync(cert), key: readFileSync(key) } };
  });
  const { server, open } = await start({ tlsCert: ours.cert, tlsKey: ours.key, mllpClientCa: ours.cert });
  const ca = ours.pair.cert;
  const refused = [open(), open(connectTls, { ca }), open(connectTls, { ca, ...stranger.pair })];
  for (const { socket } of refused) socket.write(numbered('refused'));
  await Promise.all(refused.map(({ closed }) => closed));
  const signed = open(connectTls, { ca, ...ours.pair });
  await once(signed.socket, 'secureConnect');
  signed.socket.write(numbered('signed'));
  expect(await answers(signed, 1)).toEqual(['AA|signed']);
  expect(await read(server, 'clinical-events')).toHaveLength(1);
});

test('an address that other machines can reach needs credentials for MLLP', async () => {
  const access = join(temporaryFolder(), 'access.json');
  writeFileSync(access, JSON.stringify({ tokens: [{ name: 'lab', token: 'x'.repeat(24), rights: ['send'] }] }));
  await expect(start({ host: '0.0.0.0', access })).rejects.toThrow('--mllp-allow');
});
