import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { AlertAction } from '../../schemas/records';
import { TOPICS } from '../../schemas/topics';
import { isOpen } from '../../shared/alerts/ledger';
import { actionRequest, type Patient, type PatientChart, type Snapshot, type Status } from '../../shared/client/api';
import { shareUnit } from '../../shared/client/units';
import { Refused } from '../../shared/http/refused';
import type { ServiceContext } from '../../shared/service';
import { MINUTE_MS } from '../../shared/time';
import { toJson } from './batch';
import type { BoardUpdates } from './board-updates';
import { printId, startingOffsets } from './event-id';
import { describeApi } from './openapi';
import type { DashboardOptions } from './options';
import { placeOf, unitsSince } from './places';
import { patientOf } from './rows';
import { seriesOf } from './series';
import type { Streams } from './streams';
import { serveSubscription, type Subscription } from './subscription';
import type { View } from './view';

const READ = { config: { right: 'read' } } as const;
const STREAM = { ...READ, exposeHeadRoute: false };

const list = <Item extends z.ZodType>(item: Item): z.ZodType<z.infer<Item>[]> =>
  z.preprocess((value) => [value ?? []].flat(), z.array(item));
const filter = z.strictObject({ unit: list(z.string()), patient: list(z.string()) });
const topicNames = `needs one of ${TOPICS.join(', ')}`;
const eventsQuery = filter.extend({
  topic: list(z.enum(TOPICS, topicNames)).refine((topics) => topics.length > 0, topicNames),
  after: z.string().optional(),
});

function parse<Value>(schema: z.ZodType<Value>, input: unknown): Value {
  const { data, error } = schema.safeParse(input);
  if (!error) return data;
  throw new Refused(400, error.issues.map(({ path, message }) => [...path.slice(0, 1), message].join(': ')).join('; '));
}

/** A record or a row concerns the unit that it names, and the `others`. An empty unit stands for none. */
function passes(
  { unit, patient }: z.infer<typeof filter>,
  record: Parameters<Subscription['wants']>[0],
  others: () => string[],
): boolean {
  if (patient.length > 0 && !patient.includes(record.patient ?? '')) return false;
  return unit.length === 0 || shareUnit(unit, [record.unit ?? '']) || shareUnit(unit, others());
}

export interface Parts {
  view: View;
  streams: Streams;
  boards: BoardUpdates;
  status: () => Status;
  options: DashboardOptions;
}

export function addRoutes(context: ServiceContext, { view, streams, boards, status, options }: Parts): void {
  const { http, transport, wire } = context;

  http.get('/api/openapi.json', { config: { right: 'none' } }, describeApi);
  http.get('/api/status', READ, status);
  http.get('/api/board', STREAM, (_, reply) => boards.add(streams.begin(reply)));

  http.get('/api/snapshot', READ, (request): Snapshot => {
    const query = parse(filter, request.query);
    const id = printId(
      view.feeds,
      view.feeds.map(({ next }) => next),
    );
    const isWanted = (row: Patient): boolean => passes(query, row, () => row.units);
    return { id, status: status(), patients: boards.rows(Date.now()).filter(isWanted) };
  });

  http.get('/api/chart', READ, async (request): Promise<PatientChart> => {
    const { patient } = parse(z.strictObject({ patient: z.string() }), request.query);
    const entry = view.ward.entries.get(patient);
    if (!entry) throw new Refused(404, 'The dashboard knows nothing recent of this patient.');
    await view.store.save();
    const series = seriesOf(await view.scores.read(patient), await view.events.read(patient));
    return {
      patient: patientOf(entry, Date.now()),
      assessments: entry.assessments ?? [],
      referral: entry.referral ?? null,
      ...series,
    };
  });

  http.get('/api/events', STREAM, async (request, reply) => {
    const query = parse(eventsQuery, request.query);
    const placeless = query.topic.find((topic) => topic === 'clinical-events' || topic === 'dead-letters');
    if (placeless && query.unit.length > 0)
      throw new Refused(400, `The records of ${placeless} name no unit to filter by.`);
    const feeds = view.feeds.filter(({ topic }) => query.topic.includes(topic));
    const offsets = await startingOffsets(feeds, request.headers['last-event-id']?.toString() || query.after);
    const stream = streams.begin(reply, { 'last-event-id': printId(feeds, offsets) });
    const wants: Subscription['wants'] = (record, logged) =>
      passes(query, record, () => {
        const entry = view.ward.entries.get(record.patient ?? '');
        return entry ? unitsSince(entry, logged) : [];
      });
    const delayedMs = options.delayedMinutes * MINUTE_MS;
    await serveSubscription(stream, {
      feeds,
      offsets,
      wants,
      delayedMs,
      letters: view.letters,
    });
  });

  function actionOf(request: FastifyRequest<{ Params: { id: string } }>): AlertAction {
    const answer = parse(actionRequest, request.body);
    const found = [...view.ward.alerts()].find(([{ alert }]) => alert.id === request.params.id);
    if (!found) throw new Refused(404, 'The dashboard knows no alert with this id.');
    const [{ alert }, entry] = found;
    if (!isOpen(alert)) throw new Refused(409, `This alert has been ${alert.status}.`);
    if (answer.revision !== alert.revision) {
      throw new Refused(409, `This alert has changed, and is now at revision ${alert.revision}. ${alert.summary}`);
    }
    const time = Date.now();
    return {
      alert: alert.id,
      revision: answer.revision,
      patient: alert.patient,
      action: answer.action,
      by: request.principal,
      name: answer.name?.trim() || null,
      time,
      until: answer.action === 'silence' ? Math.round(time + answer.minutes * MINUTE_MS) : null,
      comment: answer.comment?.trim() || null,
      unit: placeOf(entry).unit,
    };
  }

  http.post<{ Params: { id: string } }>(
    '/api/alerts/:id/actions',
    { config: { right: 'acknowledge' } },
    async (request, reply) => {
      const action = actionOf(request);
      await transport.publish('alert-actions', action.patient, wire['alert-actions'].encode(action)).catch(() => {
        throw new Refused(503, 'The answer could not be stored. Try again.');
      });
      return reply.code(201).send(toJson('alert-actions', action));
    },
  );
}
