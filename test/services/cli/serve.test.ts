import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePorts } from '../../../infra/servers';
import { flags, launch, launchServe } from '../../guarantees/live';
import { connect, LOGS, read, temporaryFolder, until } from '../../logs';

function table() {
  const file = join(temporaryFolder(), 'events.csv');
  const rows = [
    'patient,time,type,value',
    'secret-1,2024-01-01T08:00:00Z,heart-rate,80',
    'secret-1,2024-01-01T10:00:00Z,potassium,6.5',
    'secret-2,2024-01-01T09:00:00Z,heart-rate,70',
    'secret-2,2124-01-01T09:00:00Z,heart-rate,75',
  ];
  writeFileSync(file, rows.join('\n'));
  return file;
}

test.each(Object.keys(LOGS))(
  'on %s, replay feeds serve and tail prints its alerts, and no patient is logged',
  async (kind) => {
    const { redis, ...options } = await LOGS[kind]();
    const server = launchServe({ ...options, ...(redis && { redis }), logLevel: 'debug' });
    const url = await server.url();
    await until(async () => (await fetch(`${url}/readyz`)).ok);
    const tail = launch('tail', 'alerts.potassium', '--from-beginning', ...flags(options));

    expect(await launch('replay', table(), ...flags(options)).exited).toBe(0);
    await until(() => tail.stdout.endsWith('\n'));
    expect(JSON.parse(tail.stdout)).toMatchObject({ patient: 'secret-1', time: '2024-01-01T10:00:00.000Z' });

    const metrics = await until(async () => {
      const text = await (await fetch(`${url}/metrics`)).text();
      return (
        text.includes(
          'vitalgate_alerts_total{kind="potassium",basis="measured",status="raised",severity="critical"} 1',
        ) && text
      );
    });
    for (const name of [
      'lag_offsets{',
      'alert_latency_seconds_count',
      'helstm_gates_open_total',
      'helstm_rewinds_total',
    ]) {
      expect(metrics).toContain(`\nvitalgate_${name}`);
    }
    expect(await server.end('SIGTERM')).toBe(0);
    expect(server.stderr + metrics).not.toContain('secret');
  },
);

test('replay --speed publishes all patients in the order in which their messages became known', async () => {
  const options = await LOGS.embedded();
  expect(await launch('replay', table(), '--speed', '100000', ...flags(options)).exited).toBe(0);
  const messages = await read(await connect(options), 'clinical-events');
  expect(messages.map(({ patient }) => patient.at(-1)).join('')).toBe('1212');
});

test('a second serve is refused the folder, but not once the first is killed', async () => {
  const options = await LOGS.embedded();
  const first = launchServe(options);
  await first.url();
  const second = launchServe(options);
  expect(await second.exited).toBe(1);
  expect(second.stderr).toMatch(/^vitalgate: another serve is using/);
  await first.end('SIGKILL');
  await launchServe(options).url();
});

test('while it waits for brokers, serve is alive and not ready, and can be stopped', async () => {
  const [httpPort, absent] = await freePorts(2);
  const server = launchServe({ httpPort, kafka: `127.0.0.1:${absent}`, redis: `redis://127.0.0.1:${absent}` });
  await until(() => server.stderr.includes('waiting for'));
  const status = async (path) => (await fetch(`http://127.0.0.1:${httpPort}${path}`)).status;
  expect([await status('/healthz'), await status('/readyz')]).toEqual([200, 503]);
  expect(await server.end('SIGTERM')).toBe(0);
});

test.each([
  [['helstn'], /"helstn" is not a service/],
  [['helstm'], /without --kafka, one process runs every service/],
  [['--kafka', '127.0.0.1:9092'], /needs --redis/],
  [['--host', '0.0.0.0'], /needs --access/],
])('serve %j says what is wrong', async (args, message) => {
  const server = launch('serve', '--data', temporaryFolder(), ...args);
  expect(await server.exited).toBe(1);
  expect(server.stderr).toMatch(message);
});
