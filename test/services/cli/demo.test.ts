import { Client } from '../../../shared/client';
import { launch } from '../../guarantees/live';
import { until } from '../../logs';

test('the demo prints its address and each kind of alert, labelled as synthetic', async () => {
  const demo = launch('demo', '--http-port', '0', '--hour-seconds', '0', '--exit-at-end');
  expect(await demo.exited).toBe(0);
  expect(demo.stderr).toContain('Every patient is SYNTHETIC');
  expect(demo.stdout).toMatch(/^Ward board: http:\/\/127\.0\.0\.1:\d+$/m);
  for (const kind of ['mortality', 'potassium', 'postop'])
    expect(demo.stdout).toMatch(new RegExp(`SYNTHETIC-\\w+ +${kind} .* raised`));
});

test('the demo serves its board until it is interrupted', async () => {
  const demo = launch('demo', '--http-port', '0');
  const client = new Client(await until(() => /Ward board: (\S+)\n/.exec(demo.stdout)?.[1]));
  await until(async () => (await client.snapshot()).patients.some(({ alerts }) => alerts.length > 0));
  expect((await client.status()).mode).toBe('demo');
  expect(await demo.end('SIGINT')).toBe(0);
});
