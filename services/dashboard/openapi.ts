import { z } from 'zod';
import { TOPIC_SCHEMAS, TOPICS } from '../../schemas/topics';
import * as api from '../../shared/client/api';

const schemas = {
  Snapshot: api.snapshot,
  Status: api.status,
  Patient: api.patient,
  PatientChart: api.chart,
  TrackedAlert: api.trackedAlert,
  ActionRequest: api.actionRequest,
  Notification: api.notification,
  TriageRequest: api.triageRequest,
  TriageAnswer: api.triageAnswer,
  Error: z.object({ error: z.string() }),
  ...api.records,
};

const reference = (name: string): string => `#/components/schemas/${name}`;
const json = (name: keyof typeof schemas, description: string): object => ({
  description,
  content: { 'application/json': { schema: { $ref: reference(name) } } },
});
const parameter = (name: string, where: string, description: string, more: object = {}): object => ({
  name,
  in: where,
  description,
  schema: { type: 'string' },
  ...more,
});
const texts = { schema: { type: 'array', items: { type: 'string' } } };
const filters = [
  parameter('unit', 'query', 'Only these care units. An empty one stands for patients whose unit is not known.', texts),
  parameter('patient', 'query', 'Only these patients.', texts),
];

function operation(operationId: string, summary: string, parameters: object[], responses: object): object {
  return {
    operationId,
    summary,
    parameters,
    responses: { ...responses, default: json('Error', 'Why it was refused.') },
  };
}

/** The OpenAPI 3.1 description of what subscribers use. */
export function describeApi(): object {
  const registry = z.registry<{ id: string }>();
  for (const [id, schema] of Object.entries(schemas)) registry.add(schema, { id });
  const converted = Object.entries(z.toJSONSchema(registry, { uri: reference, io: 'input' }).schemas);
  const eventParameters = [
    parameter('topic', 'query', 'With several, each event is named after its topic.', {
      required: true,
      schema: { type: 'array', items: { enum: TOPICS } },
    }),
    ...filters,
    parameter('after', 'query', 'The id of the event or snapshot to go on from.'),
    parameter('Last-Event-ID', 'header', 'As `after`, which it overrides.'),
  ];
  const carried = TOPICS.map((topic) => `${topic}: ${TOPIC_SCHEMAS[topic]}`).join(', ');

  return {
    openapi: '3.1.0',
    info: { title: 'Vitalgate dashboard', version: '1' },
    security: [{ token: [] }, {}],
    paths: {
      '/api/events': {
        get: operation('subscribe', 'Follow topics, from now or from an id', eventParameters, {
          200: {
            description: `Server-sent events. The data of each is one record, in the schema of its topic (${carried}).`,
            content: { 'text/event-stream': { schema: { type: 'string' } } },
          },
          410: json('Error', 'The log does not hold what follows that id.'),
        }),
      },
      '/api/snapshot': {
        get: operation('snapshot', 'Everyone on the ward board', filters, { 200: json('Snapshot', 'The board.') }),
      },
      '/api/status': {
        get: operation('status', 'Whether silence can be trusted', [], { 200: json('Status', 'The status.') }),
      },
      '/api/chart': {
        get: operation(
          'chart',
          "One patient's recent course",
          [parameter('patient', 'query', 'The patient.', { required: true })],
          {
            200: json('PatientChart', 'Up to 72 hours of risks and measurements.'),
          },
        ),
      },
      '/api/triage': {
        post: {
          ...operation('triage', 'The departments for a diagnosis, where this process runs triage', [], {
            200: json('TriageAnswer', 'The departments.'),
          }),
          requestBody: { required: true, ...json('TriageRequest', 'The diagnosis.') },
        },
      },
      '/api/alerts/{id}/actions': {
        post: {
          ...operation(
            'answer',
            'Acknowledge or silence an alert',
            [parameter('id', 'path', "The alert's id.", { required: true })],
            {
              201: json('alert-action', 'The answer is durable on alert-actions.'),
              409: json('Error', 'The alert has closed, or has another revision.'),
            },
          ),
          requestBody: { required: true, ...json('ActionRequest', 'The answer.') },
        },
      },
    },
    webhooks: {
      notification: {
        post: {
          summary: 'An alert calls for attention, or has closed. Signed as Standard Webhooks lays down.',
          requestBody: json('Notification', 'The notification.'),
          responses: { '2XX': { description: 'Taken. After any other answer it is sent again.' } },
        },
      },
    },
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      schemas: Object.fromEntries(
        converted.map(([id, schema]) => [id, { ...schema, $id: undefined, $schema: undefined }]),
      ),
    },
  };
}
