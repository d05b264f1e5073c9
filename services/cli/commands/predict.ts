import { type Command, Option } from 'commander';
import type { TextService } from '../../../shared/stage/flow';
import type { PredictOptions } from '../predict';
import { fromSetting } from '../settings';
import { addEncoderCacheOption } from '../text-options';

const KINDS: [kind: TextService, description: string, example: string][] = [
  ['postop', 'risks after an operation, from pre-operative variables and the diagnosis', 'operations.csv'],
  [
    'screening',
    'the risk of gastric cancer, from an admission note and laboratory results',
    'admissions.csv --model screening',
  ],
  ['triage', 'the department for each diagnosis in the column "text"', 'diagnoses.csv --model triage'],
];

export function addPredict(program: Command): void {
  const exampleOf = ([kind, , example]: (typeof KINDS)[number]): string => `  vitalgate predict ${kind} ${example}`;
  const parent = program
    .command('predict')
    .description('score each row of a table with a text model, as one JSON line')
    .addHelpText('after', `\nExamples:\n${KINDS.map(exampleOf).join('\n')}`);
  for (const entry of KINDS) {
    const [kind, description] = entry;
    const model = new Option(
      '--model <dir>',
      `the model folder${kind === 'postop' ? ' (default: the shipped model)' : ''}`,
    );
    const command = parent
      .command(kind)
      .description(description)
      .argument('<file>', 'a table with the columns that the model was trained on')
      .addOption(fromSetting(`${kind}Model`, model))
      .option('--encoder <dir>', "a folder with the model's text encoder, in place of the cache");
    if (kind !== 'triage') command.option('--explain', 'add what raises each risk most');
    addEncoderCacheOption(command)
      .addHelpText('after', `\nExample:\n${exampleOf(entry)}`)
      .action(async (file: string, options: PredictOptions) =>
        (await import('../predict')).predict(kind, file, options),
      );
  }
}
