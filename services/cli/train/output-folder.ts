import { existsSync, readdirSync, statSync } from 'node:fs';
import { UserError } from '../../../shared/errors';
import { isModelFile } from '../../../shared/model/folder';
import { SEEN_FILE } from '../../../shared/model/seen-patients';

export const CHECKPOINTS = 'checkpoints';

/** The folder that training is to write, which must be new, empty or a model's. */
export function outputFolder({ out }: { out?: string }): string {
  if (out === undefined) throw new UserError('name the folder to write the model to, with --out DIR');
  if (statSync(out, { throwIfNoEntry: false })?.isFile())
    throw new UserError(`${out} is a file; name a folder with --out`);
  const foreign =
    existsSync(out) &&
    readdirSync(out).find((name) => !isModelFile(name) && name !== SEEN_FILE && name !== CHECKPOINTS);
  if (foreign) throw new UserError(`${out} holds ${foreign}, so it is no model folder; name another with --out`);
  return out;
}
