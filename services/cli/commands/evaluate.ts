import type { Command } from 'commander';
import { addBudgetOptions } from '../budget-options';
import type { EvaluateOptions } from '../evaluate';
import { addHistoryOptions } from '../history-options';
import { addLogOptions } from '../log-options';
import { addModelOptions } from '../stage-options';

export function addEvaluate(program: Command): void {
  const command = program
    .command('evaluate')
    .description("measure a model's risks and alerts against the outcomes in history")
    .argument('[path...]', 'files or folders of events with outcomes; without any, the live log of --data or --kafka')
    .option('--json', 'print the figures as JSON')
    .option('--report <file>', 'also write a report with plots, as one HTML file')
    .option('--include-seen', 'also score patients that the model was trained or tuned on')
    .option('--pick-thresholds', 'pick thresholds anew on this history, for the budgets');
  addLogOptions(addBudgetOptions(addModelOptions(addHistoryOptions(command))), 'the folder that serve uses');
  command
    .addHelpText(
      'after',
      `
Examples:
  vitalgate evaluate mimic-iv/ --report report.html
  vitalgate evaluate --data vitalgate-data
  vitalgate evaluate later-history.csv --model our-model --pick-thresholds --mortality-budget 0.05`,
    )
    .action(async (paths: string[], options: EvaluateOptions) => {
      const { evaluate } = await import('../evaluate');
      await evaluate(paths, options);
    });
}
