import { basename } from 'node:path';
import { entityFigures, OUTSIDE, readBio, type Sentence } from '../../../shared/entities/bio';
import { ENTITIES, Tagger } from '../../../shared/entities/tagger';
import { fitTagger, TAGGER_RECIPE, taggerRecipeSchema } from '../../../shared/entities/train';
import { UserError } from '../../../shared/errors';
import { isPaperwork, listFiles } from '../../../shared/history/files';
import { cardOf } from '../../../shared/model/card';
import { writeCard, writeModelFolder } from '../../../shared/model/folder';
import { readRecipeChanges } from '../../../shared/model/recipe';
import { table } from '../../../shared/table';
import { weightsOf } from '../../../shared/tensorflow/layers';
import { outputFolder } from './output-folder';
import { describeEncoder, encoderToTrain, fileNames, type TextTrainOptions, trainerFor } from './text-training';

const VALIDATION_SHARE = 0.1;

function roleOf(file: string): 'training' | 'validation' | 'test' {
  const words = basename(file)
    .toLowerCase()
    .split(/[^a-z]/);
  if (words.some((word) => /^(dev|devel|val|valid|validation|testa)$/.test(word))) return 'validation';
  return words.some((word) => /^testb?$/.test(word)) ? 'test' : 'training';
}

export async function trainEntities(paths: string[], options: TextTrainOptions): Promise<void> {
  const out = outputFolder(options, ENTITIES);
  const recipe = { ...TAGGER_RECIPE, ...readRecipeChanges(options.recipe, taggerRecipeSchema) };
  const trainer = trainerFor(options);
  const files = paths.flatMap(listFiles).filter((file) => !isPaperwork(file));
  const sets: Record<ReturnType<typeof roleOf>, Sentence[]> = { training: [], validation: [], test: [] };
  for (const file of files) {
    const role = files.length > 1 ? roleOf(file) : 'training';
    sets[role] = sets[role].concat(await readBio(file));
  }
  if (sets.validation.length === 0) {
    sets.training = trainer.random.shuffled(sets.training);
    sets.validation = sets.training.splice(0, Math.ceil(VALIDATION_SHARE * sets.training.length));
  }
  const kinds = new Set(
    sets.training.flatMap(({ tags }) => tags.filter((tag) => tag !== OUTSIDE).map((tag) => tag.slice(1))),
  );
  if (kinds.size === 0) throw new UserError('the sentences to train on hold no entity');
  const tags = [OUTSIDE, ...[...kinds].sort().flatMap((kind) => [`B${kind}`, `I${kind}`])];

  const encoder = await encoderToTrain(
    sets.training.map(({ words }) => words.join(' ')),
    recipe,
    options,
  );
  const tensors = fitTagger(encoder, tags, sets, recipe, trainer);
  const id = writeModelFolder(out, ENTITIES, { encoder: encoder.setting, tags }, tensors);

  const [tagger, weights] = [new Tagger(encoder, tags), weightsOf(tensors)];
  const rows = (['validation', 'test'] as const).flatMap((role) => {
    const found = tagger.tag(
      sets[role].map(({ words }) => words),
      weights,
    );
    const { entities, precision, recall, f1 } = entityFigures(
      sets[role].map((sentence) => sentence.tags),
      found,
    );
    return found.length === 0
      ? []
      : [[role, String(entities), ...[precision, recall, f1].map((figure) => figure.toFixed(3))]];
  });
  const figures = table([['Set', 'Entities', 'Precision', 'Recall', 'F1'], ...rows]);
  const sections = {
    Data: [`${sets.training.length} sentences of ${fileNames(files)}. ${describeEncoder(encoder)}`],
    Figures: ['An entity counts only with its exact words. The validation set chose the epoch.', figures],
  };
  writeCard(out, cardOf(id, 'It finds entities in text.', sections, recipe));
  console.log(`Wrote ${id} to ${out}.\n\n${figures}`);
}
