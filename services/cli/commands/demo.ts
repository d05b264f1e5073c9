import type { Command } from 'commander';
import type { DemoOptions } from '../demo';
import { integerBetween, numberBetween } from '../settings';
import { addEncoderCacheOption } from '../text-options';

export function addDemo(program: Command): void {
  addEncoderCacheOption(program.command('demo'))
    .description('serve a synthetic ICU with its ward board, and print each alert')
    .option('--http-port <number>', 'port for the board (default: 8080, or any that is free)', integerBetween(0, 65535))
    .option('--beds <count>', 'synthetic patients', integerBetween(4, 2000), 12)
    .option('--hour-seconds <seconds>', 'real time that each synthetic hour takes', numberBetween(0, 3600), 10)
    .option('--exit-at-end', 'stop when the stays have played out, and not at Ctrl-C')
    .addHelpText(
      'after',
      `
Examples:
  vitalgate demo
  vitalgate demo --hour-seconds 0 --exit-at-end`,
    )
    .action(async (options: DemoOptions) => (await import('../demo')).demo(options));
}
