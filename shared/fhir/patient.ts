import { quoted } from '../events/check-value';
import { choosePatient } from '../feeds/identifiers';
import { type Json, object, objects, text } from '../feeds/json';
import { codeOf } from './elements';
import { type Entry, localReference } from './entries';

const MAX_IDENTIFIERS = 100;

/** The patient's name in our topics, null for a subject that is no patient, or why it cannot be told. */
export type Subject = string | null | { fault: string };

/**
 * A resource that comes alone names its patient by `Patient/id` and nothing else, so the id is what names them.
 * Identifiers serve where there is none yet, as in a transaction.
 */
export function patientName(patient: Json, fullUrl: string, authority: string | undefined): Subject {
  const id = fullUrl.startsWith('#') ? '' : text(patient.id);
  const name =
    id ||
    byIdentifier(objects(patient.identifier, MAX_IDENTIFIERS), authority) ||
    localReference(fullUrl)?.split('/')[1];
  return name ?? (fullUrl.startsWith('urn:') ? fullUrl : { fault: 'the patient has neither an id nor an identifier' });
}

export function subjectOf({ resource, resolve }: Entry, authority: string | undefined): Subject {
  if (resource.resourceType !== 'Appointment') return named(object(resource.subject), resolve, authority);
  const actors = objects(resource.participant, MAX_IDENTIFIERS).map(({ actor }) =>
    named(object(actor), resolve, authority),
  );
  return actors.find((actor) => typeof actor === 'string') ?? { fault: 'no participant is a patient' };
}

function named(subject: Json, resolve: Entry['resolve'], authority: string | undefined): Subject {
  const reference = text(subject.reference);
  const target = resolve(reference);
  if (target) return target.resourceType === 'Patient' ? patientName(target, reference, authority) : null;

  const [type, id] = localReference(reference.split('?')[0])?.split('/') ?? [text(subject.type) || 'Patient'];
  if (type !== 'Patient') return null;
  const search = /^Patient\?identifier=(?:([^|&]*)\|)?([^|&]+)$/.exec(reference.replace(/%7C/i, '|'));
  const identifier = search ? { system: search[1], value: search[2] } : object(subject.identifier);
  const name = (id as string | undefined) ?? byIdentifier([identifier], authority);
  return name ?? { fault: reference === '' ? 'no patient is named' : `${quoted(reference)} names no known patient` };
}

function byIdentifier(identifiers: Json[], authority: string | undefined): string | undefined {
  return choosePatient(
    identifiers.map(({ value, system, type }) => ({
      value: text(value),
      authorities: [text(system)],
      type: codeOf(type),
    })),
    authority,
  );
}
