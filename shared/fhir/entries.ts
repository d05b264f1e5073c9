import { isObject, type Json, object, objects, text } from '../feeds/json';

/** Finds the resource that a reference points to, where it is at hand. */
export type Resolve = (reference: string) => Json | undefined;

/** One resource with what surrounds it. */
export interface Entry {
  /** Empty for an entry that only asks for something, such as a deletion. */
  resource: Json;
  /** As a FHIRPath, such as `Bundle.entry[2].resource`. */
  path: string;
  fullUrl: string;
  /** The HTTP method that a batch or a transaction asks for. */
  method: string;
  resolve: Resolve;
  /** The DiagnosticReport that lists it as a result. */
  report?: Json;
}

/** The `Type/id` at the end of a relative or an absolute reference, without its version. */
export function localReference(reference: string): string | undefined {
  return /(?:^|\/)([A-Z][A-Za-z]+\/[^/?]+)(?:\/_history\/[^/]+)?$/.exec(reference)?.[1];
}

/** The resource itself or, for a Bundle, each resource in it. `outside` finds what the Bundle lacks. */
export function entriesOf(resource: Json, outside: Resolve = () => undefined): Entry[] {
  return unpack({ resource, path: text(resource.resourceType), fullUrl: '', method: '', resolve: outside });
}

function unpack(entry: Entry): Entry[] {
  const { resource, path, resolve: outside } = entry;
  if (resource.resourceType !== 'Bundle') return withContained(entry);
  const members = objects(resource.entry);
  const byReference = new Map<string, Json>();
  for (const { fullUrl, resource: member } of members) {
    if (isObject(member)) byReference.set(text(fullUrl), member).set(keyOf(member), member);
  }
  byReference.delete('');
  const resolve: Resolve = (reference) =>
    byReference.get(reference) ?? byReference.get(localReference(reference) ?? '') ?? outside(reference);
  const reports = new Map<unknown, Json>();
  for (const report of members.map((member) => object(member.resource))) {
    if (report.resourceType !== 'DiagnosticReport') continue;
    for (const { reference } of objects(report.result)) reports.set(resolve(text(reference)), report);
  }
  return members.flatMap((member, index) =>
    unpack({
      resource: object(member.resource),
      path: `${path}.entry[${index}].resource`,
      fullUrl: text(member.fullUrl),
      method: text(object(member.request).method),
      resolve,
      report: reports.get(member.resource),
    }),
  );
}

/** A report or a panel may hold its results inside itself. Their ids mean something only there, so they get its id too. */
function withContained(entry: Entry): Entry[] {
  const { resource, path } = entry;
  const contained = objects(resource.contained);
  if (contained.length === 0) return [entry];
  const byId = new Map(contained.map((inner) => [`#${text(inner.id)}`, inner]));
  const resolve: Resolve = (reference) => byId.get(reference) ?? entry.resolve(reference);
  const isReport = resource.resourceType === 'DiagnosticReport';
  const members = new Set(objects(resource.hasMember).map(({ reference }) => text(reference)));
  const results = contained.flatMap((inner, index) => {
    if (inner.resourceType !== 'Observation' || !(isReport || members.has(`#${text(inner.id)}`))) return [];
    const { subject, meta, status } = resource;
    const id = keyOf(resource) && `${keyOf(resource)}#${text(inner.id)}`;
    const retracted = status === 'entered-in-error' || status === 'cancelled';
    const result = { subject, meta, ...inner, id, ...(retracted && { status }) };
    return [
      { ...entry, resource: result, path: `${path}.contained[${index}]`, fullUrl: '', resolve, report: resource },
    ];
  });
  return isReport && results.length > 0 ? results : [{ ...entry, resolve }, ...results];
}

/** `Type/id`, or empty for a resource without an id. */
export function keyOf({ resourceType, id }: Json): string {
  return text(id) && `${text(resourceType)}/${text(id)}`;
}
