/** The bodies of the dashboard's HTTP API. The client's types and the OpenAPI description both follow from these. */
import { z } from 'zod';
import { type AvroSchema, readSchema, SCHEMA_NAMES, type SchemaName } from '../../schemas';
import type { Alert, AlertAction, Assessment, Referral, RiskScore } from './records';

const MAX_SILENCE_MINUTES = 12 * 60;

const time = z.iso.datetime();
const text = z.string();

const named = new Map<string, z.ZodType>([
  ['string', text],
  ['boolean', z.boolean()],
  ['int', z.int()],
  ['float', z.number()],
  ['double', z.number()],
  ['bytes', z.base64()],
]);

function fromAvro(schema: AvroSchema): z.ZodType {
  if (typeof schema === 'string') return named.get(schema) ?? z.never();
  if (Array.isArray(schema)) return fromAvro(schema[1]).nullable();
  if (schema.type === 'long') return time;
  if (schema.type === 'array') return z.array(fromAvro(schema.items));
  const type =
    schema.type === 'enum'
      ? z.enum(schema.symbols)
      : z.object(Object.fromEntries(schema.fields.map(({ name, type, doc }) => [name, fromAvro(type).describe(doc)])));
  const described = type.describe(schema.doc);
  named.set(schema.name, described);
  return described;
}

/** The JSON form of each topic's record. */
export const records = Object.fromEntries(SCHEMA_NAMES.map((name) => [name, fromAvro(readSchema(name))])) as Record<
  SchemaName,
  z.ZodType
>;
const alert = records.alert as z.ZodType<Alert>;

export const trackedAlert = z.object({
  alert,
  state: z.enum(['unanswered', 'acknowledged', 'silenced', 'closed']),
  delayed: z.boolean().describe('It reached the dashboard late, as after an outage.'),
  notifications: z.int().describe('How often people were called to it, reminders included.'),
  revisions: z.array(z.object({ status: text, time, summary: text })).describe('Its transitions, oldest first.'),
  actions: z.array(records['alert-action'] as z.ZodType<AlertAction>),
});

export const patient = z.object({
  patient: text,
  unit: text.nullable(),
  units: z.array(text).describe('The units that answer for the patient: with an open alert, those of all open stays.'),
  bed: text.nullable(),
  score: (records['risk-score'] as z.ZodType<RiskScore>).nullable(),
  trend: z.array(z.number().nullable()).describe('The risk of death in each of the 12 hours up to the score.'),
  alerts: z.array(trackedAlert),
});

export const status = z.object({
  now: time.describe("The server's clock, by which ages are told."),
  mode: z.enum(['live', 'shadow', 'demo']),
  staleMinutes: z.number().describe('Data older than this is stale.'),
  problems: z.array(text).describe('Why the absence of an alert cannot be trusted now. Empty when it can.'),
  workers: z.array(
    z.object({
      name: text,
      state: z
        .enum(['working', 'behind', 'stalled', 'unknown', 'off'])
        .describe('A text model is `off` until it first reads a record.'),
      lag: z.int().describe('Offsets of its input that wait.'),
      waitSeconds: z.number().describe('How long the oldest of them has waited.'),
    }),
  ),
  feeds: z.array(z.object({ name: text, last: time.nullable(), quiet: z.boolean() })),
  deadLetters: z.object({
    lastDay: z.int(),
    newest: z.array(z.object({ id: text, source: text, patient: text.nullable(), time, reason: text })),
  }),
  webhooks: z.array(z.object({ name: text, waiting: z.int(), failure: text.nullable() })),
});

export const snapshot = z.object({
  id: text.describe('Follow /api/events from this id to get all that comes after the snapshot.'),
  status,
  patients: z.array(patient).describe('Everyone on the ward board.'),
});

const points = { times: z.array(z.number()).describe('Milliseconds since 1970, rising.') };

export const chart = z.object({
  patient,
  assessments: z
    .array(records.assessment as z.ZodType<Assessment>)
    .describe('The newest of each kind that was not taken back.'),
  referral: (records.referral as z.ZodType<Referral>).nullable(),
  risks: z.array(z.object({ type: text, ...points, values: z.array(z.number().nullable()) })),
  measurements: z.array(
    z.object({
      type: text,
      unit: text.nullable(),
      ...points,
      values: z.array(z.number()),
      bound: text.describe('How the newest value relates to the true one, as in a reason.'),
    }),
  ),
});

const answer = {
  revision: z.int().min(1).describe('The revision that the person saw.'),
  comment: text.max(2000).optional(),
  name: text.max(100).optional().describe('Who acts, where a sign-in is shared.'),
};

export const actionRequest = z.discriminatedUnion('action', [
  z.strictObject({ action: z.literal('acknowledge'), ...answer }),
  z.strictObject({ action: z.literal('silence'), minutes: z.number().positive().max(MAX_SILENCE_MINUTES), ...answer }),
]);

export const triageRequest = z.strictObject({ text: text.trim().min(1).max(2000).describe('A presenting diagnosis.') });

export const triageAnswer = z.object({
  department: text,
  alternatives: z
    .array(z.object({ department: text, probability: z.number() }))
    .describe('Every department, the likeliest first.'),
  unsure: z.boolean().describe('True where a person should choose.'),
  notes: z.array(text),
  model: text,
});

export const notification = z.object({
  type: z.enum(['alert.raised', 'alert.escalated', 'alert.reminder', 'alert.resolved', 'alert.retracted']),
  timestamp: time.describe('When the notification was made.'),
  page: z.boolean().describe('Whether someone should be called. False when an alert closes.'),
  delayed: z.boolean().describe('The alert is old, as after an outage.'),
  place: patient
    .pick({ unit: true, bed: true })
    .describe("Where the patient lies now. The alert's own place is as of its revision."),
  alert,
});

export type TrackedAlert = z.infer<typeof trackedAlert>;
export type Patient = z.infer<typeof patient>;
export type Status = z.infer<typeof status>;
export type Snapshot = z.infer<typeof snapshot>;
export type PatientChart = z.infer<typeof chart>;
export type ActionRequest = z.infer<typeof actionRequest>;
export type TriageAnswer = z.infer<typeof triageAnswer>;
export type Notification = z.infer<typeof notification>;

/** One message of /api/board. */
export interface BoardUpdate {
  status: Status;
  /** True where `changed` holds the whole board. */
  whole: boolean;
  changed: Patient[];
  removed: string[];
}
