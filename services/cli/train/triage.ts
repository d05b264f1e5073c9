import { cardOf } from '../../../shared/model/card';
import { writeCard, writeModelFolder } from '../../../shared/model/folder';
import { readRecipeChanges } from '../../../shared/model/recipe';
import { triageFigures } from '../../../shared/triage/figures';
import { TRIAGE } from '../../../shared/triage/model';
import { readNames } from '../../../shared/triage/names';
import { TriageNetwork } from '../../../shared/triage/network';
import { trainTriage, TRIAGE_RECIPE, triageRecipeSchema } from '../../../shared/triage/train';
import { outputFolder } from './output-folder';
import { describeEncoder, encoderToTrain, fileNames, type TextTrainOptions, trainerFor } from './text-training';

export async function trainTriageModel(paths: string[], options: TextTrainOptions): Promise<void> {
  const out = outputFolder(options, TRIAGE);
  const recipe = { ...TRIAGE_RECIPE, ...readRecipeChanges(options.recipe, triageRecipeSchema) };
  const { names, skipped } = await readNames(paths);
  const encoder = await encoderToTrain(
    names.map(({ text }) => text),
    recipe,
    options,
  );
  const cut = names.filter(({ text }) => encoder.cutNote('text', text).length > 0).length;
  const data = `${names.length} texts of ${fileNames(paths)}. Left out for lacking a text or a department: ${skipped}. Cut to the encoder's length: ${cut}.`;
  console.error(data);

  const { manifest, tensors, heldOut } = trainTriage(names, new TriageNetwork(encoder), recipe, trainerFor(options));
  const id = writeModelFolder(out, TRIAGE, manifest, tensors);
  const figures = triageFigures(heldOut, recipe.sureFrom);
  const sections = {
    Data: [`${data} ${describeEncoder(encoder)}`, `The departments are ${manifest.departments.join(', ')}.`],
    Figures: [
      `These are of ${heldOut.length} texts that were held out. They also set the two numbers that blend and calibrate.`,
      figures,
    ],
  };
  writeCard(
    out,
    cardOf(id, 'It suggests a department for a presenting diagnosis, and says nothing of urgency.', sections, recipe),
  );
  console.log(`Wrote ${id} to ${out}. On texts that were held out:\n\n${figures}`);
}
