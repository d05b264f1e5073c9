import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { promisify } from 'node:util';
import { PACKAGE_ROOT } from '../schemas';
import { MINUTE_MS } from '../shared/time';
import type { Host, HostedServer, ServerPlan } from './host';
import { findJars, findJava, findRedis, type Program } from './programs';

const JAVA_OPTIONS = ['-Xmx512m', '-XX:+UseSerialGC', '-XX:-UsePerfData'];

function kafkaJars(): Promise<string> {
  return findJars('kafka', join(PACKAGE_ROOT, 'infra', 'kafka', 'pom.xml'));
}

export const localProcesses: Host = {
  bind: '127.0.0.1',

  async kafka(plan, formatting) {
    const java = await findJava();
    const options = [
      ...JAVA_OPTIONS,
      ...(plan.longRunning ? [] : ['-XX:TieredStopAtLevel=1']),
      '-cp',
      await kafkaJars(),
    ];
    const format = ['kafka.tools.StorageTool', 'format', '-c', plan.configuration, ...formatting];
    await promisify(execFile)(java.file, [...options, ...format], { env: java.env });
    return processServer(java, [...options, 'kafka.Kafka', plan.configuration], plan);
  },

  async redis(plan) {
    return processServer(await findRedis(), [plan.configuration], plan);
  },
};

function processServer({ file, env }: Program, args: string[], plan: ServerPlan): HostedServer {
  const log = `${plan.configuration}.log`;
  let child: ChildProcess | undefined;
  const isRunning = (): boolean => child?.exitCode === null && child.signalCode === null;
  const killNow = (): void => void child?.kill('SIGKILL');

  async function end(signal: NodeJS.Signals): Promise<void> {
    if (child && isRunning()) {
      child.kill(signal);
      await once(child, 'exit');
    }
    process.off('exit', killNow);
  }

  return {
    async start() {
      const output = openSync(log, 'w');
      child = spawn(file, args, { env, cwd: plan.folder, stdio: ['ignore', output, output] });
      closeSync(output);
      process.on('exit', killNow);
      await once(child, 'spawn');
      const deadline = Date.now() + 2 * MINUTE_MS;
      while (!plan.ready.test(readFileSync(log, 'utf8'))) {
        if (!isRunning() || Date.now() > deadline) {
          throw new Error(`${file} did not start:\n${readFileSync(log, 'utf8').slice(-3000)}`);
        }
        await pause(50);
      }
    },
    stop: () => end('SIGTERM'),
    kill: () => end('SIGKILL'),
    remove: () => end('SIGKILL'),
  };
}
