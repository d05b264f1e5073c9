import type { Command } from 'commander';

export interface HistoryCommandOptions {
  format?: string;
  timeZone?: string;
  mappings?: string;
  rejects?: string;
}

/** The options of every command that reads history. */
export function addHistoryOptions(command: Command): Command {
  return command
    .option(
      '--format <name>',
      'table, physionet2012, physionet2019, mimic3, mimic4, eicu, meds, hl7 or fhir (default: recognised)',
    )
    .option('--time-zone <zone>', 'IANA zone of times that carry no offset, such as Europe/Berlin')
    .option('--mappings <file>', "JSON file of the site's own codes and units")
    .option('--rejects <file>', 'write each rejected row there as a JSON line, with its file, line and reason');
}
