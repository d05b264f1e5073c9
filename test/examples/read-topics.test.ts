import { execFile, spawn } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { PACKAGE_ROOT } from '../../schemas';
import { startServe } from '../guarantees/live';
import { afterTest, LOGS, publish, read, until } from '../logs';
import { potassium } from '../services/dashboard/scenes';

const run = promisify(execFile);

test('the Python example reads alerts from Kafka with stock libraries', async () => {
  const environment = join(PACKAGE_ROOT, '.cache', 'examples', 'python');
  const python = join(environment, 'bin', 'python');
  await run('python3', ['-m', 'venv', environment]);
  await run(python, ['-m', 'pip', 'install', '--quiet', '-r', join(PACKAGE_ROOT, 'examples', 'requirements.txt')]);

  const options = await LOGS.kafka();
  const server = await startServe(options, 'critical-results');
  await publish(server, [potassium('Zoë', 6.1)]);
  const [alert] = await read(server, 'alerts.potassium', 1);

  const script = join(PACKAGE_ROOT, 'examples', 'read_topics.py');
  const child = spawn(python, [script, options.kafka.join(), `${options.topicPrefix}alerts.potassium`], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  afterTest(() => child.kill('SIGKILL'));
  const lines = [];
  createInterface(child.stdout).on('line', (line) => lines.push(JSON.parse(line)));
  await until(() => lines.length > 0 || child.exitCode !== null);
  expect(lines).toMatchObject([{ id: alert.id, patient: 'Zoë', severity: 'critical', reasons: [{ value: 6.1 }] }]);
  expect(Date.parse(lines[0].time)).toBe(alert.time);
});
