import type { Command } from 'commander';
import { addLogOptions, type LogOptions } from './log-options';
import { numberBetween } from './settings';

export type PublishOptions = LogOptions & { speed?: number };

export function addPublishOptions(command: Command): void {
  addLogOptions(command, 'publish to the serve that uses this folder, instead of scoring here');
  command.option(
    '--speed <factor>',
    'publish at this many times real time, skipping silences of over a day (default: as fast as possible)',
    numberBetween(0.1, 1e9),
  );
}
