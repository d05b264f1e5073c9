import { readFileSync } from 'node:fs';
import { createSecureContext, type SecureContextOptions } from 'node:tls';
import { messageOf, UserError } from '../errors';

/** Reads the PEM files of the options `--SERVER-ca`, `-cert` and `-key`. Undefined where none is given. */
export function readTlsFiles(
  server: string,
  files: { ca?: string; cert?: string; key?: string },
): SecureContextOptions | undefined {
  if ((files.cert === undefined) !== (files.key === undefined)) {
    throw new UserError(`give both --${server}-cert and --${server}-key, or neither`);
  }
  if (files.ca === undefined && files.cert === undefined) return undefined;
  try {
    const [ca, cert, key] = [files.ca, files.cert, files.key].map((file) => file && readFileSync(file));
    createSecureContext({ ca, cert, key });
    return { ca, cert, key };
  } catch (error) {
    throw new UserError(`cannot use --${server}-ca, --${server}-cert or --${server}-key: ${messageOf(error)}`);
  }
}

/** Whether a handshake failed for a reason that waiting will not mend. */
export function isTlsRefusal(error: unknown): boolean {
  const { code } = Object(error) as { code?: unknown };
  return typeof code === 'string' && /CERT|SIGNATURE|^ERR_SSL_/.test(code);
}
