import { z } from 'zod';
import { checked, readJsonFile } from '../json-file';

const rights = z.array(z.enum(['send', 'read', 'acknowledge']));
const header = z.string().min(1).toLowerCase();

const schema = z
  .strictObject({
    tokens: z
      .array(
        z.strictObject({
          name: z.string().min(1),
          token: z.string().regex(/^[!-~]{24,}$/, 'needs 24 characters or more, such as `openssl rand -hex 24` gives'),
          rights,
        }),
      )
      .refine((tokens) => new Set(tokens.map(({ token }) => token)).size === tokens.length, 'two entries share a token')
      .default([]),
    proxy: z
      .strictObject({
        addresses: z
          .array(z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()], 'needs an IP address or range'))
          .min(1),
        userHeader: header.default('x-forwarded-user'),
        groupsHeader: header.default('x-forwarded-groups'),
        /** What everyone whom the proxy names may do. */
        rights: rights.default([]),
        groups: z.record(z.string(), rights).default({}),
      })
      .optional(),
  })
  .refine(({ tokens, proxy }) => tokens.length > 0 || proxy, 'needs "tokens" or "proxy"');

/** Who may use the HTTP port. */
export type Access = z.infer<typeof schema>;
export type Right = z.infer<typeof rights>[number];

export function readAccessFile(file: string): Access {
  return checked(readJsonFile(file, 'access file'), file, schema);
}
