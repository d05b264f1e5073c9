import type { Command } from 'commander';
import type { FeedOptions } from '../../shared/feeds/settings';
import { addFeedOptions } from './feed-options';

export interface HistoryCommandOptions extends FeedOptions {
  format?: string;
  rejects?: string;
}

/** The options of every command that reads history. */
export function addHistoryOptions(command: Command): Command {
  return addFeedOptions(command)
    .option(
      '--format <name>',
      'table, physionet2012, physionet2019, mimic3, mimic4, eicu, meds, hl7 or fhir (default: recognised)',
    )
    .option('--rejects <file>', 'write each rejected row there as a JSON line, with its file, line and reason');
}
