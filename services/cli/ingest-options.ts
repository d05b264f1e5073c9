import { type Command, InvalidArgumentError } from 'commander';
import { isIP } from 'node:net';
import { MLLP_PORT } from '../ingest/options';
import { addFeedOptions } from './feed-options';
import { commaList, integerBetween, numberBetween } from './settings';

export function addIngestOptions(command: Command): void {
  command
    .option(
      '--mllp-port <number>',
      `port for HL7 v2; 0 takes a free one (default: ${MLLP_PORT}, or 0 where --http-port is)`,
      integerBetween(0, 65535),
    )
    .option('--mllp-allow <addresses>', 'the only addresses and CIDR ranges that may send HL7, with commas', ranges)
    .option('--mllp-client-ca <file>', "PEM certificates, one of which must have signed each HL7 sender's own")
    .option('--mllp-plain', 'take HL7 without TLS even where --tls-cert is given')
    .option('--max-message-mb <size>', 'largest MLLP frame or HTTP body that is taken', numberBetween(0.001, 256), 8)
    .option(
      '--max-connections <number>',
      'MLLP connections, and HTTP requests that send, open at once',
      integerBetween(1, 100_000),
      256,
    )
    .option('--frame-seconds <seconds>', 'silence inside an MLLP frame that cuts it', numberBetween(0.01, 3600), 60);
  addFeedOptions(command);
}

function ranges(text: string): string[] {
  const list = commaList(text);
  const valid = list.every((range) => {
    const [, address = '', bits = '0'] = /^([^/]+)(?:\/(\d+))?$/.exec(range) ?? [];
    return isIP(address) !== 0 && Number(bits) <= (isIP(address) === 4 ? 32 : 128);
  });
  if (valid && list.length > 0) return list;
  throw new InvalidArgumentError('Give IP addresses or ranges, such as 10.1.2.3,10.9.0.0/16.');
}
