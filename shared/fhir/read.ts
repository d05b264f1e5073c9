import { quoted } from '../events/check-value';
import { clinicalEvent, DEATH } from '../events/event';
import { isObject, type Json, objects, object, parseJson, text } from '../feeds/json';
import { Reading } from '../feeds/reading';
import type { FeedSettings } from '../feeds/settings';
import type { Context } from './context';
import { dateOf, optionalInstant } from './elements';
import { readEncounter } from './encounter';
import { entriesOf, type Entry } from './entries';
import { NARRATIVE_RESOURCES, narrativeReader } from './narrative';
import { readObservation } from './observation';
import { patientName, subjectOf } from './patient';
import { TREATMENT_READERS } from './treatments';

const READERS = new Map<string, (context: Context) => void>([
  ['Observation', readObservation],
  ['Patient', readPatient],
  ['Encounter', readEncounter],
  ...TREATMENT_READERS,
]);

export const RESOURCE_TYPES = [...new Set([...READERS.keys(), ...NARRATIVE_RESOURCES])];

/** Parses a resource, or says why the text is none. */
export function parseResource(source: string): Json | string {
  const parsed = parseJson(source);
  if (typeof parsed === 'string') return parsed;
  return isObject(parsed.value) && text(parsed.value.resourceType) !== '' ? parsed.value : 'it has no resourceType';
}

/** Reads a resource or a Bundle that has just arrived. */
export function readFhir(resource: Json, settings: FeedSettings, received: number): Reading {
  const reading = new Reading(settings.mappings, received);
  if (resource.resourceType === 'Bundle' && resource.entry !== undefined && !Array.isArray(resource.entry)) {
    reading.refuse(null, 'Bundle.entry', 'it must be a list');
  }
  for (const entry of entriesOf(resource)) readEntry(entry, settings, reading);
  return reading;
}

export function readEntry(entry: Entry, { mappings, zone, patientAuthority }: FeedSettings, reading: Reading): void {
  const { resource, path, method, fullUrl, resolve, report } = entry;
  if (method === 'DELETE' || method === 'PATCH') {
    const what = `${method} names no patient: send the whole resource, with the status entered-in-error to withdraw it`;
    reading.refuse(null, path.replace(/resource$/, 'request.method'), what);
    return;
  }
  const type = text(resource.resourceType);
  if (type === '' && Object.keys(resource).length > 0) {
    reading.refuse(null, path, 'it has no resourceType');
    return;
  }
  const readers = [READERS.get(type), narrativeReader(resource, mappings)].filter((read) => read !== undefined);
  if (!RESOURCE_TYPES.includes(type) && isMisspelt(type)) {
    reading.refuse(null, path, `${quoted(type)} is no resourceType; mind its spelling and letter case`);
    return;
  }
  if (readers.length === 0) {
    reading.skip(
      RESOURCE_TYPES.includes(type) ? 'a booking or document of another kind' : 'a resource type without events',
    );
    return;
  }

  const where = `${path}.${type === 'Patient' ? 'id' : 'subject'}`;
  const patient =
    type === 'Patient' ? patientName(resource, fullUrl, patientAuthority) : subjectOf(entry, patientAuthority);
  if (patient === null) {
    reading.skip('a subject that is no patient');
    return;
  }
  if (typeof patient !== 'string') {
    reading.refuse(null, where, patient.fault);
    return;
  }
  if (!reading.accepts(patient, where)) return;
  const clock = { zone, received: reading.received ?? Infinity };
  const updated = optionalInstant(object(resource.meta).lastUpdated, clock);
  const context = { resource, path, method, fullUrl, resolve, report, patient, updated, clock, mappings, reading };
  for (const read of readers) read(context);
}

/** To skip it as a type of no interest would lose a result in silence. */
function isMisspelt(type: string): boolean {
  const meant = [...RESOURCE_TYPES, 'Bundle'].some((name) => name.toLowerCase() === type.toLowerCase());
  return meant || !/^([A-Z][A-Za-z]+)?$/.test(type);
}

function readPatient({ resource, path, patient, clock, reading }: Context): void {
  const origin = { patient, where: () => path };
  reading.addPerson(dateOf(resource.birthDate), text(resource.gender), origin);
  // A bare date is usually a registry's, of a death long after any stay.
  const death = optionalInstant(resource.deceasedDateTime, clock);
  if (death !== undefined) reading.add(clinicalEvent(DEATH, {}, death, { id: DEATH }), origin);
  if (objects(resource.link).some(({ type }) => type === 'replaced-by' || type === 'replaces')) {
    reading.refuse(patient, `${path}.link`, 'it asks for a merge, which cannot be carried out; the records stay apart');
  }
  reading.skip('a patient without a date of birth or a sex');
}
