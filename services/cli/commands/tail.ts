import { Argument, type Command } from 'commander';
import { type Topic, TOPICS } from '../../../schemas/topics';
import { addLogOptions, DEFAULT_DATA } from '../log-options';
import type { TailOptions } from '../tail';

export function addTail(program: Command): void {
  const command = program
    .command('tail')
    .description("print a topic's committed records, one JSON line each")
    .addArgument(new Argument('<topic>').choices(TOPICS))
    .option('--from-beginning', 'start with the oldest record that is kept, not the next one')
    .option('--exit-at-end', 'stop at the present end instead of waiting for more');
  addLogOptions(command, `the folder that serve uses (default: ${DEFAULT_DATA})`);
  command
    .addHelpText(
      'after',
      `
Examples:
  vitalgate tail alerts.potassium
  vitalgate tail dead-letters --kafka localhost:9092 --from-beginning --exit-at-end`,
    )
    .action(async (topic: Topic, options: TailOptions) => {
      const { tail } = await import('../tail');
      await tail(topic, options);
    });
}
