import { Random } from '../../shared/random';
import { syntheticIcu } from '../../shared/synthetic/icu';
import { connect, LOGS, publish, read, until } from '../logs';
import { BUILT_CLI, expectPublished, launchNode, launchServe, replayed, START } from './live';

/** Publishes numbered messages as fast as it can from inside `serve`, and prints each number that is acknowledged. */
const SENDER = `
  const [, folder, data, round] = process.argv;
  require(folder + '/serve').serve({ data, httpPort: 0, logLevel: 'silent' }).then(({ transport, wire }) => {
    const { clinicalEvent } = require(folder + '/../../shared/events/event');
    let sent = 0;
    for (let sender = 0; sender < 20; sender++) (async () => {
      for (;;) {
        const known = round * 1e9 + sent++;
        const message = { patient: 'p' + sender, known, events: [clinicalEvent('heart-rate', { number: 80 }, known)] };
        await transport.publish('clinical-events', message.patient, wire['clinical-events'].encode(message));
        require('node:fs').writeSync(1, known + '\\n');
      }
    })();
  });`;

test('every message that the embedded log acknowledged survives SIGKILL, and is scored once', async () => {
  const options = await LOGS.embedded();
  const random = new Random(3);
  const acknowledged = [];
  for (let round = 1; round <= 4; round++) {
    const sender = launchNode('-e', SENDER, BUILT_CLI, options.data, String(round));
    const printed = 1000 + random.below(5000);
    await until(() => sender.stdout.length > printed);
    await sender.end('SIGKILL');
    acknowledged.push(...sender.stdout.split('\n').slice(0, -1).map(Number));
  }

  const log = await connect(options);
  const stored = await read(log, 'clinical-events');
  const times = new Set(stored.map(({ known }) => known));
  expect(times.size).toBe(stored.length);
  expect(acknowledged.filter((known) => !times.has(known))).toEqual([]);
  const server = launchServe(options);
  await expectPublished(log, replayed(stored), () => server.end('SIGTERM'));
});

test('killing the embedded serve at work loses and doubles no alert', async () => {
  const options = { ...(await LOGS.embedded()), snapshotSeconds: 0.05 };
  const messages = syntheticIcu({ beds: 20, hours: 48, seed: 2, start: START });
  const log = await connect(options);
  let sent = 0;
  for (let round = 1; round <= 4; round++) {
    const server = launchServe(options);
    await server.url();
    for (; sent < (round * messages.length) / 4; sent += 40) await publish(log, messages.slice(sent, sent + 40));
    await server.end('SIGKILL');
  }
  const server = launchServe(options);
  await expectPublished(log, replayed(messages), () => server.end('SIGTERM'));
});
