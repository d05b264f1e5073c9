import { cohortOf } from '../../../shared/cases/cohort';
import { readRecipeChanges } from '../../../shared/model/recipe';
import { SCREENING, screeningTextTypes } from '../../../shared/screening/model';
import { ScreeningNetwork } from '../../../shared/screening/network';
import { SCREENING_RECIPE, screeningRecipeSchema } from '../../../shared/screening/recipe';
import { complaintAndHistory } from '../../../shared/screening/sections';
import { outputFolder } from './output-folder';
import { type CaseOptions, readTables, textsIn, trainAndWrite } from './risks';
import { encoderToTrain } from './text-training';

const GASTRIC_CANCER = [
  ...['胃癌', '胃腺癌', '胃恶性肿瘤', '胃窦癌', '胃体癌', '贲门癌', '胃ca'],
  ...['gastric', 'stomach'].flatMap((organ) =>
    ['cancer', 'carcinoma', 'adenocarcinoma'].map((kind) => `${organ} ${kind}`),
  ),
  ...['cancer', 'carcinoma'].map((kind) => `${kind} of the stomach`),
];

export async function trainScreening(paths: string[], options: CaseOptions): Promise<void> {
  const out = outputFolder(options, SCREENING);
  const recipe = { ...SCREENING_RECIPE, ...readRecipeChanges(options.recipe, screeningRecipeSchema) };
  const { sheet, roles, about } = await readTables(paths, options);

  // A model that is shown the answer learns to read it, and then finds only the cancers that are already known.
  const words = (options.statedAs ?? GASTRIC_CANCER).map((word) => word.toLowerCase());
  const rows = sheet.rows.filter((row) => {
    const text = roles.text
      .map((column) => complaintAndHistory(row.cell(column.toLowerCase()), []))
      .join('\n')
      .toLowerCase();
    return !words.some((word) => text.includes(word));
  });
  const stated = `Rows left out as their complaint or history already states the diagnosis: ${sheet.rows.length - rows.length}.`;
  if (rows.length < sheet.rows.length) console.error(stated);

  const cohort = cohortOf({ sheet: { ...sheet, rows }, roles, about }, screeningTextTypes);
  const encoder = await encoderToTrain(textsIn(cohort), recipe, options);
  const network = new ScreeningNetwork(cohort.inputs, recipe, encoder);
  const purpose = 'It points to patients who may need a further test, and never rules a disease out.';
  trainAndWrite(
    { kind: SCREENING, out, purpose, about: [...about, stated], cohort, encoder, network, recipe },
    options,
  );
}
