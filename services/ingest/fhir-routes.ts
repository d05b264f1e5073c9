import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { type Json, objects, text } from '../../shared/feeds/json';
import { MAX_FAULTS_TOLD } from '../../shared/feeds/reading';
import { parseResource, readFhir, RESOURCE_TYPES } from '../../shared/fhir/read';
import { acceptBodies, bodyOf, type FeedContext, SEND, store } from './http-feed';

type Request = FastifyRequest<{ Params: { type?: string; id?: string } }>;

const FHIR_JSON = 'application/fhir+json; charset=utf-8';
const ISSUE_CODES = new Map([
  [401, 'login'],
  [403, 'forbidden'],
  [404, 'not-found'],
  [405, 'not-supported'],
  [413, 'too-long'],
  [503, 'transient'],
]);

const outcome = (issue: Json[]): Json => ({ resourceType: 'OperationOutcome', issue });
const failure = (status: number, diagnostics: string): Json =>
  outcome([{ severity: 'error', code: ISSUE_CODES.get(status) ?? 'invalid', diagnostics }]);

/** FHIR's create, update, batch and transaction, which is also how a subscription delivers. Nothing can be read. */
export function addFhirRoutes(scope: FastifyInstance, context: FeedContext): void {
  acceptBodies(scope, context, failure);
  scope.addHook('onSend', async (_, reply) => void reply.type(FHIR_JSON));

  async function receive(request: Request, reply: FastifyReply): Promise<Json> {
    const parsed = parseResource(new TextDecoder().decode(bodyOf(request)));
    const resource = typeof parsed === 'string' ? parsed : (mismatch(parsed, request) ?? parsed);
    const read = typeof resource === 'string' ? resource : readFhir(resource, context.settings, Date.now());
    const { events, faults } = await store('fhir', read, reply, context.intake);

    if (faults.length === 0 && typeof resource !== 'string' && /^(batch|transaction)$/.test(text(resource.type))) {
      const entry = objects(resource.entry).map(() => ({ response: { status: '200 OK' } }));
      return { resourceType: 'Bundle', type: `${text(resource.type)}-response`, ...(entry.length > 0 && { entry }) };
    }
    const issues = faults.slice(0, MAX_FAULTS_TOLD).map(({ where, what }) => ({
      severity: 'error',
      code: reply.statusCode === 400 ? 'structure' : 'value',
      diagnostics: `${where}: ${what}`,
      ...(reply.statusCode !== 400 && { expression: [where.replace('[x]', '')] }),
    }));
    const skipped = typeof read !== 'string' && events + faults.length === 0 && read.skipped;
    const diagnostics = skipped ? `Skipped ${skipped}.` : `Events stored: ${events}. Faults: ${faults.length}.`;
    return outcome([...issues, { severity: 'information', code: 'informational', diagnostics }]);
  }

  scope.post('/', SEND, receive);
  scope.post('/:type', SEND, receive);
  scope.put('/:type/:id', SEND, receive);
  scope.delete('/:type/:id', SEND, (_, reply) =>
    reply.code(405).send(failure(405, 'To withdraw a resource, send it whole with the status entered-in-error.')),
  );
  const capabilities = capabilityStatement();
  scope.get('/metadata', { config: { right: 'none' } }, () => capabilities);
  scope.setNotFoundHandler((_, reply) => reply.code(404).send(failure(404, 'This server only takes resources in.')));
}

function mismatch({ resourceType, id }: Json, { params }: Request): string | undefined {
  // A subscription may post to any path, such as $process-message, but a type's path takes only that type.
  if (params.type !== undefined && RESOURCE_TYPES.includes(params.type) && params.type !== resourceType) {
    return `its resourceType is not ${params.type}, which the address names`;
  }
  return params.id === undefined || params.id === text(id) ? undefined : 'its id is not the one that the address names';
}

/** Clients such as HAPI's ask for it before they send. */
function capabilityStatement(): Json {
  const interaction = (...codes: string[]): Json[] => codes.map((code) => ({ code }));
  const resource = RESOURCE_TYPES.map((type) => ({ type, interaction: interaction('create', 'update') }));
  return {
    resourceType: 'CapabilityStatement',
    status: 'active',
    date: new Date().toISOString(),
    kind: 'instance',
    implementation: { description: 'Vitalgate' },
    fhirVersion: '4.0.1',
    format: ['json'],
    rest: [{ mode: 'server', resource, interaction: interaction('batch') }],
  };
}
