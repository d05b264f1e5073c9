import type { Command } from 'commander';
import type { ListOptions, ResendOptions } from '../dead-letters';
import { addFeedOptions } from '../feed-options';
import { addLogOptions, DEFAULT_DATA } from '../log-options';

export function addDeadLetters(program: Command): void {
  const group = program
    .command('dead-letters')
    .description('list the messages that were refused, and send them again')
    .addHelpText('after', '\nExample:\n  vitalgate dead-letters list');

  const list = group
    .command('list')
    .description('print each refused message once, as a JSON line with its id and reason')
    .argument('[ids...]', 'only these letters')
    .option('--with-message', 'add the message itself, as text')
    .addHelpText(
      'after',
      `
Examples:
  vitalgate dead-letters list
  vitalgate dead-letters list hl7:5f0c1e9ab3d24c77 --with-message`,
    )
    .action(async (ids: string[], options: ListOptions) => {
      await (await import('../dead-letters')).listDeadLetters(ids, options);
    });

  const resend = group
    .command('resend')
    .description('read refused messages again with the present settings; doing so twice does no harm')
    .argument('[ids...]', 'only these letters')
    .addHelpText(
      'after',
      `
Give it the settings that serve has, best through the same --config.

Example:
  vitalgate dead-letters resend --config site-settings.json`,
    )
    .action(async (ids: string[], options: ResendOptions) => {
      await (await import('../dead-letters')).resendDeadLetters(ids, options);
    });
  addFeedOptions(resend);
  for (const command of [list, resend]) addLogOptions(command, `the folder that serve uses (default: ${DEFAULT_DATA})`);
}
