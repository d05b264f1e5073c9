import type { Command } from 'commander';
import type { KafkaOptions } from '../../shared/transport/kafka/options';
import type { WireOptions } from '../../shared/wire/open';
import { addKafkaOptions } from './kafka-options';

/** Where the topics are: in a folder, or on Kafka. */
export type LogOptions = { data?: string } & Partial<KafkaOptions> & WireOptions;

export function addLogOptions(command: Command, dataHelp: string): void {
  command.option('--data <dir>', dataHelp);
  addKafkaOptions(command);
}

/** For `serve` and its readers. `replay` has none, as it publishes only when told where. */
export const DEFAULT_DATA = 'vitalgate-data';
