import { syntheticIcu } from '../../shared/synthetic/icu';
import { LOGS, publish, read } from '../logs';
import { expectPublished, replayed, START, startServe } from './live';

const messages = syntheticIcu({ beds: 20, hours: 48, seed: 1, start: START });
const expected = replayed(messages);

test('the messages raise alerts of each kind', () => {
  const alerts = [...expected['alerts.mortality'], ...expected['alerts.potassium']];
  expect(new Set(alerts.map(({ kind, basis }) => `${kind} ${basis}`)).size).toBe(3);
});

test.each(Object.keys(LOGS))(
  '%s gives the scores and alerts of replay, whatever the batches and restarts',
  async (kind) => {
    const options = await LOGS[kind]();
    const half = messages.length >> 1;

    // Small batches, with snapshots all the time and a cache that is too small.
    const first = await startServe({ ...options, snapshotSeconds: 0.01, cachePatients: 8 });
    for (let at = 0; at < half; at += 25) await publish(first, messages.slice(at, Math.min(half, at + 25)));
    await read(first, 'risk-scores', half >> 1);
    await first.stop();

    const second = await startServe(options);
    await publish(second, messages.slice(half));
    await expectPublished(second, expected, () => {});
    expect(await read(second, 'dead-letters')).toEqual([]);
  },
);
