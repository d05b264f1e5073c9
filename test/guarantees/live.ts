import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../../schemas';
import { serve } from '../../services/cli/serve';
import { createStages } from '../../services/cli/stages';
import { isOpen } from '../../shared/alerts/ledger';
import { checkMessage } from '../../shared/events/check';
import { chain } from '../../shared/stage/chain';
import { afterTest, read, temporaryFolder, until } from '../logs';

const OUTPUTS = ['risk-scores', 'alerts.mortality', 'alerts.potassium'];
export const START = Date.UTC(2024, 0, 1);

export function flags(options) {
  return Object.entries(options).flatMap(([name, value]) => [
    `--${name.replace(/[A-Z]/g, '-$&').toLowerCase()}`,
    String(value),
  ]);
}

export const BUILT_CLI = join(PACKAGE_ROOT, 'dist/services/cli');

/** Runs the built command line in a process of its own. */
export function launch(...args) {
  return launchNode(join(BUILT_CLI, 'main.js'), ...args);
}

export function launchNode(...args) {
  const child = spawn(process.execPath, args);
  const running = { child, stdout: '', stderr: '', exited: once(child, 'close').then(([code]) => code) };
  for (const stream of ['stdout', 'stderr'])
    child[stream].setEncoding('utf8').on('data', (text) => (running[stream] += text));
  running.end = (signal) => (child.kill(signal), running.exited);
  afterTest(() => running.end('SIGKILL'));
  return running;
}

/** On Kafka, the dashboard would otherwise write in the working directory. */
const dashboardFolder = ({ kafka }) => kafka && { dashboardData: temporaryFolder() };

export function launchServe(options, ...services) {
  const server = launch(
    'serve',
    ...services,
    ...flags({ httpPort: 0, without: 'postop', ...dashboardFolder(options), ...options }),
  );
  server.url = () =>
    until(() => {
      if (server.child.exitCode !== null) throw new Error(`serve ended: ${server.stderr}`);
      return /"url":"(.*?)"/.exec(server.stderr)?.[1];
    });
  return server;
}

/** What `replay` gives for these messages, by topic. */
export function replayed(messages, options = {}) {
  const outputs = Object.fromEntries(OUTPUTS.map((topic) => [topic, []]));
  const listeners = Object.fromEntries(OUTPUTS.map((topic) => [topic, (record) => outputs[topic].push(record)]));
  const stages = createStages(options);
  const chains = new Map();
  for (const message of messages) {
    if (!chains.has(message.patient)) chains.set(message.patient, chain(stages, message.patient, listeners));
    chains.get(message.patient)(checkMessage(message, () => {}));
  }
  return outputs;
}

/** As JSON, by patient and by the stage that wrote them: the orders that a log keeps. */
export function streams(records) {
  const grouped = {};
  for (const record of records)
    (grouped[`${record.patient} ${record.basis ?? ''}`] ??= []).push(JSON.stringify(record, sortKeys));
  return grouped;
}

function sortKeys(_, value) {
  return value && typeof value === 'object' && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;
}

/** Waits until every topic holds as much as `expected`, stops the workers so that nothing more can come, and compares. */
export async function expectPublished(log, expected, stop) {
  for (const topic of OUTPUTS) await read(log, topic, expected[topic].length);
  await stop();
  for (const topic of OUTPUTS) {
    const [actual, wanted] = [streams(await read(log, topic)), streams(expected[topic])];
    expect(Object.keys(actual).sort()).toEqual(Object.keys(wanted).sort());
    for (const key in wanted) expect(actual[key]).toEqual(wanted[key]);
  }
}

/** Starts `serve` in this process. */
export async function startServe(options, ...services) {
  const server = await serve(
    { httpPort: 0, logLevel: 'silent', without: ['postop'], ...dashboardFolder(options), ...options },
    services,
  );
  afterTest(() => server.stop());
  return server;
}

/** Waits until the published mortality alerts are what each patient's last score calls for, and checks their lives. */
export async function expectAlertsToFollow(log, scores) {
  const bands = new Map(scores.map(({ patient, bands }) => [patient, bands?.mortality ?? 'low']));
  const alerts = await until(async () => {
    const all = await read(log, 'alerts.mortality');
    const open = [...new Map(all.map((alert) => [alert.id, alert])).values()].filter(isOpen);
    const follows = ([patient, band]) =>
      band === 'watch' || open.filter((alert) => alert.patient === patient).length === (band === 'low' ? 0 : 1);
    return [...bands].every(follows) && all;
  });
  const revisions = new Map();
  for (const { id, revision, status } of alerts) {
    expect([revision, status === 'raised']).toEqual([(revisions.get(id) ?? 0) + 1, !revisions.has(id)]);
    revisions.set(id, revision);
  }
  return alerts;
}
