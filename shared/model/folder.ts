import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { PACKAGE_ROOT } from '../../schemas';
import { messageOf, UserError } from '../errors';
import { readJsonFile } from '../json-file';
import { decodeTensors, encodeTensors, type Floats } from './safetensors';

const FOLDER_FORMAT = 1;
const MANIFEST = 'model.json';
const WEIGHTS = 'weights.safetensors';
const CARD = 'card.md';
const UNFINISHED = '.new';

const envelope = z.looseObject({ format: z.number(), kind: z.string(), weightsSha256: z.string() });

export interface ModelFolder<Manifest> {
  /** The kind and a digest of the manifest and the weights, so that any change to either gives a new id. */
  id: string;
  manifest: Manifest;
  tensors: Record<string, Floats>;
}

export function shippedModel(kind: string): string {
  return join(PACKAGE_ROOT, 'models', kind);
}

function sha256(data: Buffer | string): string {
  return createHash('sha256').update(data).digest('hex');
}

/** Returns the model's id. */
export function writeModelFolder(
  folder: string,
  kind: string,
  manifest: object,
  tensors: Record<string, Floats>,
): string {
  const weights = encodeTensors(tensors);
  const json = { format: FOLDER_FORMAT, kind, weightsSha256: sha256(weights), ...manifest };
  // A line for each field, or for each item of a list, keeps the file short and its changes readable.
  const lines = Object.entries(json).map(([name, value]: [string, unknown]) =>
    Array.isArray(value)
      ? `  "${name}": [\n${value.map((item) => `    ${JSON.stringify(item)}`).join(',\n')}\n  ]`
      : `  "${name}": ${JSON.stringify(value)}`,
  );
  mkdirSync(folder, { recursive: true });
  // A full disk must leave the model that was there.
  writeFileSync(join(folder, WEIGHTS + UNFINISHED), weights);
  writeFileSync(join(folder, MANIFEST + UNFINISHED), `{\n${lines.join(',\n')}\n}\n`);
  for (const name of [MANIFEST, WEIGHTS]) renameSync(join(folder, name + UNFINISHED), join(folder, name));
  return idOf(kind, json);
}

function idOf(kind: string, json: unknown): string {
  return `${kind}-${sha256(JSON.stringify(json)).slice(0, 12)}`;
}

export function isModelFile(name: string): boolean {
  return [MANIFEST, WEIGHTS, CARD].some((file) => name === file || name === file + UNFINISHED);
}

/** Whether a folder holds no model, or one of this kind. */
export function mayReplace(folder: string, kind: string): boolean {
  if (!existsSync(join(folder, MANIFEST))) return !existsSync(join(folder, WEIGHTS));
  return envelope.safeParse(readJsonFile(join(folder, MANIFEST), 'model')).data?.kind === kind;
}

export function writeCard(folder: string, card: string): void {
  writeFileSync(join(folder, CARD), card);
}

export function damagedModel(folder: string, cause: string): UserError {
  return new UserError(`the model folder ${folder} is damaged: ${cause}. Copy it again, or train a new one.`);
}

export function readModelFolder<Manifest>(
  folder: string,
  kind: string,
  schema: z.ZodType<Manifest>,
): ModelFolder<Manifest> {
  function read(name: string): Buffer {
    try {
      return readFileSync(join(folder, name));
    } catch (error) {
      throw new UserError(`cannot read the model in ${folder}: ${messageOf(error)}`);
    }
  }

  function parse<T>(shape: z.ZodType<T>, value: unknown): T {
    const result = shape.safeParse(value);
    if (result.success) return result.data;
    const [{ path, message }] = result.error.issues;
    throw damagedModel(folder, [MANIFEST, path.join('.'), message].filter(Boolean).join(': '));
  }

  const json = readJsonFile(join(folder, MANIFEST), 'model');
  const found = parse(envelope, json);
  if (found.format !== FOLDER_FORMAT) {
    throw new UserError(`the model in ${folder} has format ${found.format}, and this release reads ${FOLDER_FORMAT}`);
  }
  if (found.kind !== kind)
    throw new UserError(`${folder} holds a ${found.kind} model, where a ${kind} model is needed`);
  const weights = read(WEIGHTS);
  if (sha256(weights) !== found.weightsSha256) throw damagedModel(folder, `${WEIGHTS} does not match its checksum`);
  return { id: idOf(kind, json), manifest: parse(schema, json), tensors: decodeTensors(weights) };
}
