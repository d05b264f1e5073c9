import type { z } from 'zod';
import type { Inputs } from '../cases/case';
import { RiskModel, riskManifestSchema } from '../cases/model';
import { Tagger, type TaggerManifest, taggerSchema } from '../entities/tagger';
import { DIAGNOSIS, OPERATION_BOOKED } from '../events/narrative';
import { type ModelFolder, readModelFolder, shippedModel } from '../model/folder';
import { underPrefix } from '../model/safetensors';
import { weightsOf } from '../tensorflow/layers';
import type { Encoder, EncoderSource } from '../text/encoder';
import { PostopNetwork } from './network';
import { type PostopRecipe, postopRecipeSchema } from './recipe';
import { findClauses } from './texts';

export const POSTOP = 'postop';
export const TAGGER_PREFIX = 'tagger.';

const manifestSchema = riskManifestSchema.extend({ recipe: postopRecipeSchema, tagger: taggerSchema.nullable() });
export type PostopManifest = z.infer<typeof manifestSchema>;

export type TaggerFolder = Omit<ModelFolder<TaggerManifest>, 'id'>;

const NAMES_DIAGNOSIS = /diag|dx|诊断/;
const NAMES_OPERATION = /^op|oper|proc|surg|术/;

/** The event type of each text column: one is the operation, one the diagnosis, and any other a type of its own. */
export function postopTextTypes(columns: string[]): string[] {
  const operation = columns.find((column) => NAMES_OPERATION.test(column) && !NAMES_DIAGNOSIS.test(column));
  const diagnosis =
    columns.find((column) => NAMES_DIAGNOSIS.test(column)) ?? columns.find((column) => column !== operation);
  return columns.map((column) => (column === operation ? OPERATION_BOOKED : column === diagnosis ? DIAGNOSIS : column));
}

export function readPostopFolder(path: string = shippedModel(POSTOP)): ModelFolder<PostopManifest> {
  return readModelFolder(path, POSTOP, manifestSchema);
}

export function taggerIn({ manifest, tensors }: ModelFolder<PostopManifest>): TaggerFolder | undefined {
  return manifest.tagger ? { manifest: manifest.tagger, tensors: underPrefix(TAGGER_PREFIX, tensors) } : undefined;
}

/** A tagger on the same frozen encoder shares its work, so that a diagnosis is read once. */
export async function postopNetwork(
  { inputs, recipe, encoder }: { inputs: Inputs; recipe: PostopRecipe; encoder: Encoder },
  folder: TaggerFolder | undefined,
  source: EncoderSource,
): Promise<PostopNetwork> {
  if (!folder) return new PostopNetwork(inputs, recipe, encoder, findClauses);
  const { encoder: wanted, tags } = folder.manifest;
  const isSame = (['fingerprint', 'layers', 'frozen'] as const).every((key) => wanted[key] === encoder.setting[key]);
  const tagger = new Tagger(isSame ? encoder : await source(wanted), tags);
  const weights = weightsOf(folder.tensors);
  return new PostopNetwork(inputs, recipe, encoder, (texts) => tagger.entitiesOf(texts, weights));
}

export async function loadPostop(path: string | undefined, source: EncoderSource): Promise<RiskModel> {
  const folder = readPostopFolder(path);
  const { manifest } = folder;
  const parts = { inputs: manifest, recipe: manifest.recipe, encoder: await source(manifest.encoder) };
  return new RiskModel(folder, await postopNetwork(parts, taggerIn(folder), source));
}
