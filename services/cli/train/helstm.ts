import { mkdirSync } from 'node:fs';
import { UserError } from '../../../shared/errors';
import { resultsOf } from '../../../shared/evaluation/results';
import { resultTables } from '../../../shared/evaluation/tables';
import { formSchema } from '../../../shared/helstm/form';
import {
  buildModel,
  HELSTM,
  loadModel,
  type Manifest,
  type Model,
  RISKS,
  SHIPPED_MODEL,
} from '../../../shared/helstm/model';
import { modelCard } from '../../../shared/helstm/training/card';
import { Census } from '../../../shared/helstm/training/census';
import { Corpus, POPULATION } from '../../../shared/helstm/training/corpus';
import { rawOutputs, settleOutputs } from '../../../shared/helstm/training/outputs';
import { DEFAULT_RECIPE, FINE_TUNING, type Recipe, recipeSchema } from '../../../shared/helstm/training/recipe';
import type { Input } from '../../../shared/helstm/vocabulary';
import type { History } from '../../../shared/history/history';
import { writeCard, writeModelFolder } from '../../../shared/model/folder';
import { readRecipeChanges } from '../../../shared/model/recipe';
import { SeenPatients } from '../../../shared/model/seen-patients';
import { Random } from '../../../shared/random';
import { icuTest } from '../../../shared/stays/icu-units';
import { helstmStage } from '../../helstm/stage';
import { budgetOf, type BudgetOptions } from '../budget-options';
import type { HistoryCommandOptions } from '../history-options';
import { observeHistories } from '../observe-history';
import { Progress } from '../progress';
import { grouped, readHistories } from '../read-history';
import { removeCheckpoints, trainNetworks } from './networks';
import { outputFolder } from './output-folder';

export type TrainOptions = HistoryCommandOptions &
  BudgetOptions & { out?: string; seed: number; threads: number; recipe?: string; from?: string; icuUnits?: string[] };

const LEAST_PATIENTS = 20;

