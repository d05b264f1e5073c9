import type { Command } from 'commander';
import { availableParallelism } from 'node:os';
import { addBudgetOptions } from '../budget-options';
import { addHistoryOptions } from '../history-options';
import { commaList, integerBetween } from '../settings';
import { addIcuOption } from '../stage-options';
import { addEncoderCacheOption } from '../text-options';
import type { TrainOptions } from '../train/helstm';
import type { CaseOptions } from '../train/risks';
import type { TextTrainOptions } from '../train/text-training';

const EXAMPLES = {
  helstm: [
    'physionet2012/set-a physionet2012/set-b --out model',
    `mimic-iii/ --out model --recipe '{"label": "paper"}'`,
    'history.csv --from shipped --out our-model',
  ],
  postop: [
    'operations.csv --label icu --label pneumonia --text diagnosis --ignore case_id --group patient --out postop',
    'eicu/ --out postop',
  ],
  screening: ['admissions.csv --label cancer --text note --group patient --out screening'],
  triage: ['medical.json --out triage'],
  entities: ['ncbi-disease/ --out tagger'],
};

type Kind = keyof typeof EXAMPLES;

const examplesOf = (kinds: Kind[]): string =>
  `\nExamples:\n${kinds.flatMap((kind) => EXAMPLES[kind].map((example) => `  vitalgate train ${kind} ${example}`)).join('\n')}`;

/** A parser for an option that may repeat, and may list names. */
const repeated = (text: string, earlier: string[] | undefined): string[] => [...(earlier ?? []), ...commaList(text)];

function addCaseOptions(command: Command): Command {
  return command
    .option('--label <column>', 'an outcome, as COLUMN, NAME=COLUMN or NAME=COLUMN<=3; may repeat', repeated)
    .option('--text <column>', 'a column of free text; may repeat', repeated)
    .option(
      '--ignore <column>',
      'a column to leave out, such as an id or anything known only later; may repeat',
      repeated,
    )
    .option('--group <column>', 'rows that share this column, such as a patient, stay in one fold');
}

export function addTrain(program: Command): void {
  const train = program
    .command('train')
    .description('train a model')
    .addHelpText('after', examplesOf(Object.keys(EXAMPLES) as Kind[]));
  const add = (kind: Kind, description: string, paths: string): Command =>
    train
      .command(kind)
      .description(description)
      .argument('<path...>', paths)
      .option('--out <dir>', 'the model folder to write')
      .option('--recipe <json>', 'settings to change, as JSON or a JSON file')
      .option('--seed <n>', 'the same seed and data give the same model', integerBetween(0, 10_000), 1)
      .addHelpText('after', examplesOf([kind]));
  const addOnText: typeof add = (...parts) =>
    addEncoderCacheOption(
      add(...parts).option('--encoder <name>', "a Hugging Face name or a folder (default: by the texts' language)"),
    );

  const helstm = add(
    'helstm',
    'train, cross-validate and calibrate an HE-LSTM; a run that was cut short resumes',
    'files or folders of events with outcomes',
  )
    .option('--from <dir>', 'fine-tune this model; "shipped" is the shipped one')
    .option('--threads <n>', 'networks to train at once', integerBetween(1, 64), availableParallelism());
  addBudgetOptions(addIcuOption(addHistoryOptions(helstm))).action(async (paths: string[], options: TrainOptions) =>
    (await import('../train/helstm')).trainHelstm(paths, options),
  );

  addCaseOptions(
    addOnText(
      'postop',
      'train, cross-validate and calibrate a postoperative model',
      'tables of operations, or an eICU or MIMIC folder',
    ),
  )
    .option('--tagger <dir>', 'an entity tagger from `train entities` (default: for English, the shipped one)')
    .action(async (paths: string[], options: CaseOptions) =>
      (await import('../train/postop')).trainPostop(paths, options),
    );

  addCaseOptions(
    addOnText('screening', 'train, cross-validate and calibrate a screening model', 'tables of admissions'),
  )
    .option(
      '--stated-as <words>',
      'leave out notes that already hold any of these (default: names of gastric cancer)',
      commaList,
    )
    .action(async (paths: string[], options: CaseOptions) =>
      (await import('../train/screening')).trainScreening(paths, options),
    );

  addOnText(
    'triage',
    'fine-tune an encoder to choose a department',
    'tables with the columns text and department, or medical.json',
  ).action(async (paths: string[], options: TextTrainOptions) =>
    (await import('../train/triage')).trainTriageModel(paths, options),
  );

  addOnText(
    'entities',
    'train an entity tagger',
    'BIO files, or a folder of them; those named dev or test are held out',
  ).action(async (paths: string[], options: TextTrainOptions) =>
    (await import('../train/entities')).trainEntities(paths, options),
  );
}
