/** Finds Java, Kafka's jars and Redis, or fetches them into the cache folder. Nothing here needs root. */
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { PACKAGE_ROOT } from '../schemas';
import { UserError } from '../shared/errors';

const run = promisify(execFile);

const CACHE = join(PACKAGE_ROOT, '.cache', 'servers');

export interface Program {
  file: string;
  env: NodeJS.ProcessEnv;
}

export async function findJava(): Promise<Program> {
  const java = onPath('java');
  const version = java && (await run(java.file, ['-version']).catch(() => undefined))?.stderr.match(/version "(\d+)/);
  if (java && Number(version?.[1]) >= 17) return java;
  return (await fromConda('java', 'openjdk>=17')) ?? missing('Java 17 or later');
}

export async function findRedis(): Promise<Program> {
  const name = 'redis-server';
  return onPath(name) ?? (await fromConda(name, name)) ?? (await fromDebian(name)) ?? missing(name);
}

/** For the browser tests. CHROMIUM names a browser that is not on the PATH. */
export async function findChromium(): Promise<Program> {
  const places = [process.env.CHROMIUM, '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome'];
  const file = places.find((place) => place && existsSync(place));
  if (file) return { file, env: process.env };
  const installed = ['chromium', 'chromium-browser', 'google-chrome'].map(onPath).find(Boolean);
  if (installed) return installed;
  // Debian's own launcher looks for the browser where it would have been installed.
  const unpacked = await fromDebian('chromium').catch(() => undefined);
  const browser = unpacked && join(unpacked.file, '../../lib/chromium/chromium');
  if (browser && existsSync(browser)) return { ...unpacked, file: browser };
  throw new UserError('The browser tests need Chromium. Install it, or set CHROMIUM to the path of Chrome.');
}

/** The class path of a Maven project's dependencies. */
export async function findJars(name: string, pom: string): Promise<string> {
  const folder = await cached(name, async (target) => {
    const maven = onPath('mvn') ?? (await fromConda('mvn', 'maven')) ?? missing('Maven');
    const goal = ['dependency:copy-dependencies', '-DincludeScope=runtime', `-DoutputDirectory=${target}`];
    await run(maven.file, ['-q', '-B', '-f', pom, ...goal], { env: maven.env });
  });
  return join(folder, '*');
}

function missing(what: string): never {
  throw new UserError(`Kafka and Redis cannot start on this machine. Install ${what}, or start Docker.`);
}

function onPath(name: string): Program | undefined {
  const files = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name));
  const file = files.find((candidate) => existsSync(candidate));
  return file === undefined ? undefined : { file, env: process.env };
}

async function fromConda(name: string, specification: string): Promise<Program | undefined> {
  const conda = onPath('micromamba') ?? onPath('mamba') ?? onPath('conda');
  if (!conda) return undefined;
  // An environment records its own path, so it is made in place.
  const prefix = join(CACHE, `conda-${name}`);
  const bin = join(prefix, 'bin');
  if (!existsSync(join(bin, name))) {
    await run(conda.file, ['create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', specification]);
  }
  return { file: join(bin, name), env: { ...process.env, PATH: [bin, process.env.PATH].join(delimiter) } };
}

/** Unpacks a package, and the libraries that it lacks, without installing them. */
async function fromDebian(name: string): Promise<Program | undefined> {
  if (!onPath('apt-get')) return undefined;
  const plan = await run('apt-get', ['--simulate', '--no-install-recommends', 'install', name]).catch(() => undefined);
  if (!plan) return undefined;
  const root = await cached(`debian-${name}`, async (cwd) => {
    await run('apt-get', ['download', ...(plan.stdout.match(/(?<=^Inst )\S+/gm) ?? [])], { cwd });
    for (const archive of await readdir(cwd)) await run('dpkg-deb', ['--extract', archive, '.'], { cwd });
  });
  // Some libraries keep their own in a subfolder, which they would find only once installed.
  const files = await readdir(root, { recursive: true, withFileTypes: true });
  const libraries = new Set(files.flatMap((file) => (/^lib.*\.so\b/.test(file.name) ? file.parentPath : [])));
  return {
    file: join(root, 'usr/bin', name),
    env: { ...process.env, LD_LIBRARY_PATH: [...libraries].join(delimiter) },
  };
}

/** A folder appears only when it is whole, so a run that was cut short, or two at once, do no harm. */
async function cached(name: string, fill: (folder: string) => Promise<void>): Promise<string> {
  const folder = join(CACHE, name);
  if (existsSync(folder)) return folder;
  await mkdir(CACHE, { recursive: true });
  const partial = await mkdtemp(`${folder}-`);
  try {
    await fill(partial);
    await rename(partial, folder).catch((error: unknown) => {
      if (!existsSync(folder)) throw error;
    });
  } finally {
    await rm(partial, { recursive: true, force: true });
  }
  return folder;
}
