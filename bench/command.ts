import { type SpawnOptions, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../schemas';

export const CLI = join(PACKAGE_ROOT, 'dist/services/cli/main.js');

const REPORT_PEAK = 'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))';

/** What a process may use. Past either, it is killed. */
export interface Caps {
  heapMegabytes: number;
  seconds: number;
}

export function capped(caps?: Caps): Pick<SpawnOptions, 'env' | 'timeout' | 'killSignal'> {
  if (!caps) return {};
  const env = { ...process.env, NODE_OPTIONS: `--max-old-space-size=${caps.heapMegabytes}` };
  return { env, timeout: 1000 * caps.seconds, killSignal: 'SIGKILL' };
}

export interface Finished {
  /** Null where it was killed. */
  status: number | null;
  stderr: string;
  seconds: number;
  /** The peak of its resident memory. */
  megabytes: number;
}

/** Runs `vitalgate` as a user would, start-up included, and drops its standard output. */
export function tryCommand(args: string[], caps?: Caps): Finished {
  const started = performance.now();
  const { status, stderr } = spawnSync(process.execPath, ['--import', REPORT_PEAK, CLI, ...args], {
    encoding: 'utf8',
    stdio: ['ignore', 'ignore', 'pipe'],
    ...capped(caps),
  });
  const seconds = (performance.now() - started) / 1000;
  const peaks = [...stderr.matchAll(/^peak (\d+)$/gm)].map(([, kilobytes]) => Number(kilobytes) / 1024);
  return { status, stderr: stderr.replace(/^peak \d+\n/gm, ''), seconds, megabytes: peaks.at(-1) ?? NaN };
}

export function command(...args: string[]): Finished {
  const finished = tryCommand(args);
  if (finished.status !== 0) throw new Error(`vitalgate ${args.join(' ')}\n${finished.stderr}`);
  return finished;
}

/** The number before `words` in a command's summary. */
export function countOf(words: string, { stderr }: Finished): number {
  return Number(new RegExp(`([\\d,]+) ${words}`).exec(stderr)?.[1].replaceAll(',', ''));
}

export async function withFolder<Result>(work: (folder: string) => Result | Promise<Result>): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), 'vitalgate-bench-'));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
