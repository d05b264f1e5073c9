export interface Identifier {
  value: string;
  /** The names of whoever assigned it, the usual one first. */
  authorities: string[];
  /** From HL7's table 0203, which FHIR shares. */
  type: string;
}

const RECORD_NUMBER = /^MRN?$/i;

/**
 * Names a patient by the configured authority's number. With none configured it takes the medical record number, else
 * the first, and puts its authority before it, so that the same number from two authorities names two patients.
 */
export function choosePatient(identifiers: readonly Identifier[], authority: string | undefined): string | undefined {
  const wanted = authority?.toLowerCase();
  const candidates = identifiers.filter(
    ({ value, authorities }) =>
      value !== '' && (wanted === undefined || authorities.some((name) => name.toLowerCase() === wanted)),
  );
  const chosen = candidates.find(({ type }) => RECORD_NUMBER.test(type)) ?? candidates.at(0);
  const assigner = wanted === undefined ? chosen?.authorities.find((name) => name !== '') : undefined;
  return chosen && assigner !== undefined ? `${assigner}:${chosen.value}` : chosen?.value;
}
