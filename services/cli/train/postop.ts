import { cohortOf } from '../../../shared/cases/cohort';
import { ENTITIES, taggerSchema } from '../../../shared/entities/tagger';
import { DIAGNOSIS } from '../../../shared/events/narrative';
import { readModelFolder } from '../../../shared/model/folder';
import { readRecipeChanges } from '../../../shared/model/recipe';
import { withPrefix } from '../../../shared/model/safetensors';
import { knownSource } from '../../../shared/postop/cohorts/known';
import {
  POSTOP,
  postopNetwork,
  postopTextTypes,
  readPostopFolder,
  TAGGER_PREFIX,
  type TaggerFolder,
  taggerIn,
} from '../../../shared/postop/model';
import { POSTOP_RECIPE, postopRecipeSchema } from '../../../shared/postop/recipe';
import type { Encoder } from '../../../shared/text/encoder';
import { encoderSource } from '../encoders';
import { outputFolder } from './output-folder';
import { type CaseOptions, readTables, textsIn, trainAndWrite } from './risks';
import { encoderToTrain } from './text-training';

const ABOUT_SHIPPED_TAGGER =
  'The tagger that finds the diseases in a diagnosis was trained on the NCBI disease corpus (Doğan et al., 2014).';

/** The one that is named, or else the shipped model's if it stands on the same encoder. */
function taggerFor(path: string | undefined, { setting }: Encoder): TaggerFolder | undefined {
  if (path !== undefined) return readModelFolder(path, ENTITIES, taggerSchema);
  const shipped = taggerIn(readPostopFolder());
  return shipped?.manifest.encoder.fingerprint === setting.fingerprint ? shipped : undefined;
}

export async function trainPostop(paths: string[], options: CaseOptions): Promise<void> {
  const out = outputFolder(options, POSTOP);
  const recipe = { ...POSTOP_RECIPE, ...readRecipeChanges(options.recipe, postopRecipeSchema) };
  const source = (await knownSource(paths, options)) ?? (await readTables(paths, options));
  const cohort = cohortOf(source, postopTextTypes);
  const { inputs } = cohort;
  const encoder = await encoderToTrain(textsIn(cohort), recipe, options);

  const hasEntities = recipe.entities > 0 && inputs.texts.some(({ type }) => type === DIAGNOSIS);
  const tagger = hasEntities ? taggerFor(options.tagger, encoder) : undefined;
  if (hasEntities && !tagger) cohort.notes.push('With no --tagger, each clause of a diagnosis is an entity.');
  const about = [...source.about, ...(tagger && options.tagger === undefined ? [ABOUT_SHIPPED_TAGGER] : [])];
  const network = await postopNetwork(
    { inputs, recipe, encoder },
    tagger,
    encoderSource({ encoderCache: options.encoderCache }),
  );
  const more = {
    manifest: { tagger: tagger?.manifest ?? null },
    tensors: withPrefix(TAGGER_PREFIX, tagger?.tensors ?? {}),
  };
  const purpose = 'It predicts what follows an operation, from what is known before it.';
  trainAndWrite({ kind: POSTOP, out, purpose, about, cohort, encoder, network, recipe, more }, options);
}
