import { type Command, Option } from 'commander';
import { availableParallelism } from 'node:os';
import { addWorkerOptions } from './kafka-options';
import { addLogOptions, DEFAULT_DATA, type LogOptions } from './log-options';
import { PORT_SERVICES, type ServiceOptions } from './services';
import { integerBetween, numberBetween } from './settings';
import { addStageOptions } from './stage-options';
import { addTextOptions } from './text-options';

export type ServeOptions = LogOptions & ServiceOptions & { logLevel: string };

export function addServeOptions(command: Command): Command {
  addLogOptions(command, `folder for the topics and state, without Kafka (default: ${DEFAULT_DATA})`);
  addWorkerOptions(command);
  command
    .option('--host <address>', 'address to listen on; any but loopback needs --access', '127.0.0.1')
    .option('--http-port <number>', 'port for HTTP; 0 takes a free one', integerBetween(0, 65535), 8080)
    .option('--access <file>', 'JSON file of the tokens, or the identity proxy, that may use HTTP')
    .option('--tls-cert <file>', 'PEM certificate chain to listen with')
    .option('--tls-key <file>', 'PEM private key of --tls-cert')
    .option('--cache-patients <number>', 'states that each stage keeps in memory', integerBetween(1, 1e7), 25_000)
    .option(
      '--helstm-threads <number>',
      'on Kafka, threads that share its partitions',
      integerBetween(1, 64),
      Math.min(availableParallelism(), 4),
    )
    .option('--snapshot-seconds <seconds>', 'time between snapshots of state', numberBetween(0.01, 600), 5)
    .addOption(
      new Option('--log-level <level>', 'least level that is logged')
        .choices(['debug', 'info', 'warn', 'error', 'silent'])
        .default('info'),
    );
  addTextOptions(addStageOptions(command));
  for (const { addOptions } of PORT_SERVICES) addOptions(command);
  return command;
}
