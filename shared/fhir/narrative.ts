// Diagnoses, operations and admission notes: what the text models read.
import type { Value } from '../../schemas/records';
import { clinicalEvent } from '../events/event';
import { ADMISSION_NOTE, DIAGNOSIS, OPERATION_BEGAN, OPERATION_BOOKED, RECOVERY_MS } from '../events/narrative';
import { type Json, object, objects, text } from '../feeds/json';
import { isAdmissionNote, isOperation } from '../feeds/kinds';
import type { Mappings } from '../terminology/mappings';
import { DAY_MS } from '../time';
import type { Context } from './context';
import { codeOf, codingsOf, dateOf, optionalInstant, timeElement } from './elements';

export const NARRATIVE_RESOURCES = ['Appointment', 'ServiceRequest', 'Procedure', 'Condition', 'DocumentReference'];

const MAX_CONCEPTS = 10;
const UNDONE = /^(entered-in-error|cancelled|noshow|revoked|not-done|superseded|refuted)$/;
const UNSETTLED = /^(proposed|waitlist|draft)$/;
const DONE = /^(completed|fulfilled)$/;
const PAST = /^(resolved|inactive|remission)$/;

const conceptsIn = (...elements: unknown[]): Json[] =>
  elements.flatMap((element) => objects([element].flat(), MAX_CONCEPTS));
const namesIn = (...elements: unknown[]): string[] =>
  conceptsIn(...elements)
    .flatMap(codingsOf)
    .flatMap(({ code, label }) => [code, label]);
/** What a person wrote, or else a code's display. */
const labelsIn = (element: unknown): string[] =>
  conceptsIn(element).flatMap(
    (concept) => text(concept.text) || (codingsOf(concept).find(({ label }) => label !== '')?.label ?? []),
  );

/** Undefined for a resource that has nothing for the text models. */
export function narrativeReader(resource: Json, mappings: Mappings): ((context: Context) => void) | undefined {
  const { resourceType, status, code, category, serviceType, serviceCategory, appointmentType, description } = resource;
  switch (resourceType) {
    case 'Condition':
      return readCondition;
    case 'Encounter':
      return resource.reasonCode === undefined || status === 'finished'
        ? undefined
        : (context) => readReasons(context, object(resource.period).start);
    case 'DocumentReference':
      return isAdmissionNote([...namesIn(resource.type), text(description)], mappings) ? readDocument : undefined;
    case 'Appointment':
    case 'ServiceRequest':
    case 'Procedure': {
      const what = [...namesIn(code, serviceType, appointmentType), text(description)];
      const isBilled = codingsOf(code).some(({ system }) => /icd/i.test(system)) && status === 'completed';
      // A cancellation need not say again what was booked.
      if (resourceType === 'Appointment' && UNDONE.test(text(status))) return readOperation;
      return !UNSETTLED.test(text(status)) &&
        !isBilled &&
        isOperation(what, namesIn(category, serviceCategory), mappings)
        ? readOperation
        : undefined;
    }
    default:
      return undefined;
  }
}

/** Without a time of its own, an event is dated by when it was stored or received. */
function add(
  context: Context,
  type: string,
  value: Partial<Value>,
  when: unknown,
  suffix = '',
  status = text(context.resource.status),
): void {
  const { resource, path, patient, updated, clock, reading } = context;
  const time = optionalInstant(when, clock) ?? updated ?? reading.received;
  const id = text(resource.id) || context.fullUrl;
  if (time === null) reading.skip('a diagnosis, booking or note without a time');
  else if (id !== '' || !UNDONE.test(status)) {
    const details = { id: id === '' ? null : `${text(resource.resourceType)}/${id}${suffix}`, issued: updated };
    reading.add(clinicalEvent(type, value, time, { ...details, status: UNDONE.test(status) ? 'withdrawn' : 'final' }), {
      patient,
      where: () => path,
    });
  }
}

function readReasons(context: Context, when: unknown): void {
  const start = optionalInstant(when, context.clock) ?? Infinity;
  const stated = start <= context.clock.received ? when : undefined;
  labelsIn(context.resource.reasonCode).forEach((words, index) =>
    add(context, DIAGNOSIS, { text: words }, stated, `|${index}`),
  );
}

function readCondition(context: Context): void {
  const { resource, clock, reading } = context;
  const words = labelsIn(resource.code).at(0);
  const status = codeOf(resource.verificationStatus);
  // A bare date is too coarse for what has just been said, but it is good enough to tell what is old.
  const day = dateOf(resource.recordedDate);
  const isOld = optionalInstant(resource.recordedDate, clock) === undefined && day < clock.received - 2 * DAY_MS;
  if (UNDONE.test(status)) add(context, DIAGNOSIS, {}, undefined, '', status);
  else if (words === undefined) reading.skip('a diagnosis without words');
  else if (PAST.test(codeOf(resource.clinicalStatus))) reading.skip('a condition that has passed');
  else
    add(context, DIAGNOSIS, { text: words }, isOld ? new Date(day).toISOString() : resource.recordedDate, '', status);
}

function readOperation(context: Context): void {
  const { resource, clock, reading } = context;
  const name = [...labelsIn(resource.code), ...labelsIn(resource.serviceType)].join('; ') || text(resource.description);
  const [, start] = timeElement(resource, resource.resourceType === 'Procedure' ? 'performed' : 'occurrence', 'start');
  const isUndone = UNDONE.test(text(resource.status));
  const hasBegun = resource.resourceType === 'Procedure' && resource.status !== 'preparation';
  if (!hasBegun && reading.received !== null && DONE.test(text(resource.status))) {
    reading.skip('a booking that has been carried out');
    return;
  }
  if (hasBegun) {
    // One that was done long before it was sent, or at an unknown time, is the patient's history.
    const began = optionalInstant(start, clock) ?? -Infinity;
    if (!isUndone && resource.status !== 'in-progress' && !(began > (reading.received ?? began) - RECOVERY_MS)) return;
    add(context, OPERATION_BEGAN, { text: name }, isUndone ? undefined : start);
  }
  const booked = resource.created ?? resource.authoredOn;
  if (!hasBegun || isUndone) {
    const planned = optionalInstant(resource.start ?? start, clock);
    add(
      context,
      OPERATION_BOOKED,
      { text: name, category: planned === undefined ? null : new Date(planned).toISOString() },
      booked,
    );
  }
  readReasons(context, hasBegun ? start : booked);
}

function readDocument(context: Context): void {
  const { content, date, status, docStatus } = context.resource;
  const plain = objects(content, MAX_CONCEPTS)
    .map(({ attachment }) => object(attachment))
    .find(
      ({ contentType, data }) =>
        /^text\/(plain|markdown)/i.test(text(contentType) || 'text/plain') && text(data) !== '',
    );
  const standing = UNDONE.test(text(docStatus)) ? text(docStatus) : text(status);
  if (!plain && !UNDONE.test(standing)) context.reading.skip('an admission note without plain text');
  else add(context, ADMISSION_NOTE, { text: Buffer.from(text(plain?.data), 'base64').toString() }, date, '', standing);
}
