import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../schemas';

export const BENCH_CACHE = join(PACKAGE_ROOT, '.cache', 'bench');

const ENVIRONMENT = join(BENCH_CACHE, 'python');

function pythonWith(packages: string[]): string {
  const python = join(ENVIRONMENT, 'bin', 'python');
  if (!existsSync(python)) execFileSync('python3', ['-m', 'venv', ENVIRONMENT]);
  execFileSync(python, ['-m', 'pip', 'install', '--quiet', '--disable-pip-version-check', ...packages]);
  return python;
}

/** Runs a peer from bench/peers, and returns the JSON that it prints. BENCH_PYTHON names a Python that has `packages`. */
export function runPeer(script: string, packages: string[], args: (string | number)[]): unknown {
  const python = process.env.BENCH_PYTHON ?? pythonWith(packages);
  const output = execFileSync(python, ['-B', join(PACKAGE_ROOT, 'bench', 'peers', script), ...args.map(String)], {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
    maxBuffer: 1 << 28,
    env: { ...process.env, ORT_DISABLE_TELEMETRY: '1' },
  });
  return JSON.parse(output);
}
