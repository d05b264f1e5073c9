import type { Value } from '../../schemas/records';
import { clinicalEvent } from '../events/event';
import { type Json, object, text } from '../feeds/json';
import type { Context } from './context';
import { codeOf, codingsOf, instantOf, quantityOf, timeElement } from './elements';
import { localReference } from './entries';

/** How one kind of resource says what was done, when, and how much. */
interface Treatment {
  /** Goes before the code, so that the drug potassium is never taken for the result. */
  kind: string;
  code: (context: Context) => string;
  time: (resource: Json) => [name: string, value: unknown];
  amount?: (resource: Json) => Value | null;
}

function medication({ resource, resolve }: Context): string {
  const { reference, display } = object(resource.medicationReference);
  return (
    codeOf(resource.medicationCodeableConcept) ||
    codeOf(resolve(text(reference))?.code) ||
    text(display) ||
    (localReference(text(reference)) ?? '')
  );
}

const TREATMENTS: Record<string, Treatment> = {
  MedicationAdministration: {
    kind: 'drug',
    code: medication,
    // What was given over a period is known no earlier than its end.
    time: (resource) => timeElement(resource, 'effective', 'end'),
    amount: ({ dosage }) => quantityOf(object(dosage).dose),
  },
  MedicationRequest: { kind: 'prescription', code: medication, time: ({ authoredOn }) => ['authoredOn', authoredOn] },
  MedicationDispense: {
    kind: 'dispensed',
    code: medication,
    time: ({ whenHandedOver }) => ['whenHandedOver', whenHandedOver],
  },
  MedicationStatement: {
    kind: 'taking',
    code: medication,
    time: ({ dateAsserted }) => ['dateAsserted', dateAsserted],
  },
  Procedure: {
    kind: 'procedure',
    code: ({ resource }) => codeOf(resource.code),
    time: (resource) => timeElement(resource, 'performed', 'start'),
  },
};

const NEVER_HAPPENED = new Set(['entered-in-error', 'not-done', 'not-taken', 'cancelled', 'declined']);
const NOT_YET = new Set(['draft', 'preparation', 'intended']);

/** Readers of drugs and procedures, by resource type. Their events are types of their own, for a site's model. */
export const TREATMENT_READERS = Object.entries(TREATMENTS).map(
  ([type, treatment]) => [type, (context: Context) => readTreatment(treatment, context)] as const,
);

function readTreatment({ kind, code: codeIn, time: timeIn, amount }: Treatment, context: Context): void {
  const { resource, path, patient, updated, reading } = context;
  if (NOT_YET.has(text(resource.status))) {
    reading.skip('a treatment that has not begun');
    return;
  }
  if (codingsOf(resource.code).some(({ system }) => /icd/i.test(system))) {
    reading.skip('a billing code, which is assigned after the stay');
    return;
  }
  const [name, when] = timeIn(resource);
  if (text(when) === '') {
    reading.skip('a treatment without a time');
    return;
  }
  const time = instantOf(when, context.clock);
  if (typeof time === 'string') {
    reading.refuse(patient, `${path}.${name}`, time);
    return;
  }
  const code = codeIn(context);
  if (code === '') {
    reading.skip('a treatment without a code');
    return;
  }

  const status = NEVER_HAPPENED.has(text(resource.status)) ? 'withdrawn' : 'final';
  const details = { id: text(resource.id) || null, status, issued: updated } as const;
  const event = clinicalEvent(`${kind}/${code}`, amount?.(resource) ?? {}, time, details);
  const label = codingsOf(resource.code ?? resource.medicationCodeableConcept).at(0)?.label;
  if (label) reading.labels.push([event.type, label]);
  reading.add(event, { patient, where: (field) => (field === 'time' ? `${path}.${name}` : path) });
}
