import type { SASLOptions } from 'kafkajs';
import type { SecureContextOptions } from 'node:tls';
import { UserError } from '../../errors';
import { readTlsFiles } from '../tls';
import type { KafkaOptions } from './options';

export interface Security {
  tls?: SecureContextOptions;
  sasl?: SASLOptions;
}

export function securityOf(options: KafkaOptions): Security {
  const { kafkaSasl: mechanism, kafkaUser: username, kafkaPassword: password } = options;
  const files = readTlsFiles('kafka', { ca: options.kafkaCa, cert: options.kafkaCert, key: options.kafkaKey });
  const tls = files ?? (options.kafkaTls ? {} : undefined);
  if (mechanism && username && password) return { tls, sasl: { mechanism, username, password } };
  if (mechanism ?? username ?? password) {
    throw new UserError('SASL needs all of --kafka-sasl, --kafka-user and --kafka-password');
  }
  return { tls };
}
