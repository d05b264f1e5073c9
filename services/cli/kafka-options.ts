import { type Command, InvalidArgumentError } from 'commander';
import { COMPRESSIONS, KAFKA_DEFAULTS, SASL_MECHANISMS } from '../../shared/transport/kafka/options';
import { commaList, integerBetween } from './settings';

/** The options of every command that can reach Kafka. They parse to `Partial<KafkaOptions> & WireOptions`. */
export function addKafkaOptions(command: Command): Command {
  const { partitions, retentionDays, compression } = KAFKA_DEFAULTS;
  return command
    .optionsGroup('Kafka:')
    .option('--kafka <brokers>', 'brokers as host:port, separated by commas', commaList)
    .option('--topic-prefix <text>', 'goes before the name of each topic and consumer group')
    .option(
      '--partitions <count>',
      `of new topics (default: as those that exist, or ${partitions})`,
      integerBetween(1, 1000),
    )
    .option(
      '--replication-factor <count>',
      'of new topics (default: 3, or as many as there are brokers)',
      integerBetween(1, 9),
    )
    .option(
      '--retention-days <days>',
      'how long the embedded log, or a new Kafka topic, keeps records; more than the longest stay',
      integerBetween(1, 36_500),
      retentionDays,
    )
    .option('--compression <codec>', `of what is written: ${COMPRESSIONS.join(', ')}`, oneOf(COMPRESSIONS), compression)
    .option('--kafka-tls', "use TLS, trusting Node's certificate authorities")
    .option('--kafka-ca <file>', 'use TLS, trusting the authority in this PEM file')
    .option('--kafka-cert <file>', 'client certificate, as PEM')
    .option('--kafka-key <file>', "the client certificate's key, as PEM")
    .option('--kafka-sasl <mechanism>', SASL_MECHANISMS.join(', '), oneOf(SASL_MECHANISMS))
    .option('--kafka-user <name>', 'SASL user')
    .option('--kafka-password <password>', 'SASL password; safer as VITALGATE_KAFKA_PASSWORD')
    .option(
      '--schema-registry <url>',
      "write Confluent's framing, and read schemas from http(s)://[user:password@]host",
    )
    .option('--writer-schemas <folder>', "other writers' .avsc files, for the single-object encoding")
    .optionsGroup('Options:');
}

/** What a stage needs on Kafka beside those. */
export function addWorkerOptions(command: Command): Command {
  return command
    .optionsGroup('Workers on Kafka:')
    .option('--redis <url>', 'where stages keep their state: redis://host:port, or rediss:// for TLS')
    .option('--redis-password <password>', 'safer as VITALGATE_REDIS_PASSWORD')
    .option('--redis-ca <file>', 'use TLS, trusting the authority in this PEM file')
    .option('--redis-cert <file>', 'client certificate, as PEM')
    .option('--redis-key <file>', "the client certificate's key, as PEM")
    .option(
      '--session-timeout <ms>',
      'a worker that is silent for this long loses its partitions',
      integerBetween(500, 300_000),
      KAFKA_DEFAULTS.sessionTimeout,
    )
    .optionsGroup('Options:');
}

function oneOf(names: readonly string[]): (text: string) => string {
  return (text) => {
    if (names.includes(text.toLowerCase())) return text.toLowerCase();
    throw new InvalidArgumentError(`Give one of ${names.join(', ')}.`);
  };
}
