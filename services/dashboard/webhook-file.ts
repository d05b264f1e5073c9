import { z } from 'zod';
import { checked, readJsonFile } from '../../shared/json-file';

const webhook = z.strictObject({
  /** Stands for it in the log and on the status page, as an address may hold a secret. */
  name: z.string().min(1),
  url: z
    .url({ protocol: /^https?$/, error: 'needs an http or https address', abort: true })
    .refine((url) => new URL(url).username + new URL(url).password === '', 'may not hold a user or password'),
  secret: z
    .string()
    .regex(/^whsec_[A-Za-z0-9+/]{32,}={0,2}$/, 'needs whsec_ and then a key, such as `openssl rand -base64 32` gives'),
  units: z.array(z.string()).min(1).optional(),
  severity: z.enum(['warning', 'critical']).default('warning'),
});

const schema = z
  .array(webhook)
  .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, 'two webhooks share a name');

export type WebhookSettings = z.infer<typeof webhook>;

export function readWebhookFile(file: string): WebhookSettings[] {
  return checked(readJsonFile(file, 'webhook file'), file, schema);
}
