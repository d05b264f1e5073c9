import type { Command } from 'commander';
import { addBudgetOptions } from '../budget-options';
import type { EvaluateOptions } from '../evaluate';
import { addHistoryOptions } from '../history-options';
import { addModelOptions } from '../stage-options';

export function addEvaluate(program: Command): void {
  const command = program
    .command('evaluate')
    .description("measure a model's risks and alerts against the outcomes in history")
    .argument('<path...>', 'files or folders of events with outcomes')
    .option('--json', 'print the figures as JSON')
    .option('--include-seen', 'also score patients that the model was trained or tuned on')
    .option('--pick-thresholds', 'pick thresholds anew on this history, for the budgets');
  addBudgetOptions(addModelOptions(addHistoryOptions(command)))
    .addHelpText(
      'after',
      `
Examples:
  vitalgate evaluate mimic-iv/
  vitalgate evaluate history.csv --model our-model --pick-thresholds --mortality-budget 0.05`,
    )
    .action(async (paths: string[], options: EvaluateOptions) => {
      const { evaluate } = await import('../evaluate');
      await evaluate(paths, options);
    });
}
