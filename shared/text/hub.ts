import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { messageOf, UserError } from '../errors';
import { MINUTE_MS } from '../time';

const CHECKPOINT_FILES = ['config.json', 'tokenizer.json', 'model.safetensors'];

const HUB_NAME = /^(\w[\w.-]*\/)?\w[\w.-]*$/;
const SILENCE_LIMIT_MS = MINUTE_MS;

export interface Fetching {
  /** Where fetched encoders are kept. */
  encoderCache?: string;
  /** `done` runs from 0 to 1. */
  onProgress?: (name: string, done: number) => void;
  signal?: AbortSignal;
}

/** It may pass: the network comes back, or someone copies the files in. */
export class EncoderUnavailable extends UserError {}

/** The folder of an encoder: the one that is named, or else its copy in the cache, which is fetched once. */
export async function findEncoder(name: string, fetching: Fetching): Promise<string> {
  if (statSync(name, { throwIfNoEntry: false })?.isDirectory()) return name;
  const cache = fetching.encoderCache ?? join(homedir(), '.cache', 'vitalgate', 'encoders');
  const isOnHub = HUB_NAME.test(name);
  const folder = join(cache, isOnHub ? name : basename(name));
  for (const file of CHECKPOINT_FILES.filter((each) => !existsSync(join(folder, each)))) {
    try {
      if (!isOnHub) throw new Error('there is no such folder');
      await download(name, file, folder, fetching);
    } catch (error) {
      const cause = messageOf(error instanceof TypeError ? (error.cause ?? error) : error);
      throw new EncoderUnavailable(
        `cannot fetch the encoder ${name}: ${cause}. To work offline, put its ${CHECKPOINT_FILES.join(', ')} in ${folder}`,
      );
    }
  }
  return folder;
}

async function download(name: string, file: string, folder: string, { onProgress, signal }: Fetching): Promise<void> {
  const { HF_ENDPOINT: hub = 'https://huggingface.co', HF_TOKEN: token, HF_HUB_OFFLINE: offline = '' } = process.env;
  if (/^(1|true|yes|on)$/i.test(offline)) throw new Error('HF_HUB_OFFLINE is set');
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(new Error('the hub does not answer')), SILENCE_LIMIT_MS);
  // Another process may be fetching the same file, and neither may ever see half of one.
  const partial = join(folder, `.${randomUUID()}`);
  try {
    const { ok, status, headers, body } = await fetch(`${hub}/${name}/resolve/main/${file}`, {
      headers: token ? { authorization: `Bearer ${token}` } : {},
      signal: AbortSignal.any(signal ? [silence.signal, signal] : [silence.signal]),
    });
    if (!ok || !body) throw new Error(`the hub answers ${status} for ${file}`);
    mkdirSync(folder, { recursive: true });
    async function* counted(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
      let bytes = 0;
      for await (const chunk of chunks) {
        timer.refresh();
        onProgress?.(`${name}/${file}`, Math.min((bytes += chunk.length) / Number(headers.get('content-length')), 1));
        yield chunk;
      }
    }
    await writeFile(partial, counted(body));
    renameSync(partial, join(folder, file));
  } finally {
    clearTimeout(timer);
    if (existsSync(partial)) rmSync(partial);
  }
}
