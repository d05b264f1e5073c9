import type { EncoderSource } from '../../shared/text/encoder';
import type { Fetching } from '../../shared/text/hub';
import { bar, Progress } from './progress';

export interface EncoderOptions {
  encoder?: string;
  encoderCache?: string;
}

/** Shows on standard error what is being fetched. */
export function fetchingFor({ encoderCache }: EncoderOptions): Fetching {
  const progress = new Progress();
  let last = '';
  const onProgress = (name: string, done: number): void => {
    if (name !== last && !process.stderr.isTTY) console.error(`Fetching ${name}`);
    last = name;
    if (done < 1) progress.show(() => `Fetching ${name} ${bar(done)}`);
    else progress.clear();
  };
  return { encoderCache, onProgress };
}

/** Opens a model's encoder from the cache, or from where --encoder says. */
export function encoderSource(options: EncoderOptions): EncoderSource {
  return async (setting) =>
    (await import('../../shared/text/encoder')).openEncoder(setting, fetchingFor(options), options.encoder);
}
