// What `train postop` and `train screening` share.
import { inputTable, riskFigures } from '../../../shared/cases/card';
import { type Cohort, namedColumns, type Roles, type Source } from '../../../shared/cases/cohort';
import type { RiskNetwork } from '../../../shared/cases/network';
import { readSheet } from '../../../shared/cases/sheet';
import { type RiskRecipe, trainRisks } from '../../../shared/cases/train';
import { UserError } from '../../../shared/errors';
import { cardOf } from '../../../shared/model/card';
import { writeCard, writeModelFolder } from '../../../shared/model/folder';
import type { Parameters } from '../../../shared/model/safetensors';
import type { Encoder } from '../../../shared/text/encoder';
import { describeEncoder, fileNames, type TextTrainOptions, trainerFor } from './text-training';

export type CaseOptions = TextTrainOptions & Partial<Roles> & { tagger?: string; statedAs?: string[] };

export interface RiskTraining {
  kind: string;
  out: string;
  purpose: string;
  about: string[];
  cohort: Cohort;
  encoder: Encoder;
  network: RiskNetwork;
  recipe: RiskRecipe;
  /** What else the model folder holds. */
  more?: { manifest: object; tensors: Parameters };
}

export async function readTables(
  paths: string[],
  { label = [], text = [], ignore = [], group }: CaseOptions,
): Promise<Source> {
  if (label.length === 0)
    throw new UserError('name the column of each outcome with --label, and each column of free text with --text');
  const roles = { label, text, ignore, group };
  return {
    sheet: await readSheet(paths, namedColumns(roles)),
    roles,
    about: [`It was trained on ${fileNames(paths)}.`],
  };
}

export function textsIn({ rows, inputs }: Cohort): string[] {
  return rows.flatMap((row) => inputs.texts.map(({ column }) => row.cell(column)));
}

export function trainAndWrite(training: RiskTraining, options: CaseOptions): void {
  const { kind, out, cohort, encoder, network, recipe, more } = training;
  const { inputs, rows, groups, outcomes } = cohort;
  const cut = rows.filter((row) => {
    const notes: string[] = [];
    network.textsOf(
      inputs.texts.map(({ column }) => row.cell(column)),
      notes,
    );
    return notes.length > 0;
  });
  const facts = [
    `${rows.length} rows of ${new Set(groups).size} groups, for ${outcomes.join(', ')}.`,
    ...cohort.notes,
    ...(cut.length > 0 ? [`Rows of which only the start of a text was read: ${cut.length}.`] : []),
  ];
  console.error(
    [...facts, `Variables: ${inputs.variables.map(({ column }) => column).join(', ') || 'none'}.`].join('\n'),
  );

  const trained = trainRisks(cohort, network, recipe, trainerFor(options));
  const manifest = {
    encoder: encoder.setting,
    members: recipe.folds,
    recipe,
    ...more?.manifest,
    outcomes: trained.outcomes,
    ...inputs,
  };
  const id = writeModelFolder(out, kind, manifest, { ...trained.tensors, ...more?.tensors });
  const figures = riskFigures(trained);
  const sections = {
    Data: [...training.about, [...facts, describeEncoder(encoder)].join(' ')],
    Figures: [
      `These are from ${recipe.folds}-fold cross-validation, with 95% intervals. The blend, the calibration and the thresholds were ` +
        'chosen on the same predictions. The model is the mean of all the networks, where each figure is of one.',
      figures,
    ],
    Inputs: [
      "Live, each column is the newest event of its type. A concept's number must be in the unit shown.",
      inputTable(cohort),
    ],
  };
  writeCard(out, cardOf(id, training.purpose, sections, recipe));
  console.log(`Wrote ${id} to ${out}. In ${recipe.folds}-fold cross-validation:\n\n${figures}`);
}
