import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../../shared/errors';
import { isModelFile, mayReplace } from '../../../shared/model/folder';
import { SEEN_FILE } from '../../../shared/model/seen-patients';

export const CHECKPOINTS = 'checkpoints';
/** A run's checkpoints are in a folder that is named by this many hexadecimal digits. */
export const RUN_DIGITS = 16;

/** The folder that training is to write, which must be new, empty or hold a model of the same kind. */
export function outputFolder({ out }: { out?: string }, kind: string): string {
  if (out === undefined) throw new UserError('name the folder to write the model to, with --out DIR');
  if (!existsSync(out)) return out;
  if (statSync(out).isFile()) throw new UserError(`${out} is a file; name a folder with --out`);
  const isOwn = (name: string): boolean =>
    name === CHECKPOINTS ? readdirSync(join(out, name)).every(isRun) : isModelFile(name) || name === SEEN_FILE;
  const foreign = readdirSync(out).find((name) => !isOwn(name));
  if (foreign) throw new UserError(`${out} holds ${foreign}, so it is no model folder; name another with --out`);
  if (!mayReplace(out, kind))
    throw new UserError(`${out} holds a model that is no ${kind} model; name another with --out`);
  return out;
}

const isRun = (name: string): boolean => name.length === RUN_DIGITS && /^[0-9a-f]+$/.test(name);
