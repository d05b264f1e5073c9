import type { Command } from 'commander';
import { availableParallelism } from 'node:os';
import { addBudgetOptions } from '../budget-options';
import { addHistoryOptions } from '../history-options';
import { integerBetween } from '../settings';
import { addIcuOption } from '../stage-options';
import type { TrainOptions } from '../train/helstm';

export function addTrain(program: Command): void {
  const example = `
Examples:
  vitalgate train helstm physionet2012/set-a physionet2012/set-b --out model
  vitalgate train helstm mimic-iii/ --out model --recipe '{"label": "paper"}'
  vitalgate train helstm history.csv --from shipped --out our-model`;
  const command = program
    .command('train')
    .description('train a model')
    .addHelpText('after', example)
    .command('helstm')
    .description('train, cross-validate and calibrate an HE-LSTM; a run that was cut short resumes')
    .argument('<path...>', 'files or folders of events with outcomes')
    .option('--out <dir>', 'the model folder to write')
    .option('--from <dir>', 'fine-tune this model; "shipped" is the shipped one')
    .option('--recipe <json>', 'settings to change, as JSON or a JSON file')
    .option('--seed <n>', 'the same seed and data give the same model', integerBetween(0, 10_000), 1)
    .option('--threads <n>', 'networks to train at once', integerBetween(1, 64), availableParallelism());
  addBudgetOptions(addIcuOption(addHistoryOptions(command)))
    .addHelpText('after', example)
    .action(async (paths: string[], options: TrainOptions) => {
      const { trainHelstm } = await import('../train/helstm');
      await trainHelstm(paths, options);
    });
}
