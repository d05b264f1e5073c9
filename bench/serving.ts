import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePorts } from '../infra/servers';
import type { ClinicalMessage } from '../schemas/records';
import type { Log } from '../services/cli/open-log';
import { type Caps, capped, CLI } from './command';

/** Sums one of the server's metrics over its labels. It is 0 until the server has it. */
export type Metric = (name: string) => Promise<number>;

/** Runs `vitalgate serve` as a process of its own while `work` lasts. */
export async function withServe<Result>(
  flags: string[],
  work: (metric: Metric, url: string) => Promise<Result>,
  caps?: Caps,
): Promise<Result> {
  const [port] = await freePorts(1);
  const args = ['serve', ...flags, '--http-port', String(port), '--log-level', 'error'];
  const child = spawn(process.execPath, [CLI, ...args], { stdio: 'inherit', ...capped(caps) });
  const exited = once(child, 'exit');
  try {
    return await work(async (name) => {
      if (child.exitCode !== null || child.signalCode !== null) throw new Error('serve has ended');
      const response = await fetch(`http://127.0.0.1:${port}/metrics`).catch(() => undefined);
      const samples = ((await response?.text()) ?? '').matchAll(new RegExp(`^${name}(?!\\w)\\S* (\\S+)$`, 'gm'));
      return [...samples].reduce((sum, [, value]) => sum + Number(value), 0);
    }, `http://127.0.0.1:${port}`);
  } finally {
    child.kill('SIGTERM');
    await exited;
  }
}

export async function untilReady(metric: Metric): Promise<void> {
  while ((await metric('vitalgate_ready')) === 0) await sleep(250);
}

export function publishTo({ transport, wire }: Log, messages: ClinicalMessage[]): Promise<unknown> {
  const codec = wire['clinical-events'];
  return Promise.all(messages.map((each) => transport.publish('clinical-events', each.patient, codec.encode(each))));
}

/** Sends a text as it is, and anything else as JSON. Resolves to the status. */
export async function post(url: string, value: unknown): Promise<number> {
  const body = typeof value === 'string' ? value : JSON.stringify(value);
  const response = await fetch(url, { method: 'POST', headers: { 'content-type': 'application/json' }, body });
  await response.arrayBuffer();
  return response.status;
}