export async function trainHelstm(paths: string[], options: TrainOptions): Promise<void> {
  const { seed, icuUnits } = options;
  const out = outputFolder(options, HELSTM);
  const baseFolder = options.from === 'shipped' ? SHIPPED_MODEL : options.from;
  const base = baseFolder === undefined ? undefined : loadModel(baseFolder);
  const recipe = recipeFor(options.recipe, base);
  const seen = baseFolder === undefined ? new SeenPatients() : SeenPatients.inherit(baseFolder);
  const budget = budgetOf(options);

  await readHistories(paths, options, async (histories) => {
    mkdirSync(out, { recursive: true });
    const census = new Census(new Random(seed));
    const corpus = new Corpus(census, icuTest(icuUnits));
    const { numbers, seenByBase } = await readCorpus(histories, corpus, seen);
    const { examples, patients } = corpus;
    if (patients < Math.max(LEAST_PATIENTS, recipe.folds)) {
      throw new UserError(`training needs ${LEAST_PATIENTS} adult ICU patients or more, and the data has ${patients}`);
    }
    const inputs = withBaseInputs(census.inputs(recipe.leastStays, recipe.mostInputs), base);
    if (inputs.length === 0)
      throw new UserError(`no event type is in the stays of ${recipe.leastStays} patients or more`);
    console.error(
      `${grouped(examples.length)} stays, ${grouped(corpus.rows)} events, ${grouped(inputs.length)} inputs.`,
    );

    // A patient whom the base model knows can train, but cannot validate.
    const folds = new Random(seed)
      .shuffled(Array.from({ length: patients }, (_, patient) => patient % recipe.folds))
      .map((fold, patient) => (seenByBase.has(patient) ? -1 : fold));
    const kinds = census.kinds.map(({ type, category }) => ({ type, category }));
    const material = { corpusFile: corpus.file, kinds, inputs, recipe, base: base?.tensors };
    const networks = await trainNetworks({ material, examples, folds, seed, threads: options.threads, out });
    corpus.close();

    const form = formSchema.strip().parse(recipe);
    const raw = rawOutputs(examples, inputs, recipe);
    const manifest: Manifest = { form, population: POPULATION, outputs: raw, inputs };
    const stages = networks.heldOut.map(({ tensors }) =>
      helstmStage(buildModel({ id: HELSTM, manifest, tensors }), { icuUnits, reasons: false }),
    );
    const stays = await observeHistories(
      histories,
      icuUnits,
      (_, patient) => stages[folds[numbers.get(patient) ?? -1]],
    );
    // Where some stays have outcomes, they are the population that the model is calibrated to.
    const labelled = stays.filter(({ died }) => died !== null);
    const judged = labelled.length > 0 ? labelled : stays;
    const outputs = settleOutputs(raw, stays, judged, recipe.label, budget);
    if (RISKS.every((risk) => !outputs[risk])) {
      throw new UserError(
        'the data has too few deaths and abnormal potassium results, among new patients, to judge any risk',
      );
    }
    const thresholds = Object.fromEntries(RISKS.map((risk) => [risk, outputs[risk]?.thresholds]));
    const results = resultsOf(judged, thresholds);
    const unlabelled = resultsOf(judged === stays ? [] : stays.filter(({ died }) => died === null), thresholds);

    writeModelFolder(out, HELSTM, { ...manifest, outputs }, networks.final.tensors);
    seen.write(out);
    const model = loadModel(out);
    const { epoch: epochs } = networks.final;
    writeCard(out, modelCard({ model, base, histories, examples, recipe, seed, epochs, budget, results, unlabelled }));
    removeCheckpoints(out);
    console.log(`Wrote ${model.id} to ${out}. In ${recipe.folds}-fold cross-validation:\n\n${resultTables(results)}`);
    for (const risk of RISKS)
      if (!outputs[risk]) console.log(`It does not predict ${risk}: the data has too few outcomes.`);
  });
}

function recipeFor(source: string | undefined, base?: Model): Recipe {
  const changes = readRecipeChanges(source, recipeSchema);
  if (!base) return { ...DEFAULT_RECIPE, ...changes };
  const fixed = Object.keys(changes).find((name) => name in base.manifest.form);
  if (fixed) throw new UserError(`--recipe cannot change ${fixed}, as --from fixes the model's form`);
  return { ...DEFAULT_RECIPE, ...FINE_TUNING, ...base.manifest.form, ...changes };
}

function withBaseInputs(inputs: Input[], base?: Model): Input[] {
  const old = base?.manifest.inputs ?? [];
  const keyOf = ({ type, category }: Input): string => JSON.stringify([type, category]);
  const taken = new Set(old.map(keyOf));
  return [...old, ...inputs.filter((input) => !taken.has(keyOf(input)))];
}

/** Fills the corpus and adds its patients to `seen`. `numbers` has each patient's number in the corpus. */
async function readCorpus(
  histories: History[],
  corpus: Corpus,
  seen: SeenPatients,
): Promise<{ numbers: Map<string, number>; seenByBase: Set<number> }> {
  const numbers = new Map<string, number>();
  const seenByBase = new Set<number>();
  const added: [History, string][] = [];
  const progress = new Progress();
  for (const history of histories) {
    for await (const patient of history.patients()) {
      // Someone who is in two of the paths must not end up in two folds.
      const number = numbers.get(patient.patient) ?? numbers.size;
      if (!corpus.add(patient, number)) continue;
      numbers.set(patient.patient, number);
      if (seen.has(history, patient.patient)) seenByBase.add(number);
      added.push([history, patient.patient]);
      progress.show(() => `Reading: ${grouped(numbers.size)} patients`);
    }
  }
  progress.clear();
  for (const [history, patient] of added) seen.add(history, patient);
  return { numbers, seenByBase };
}
