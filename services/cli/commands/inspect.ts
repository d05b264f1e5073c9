import type { Command } from 'commander';
import { addHistoryOptions } from '../history-options';
import type { InspectOptions } from '../inspect';
import { integerBetween } from '../settings';

export function addInspect(program: Command): void {
  const command = program
    .command('inspect')
    .description('show what history holds, how much of it the model can use, and what is left to map')
    .argument('<path...>', 'files or folders of events')
    .option('--model <dir>', 'HE-LSTM model folder (default: the shipped model)')
    .option('--top <count>', 'how many unmapped codes and units to list', integerBetween(1, 100_000), 20)
    .option('--starter <file>', 'write the starter mapping file there, and not into the report')
    .option('--json', 'print the report as JSON');
  addHistoryOptions(command)
    .addHelpText('after', '\nExample:\n  vitalgate inspect events.csv --top 100 --starter mappings.json')
    .action(async (paths: string[], options: InspectOptions) => {
      const { inspect } = await import('../inspect');
      await inspect(paths, options);
    });
}
