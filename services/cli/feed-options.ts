import type { Command } from 'commander';

/** How a site's messages are read, live or from files. */
export function addFeedOptions(command: Command): Command {
  return command
    .option('--time-zone <zone>', 'IANA zone of times that carry no offset, such as Europe/Berlin')
    .option('--mappings <file>', "JSON file of the site's own codes and units")
    .option(
      '--patient-authority <name>',
      'assigning authority in PID-3, or FHIR identifier system, that names patients',
    )
    .option('--charset <name>', 'character set of HL7 messages whose MSH-18 names none (default: utf-8)');
}
