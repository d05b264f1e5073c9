import { join } from 'node:path';
import { riskFigures } from '../shared/cases/card';
import { type Cohort, cohortOf } from '../shared/cases/cohort';
import { trainRisks } from '../shared/cases/train';
import { knownSource } from '../shared/postop/cohorts/known';
import { loadPostop, postopNetwork, postopTextTypes, readPostopFolder, taggerIn } from '../shared/postop/model';
import type { PostopNetwork } from '../shared/postop/network';
import { POSTOP_RECIPE, type PostopRecipe } from '../shared/postop/recipe';
import { Random } from '../shared/random';
import { type EncoderSource, openEncoder } from '../shared/text/encoder';
import { command } from './command';
import { Comparison } from './text/compare';
import { plainNetwork } from './text/plain-network';
import { tabularDesign } from './text/tabular';
import { timeEach } from './text/timing';

const TIMED_CASES = 220;

const ABLATIONS: Record<string, Partial<PostopRecipe>> = {
  'Without the entities': { entities: 0 },
  'Without the whole texts': { coarse: false },
  'Without any text': { entities: 0, coarse: false },
};

const source: EncoderSource = (setting) => openEncoder(setting, {});

async function cohortIn(folder: string): Promise<Cohort> {
  const known = await knownSource([folder], {});
  if (!known) throw new Error(`${folder} holds no known data set`);
  return cohortOf(known, postopTextTypes);
}

/** The paper's comparisons and ablations on VitalDB, and its other two outcomes on the eICU demo. */
export async function run(data: string): Promise<void> {
  const shipped = readPostopFolder();
  const encoder = await source(shipped.manifest.encoder);
  const networkFor = ({ inputs }: Cohort, changes = {}): Promise<PostopNetwork> =>
    postopNetwork({ inputs, recipe: { ...POSTOP_RECIPE, ...changes }, encoder }, taggerIn(shipped), source);

  const eicu = await cohortIn(join(data, 'eicu-demo'));
  console.log(
    `eICU demo\n\n${riskFigures(trainRisks(eicu, await networkFor(eicu), POSTOP_RECIPE, { random: new Random(1) }))}\n`,
  );

  const vitaldb = await cohortIn(join(data, 'vitaldb'));
  const comparison = new Comparison(vitaldb);
  comparison.add("The paper's network alone", await networkFor(vitaldb), POSTOP_RECIPE, { blendTitle: 'Vitalgate' });
  for (const [title, changes] of Object.entries(ABLATIONS))
    comparison.add(title, await networkFor(vitaldb, changes), POSTOP_RECIPE);
  for (const kind of ['Wide & Deep', 'TabTransformer'] as const)
    comparison.add(kind, plainNetwork(tabularDesign(vitaldb.inputs, kind)), POSTOP_RECIPE);
  comparison.addPeers(['Logistic regression', 'XGBoost', 'Logistic regression, with n-grams', 'XGBoost, with n-grams']);
  comparison.print('VitalDB, ICU admission');
}

/** The shipped model on cases whose diagnosis is new to it, one at a time, and `predict` on all of VitalDB. */
export async function speed(data: string): Promise<void> {
  const { rows } = await cohortIn(join(data, 'vitaldb'));
  const model = await loadPostop(undefined, source);
  const different = [...new Map(rows.map((row) => [row.cell('dx'), model.read(row)])).values()];
  console.log(`One case: ${timeEach(different.slice(0, TIMED_CASES), (each) => model.risks([each]))}.`);
  const explained = timeEach(different.slice(-TIMED_CASES), (each) => [
    model.risks([each]),
    model.explain(each, 0),
    model.attentionOf(each),
  ]);
  console.log(`With its reasons and attention: ${explained}.`);

  const { seconds } = command('predict', 'postop', join(data, 'vitaldb', 'clinical_data.csv'));
  console.log(`predict, with its start: ${(rows.length / seconds).toFixed(0)} rows a second.`);
}
