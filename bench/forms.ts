/** Synthetic messages as each feed would send them. */
import type { ClinicalEvent, ClinicalMessage } from '../schemas/records';
import { clinicalEvent, MOVEMENTS } from '../shared/events/event';
import { CONCEPTS } from '../shared/terminology/concepts';
import { unitOf } from '../shared/terminology/lookup';

const LOINC = new Map(CONCEPTS.map(({ name, loinc }) => [name, loinc.at(0) ?? name]));

export const iso = (time: number): string => new Date(time).toISOString();
export const loincOf = (type: string): string => LOINC.get(type) ?? type;
const dtm = (time: number): string => iso(time).replace(/\D/g, '').slice(0, 14);

export function measurements({ events }: ClinicalMessage): ClinicalEvent[] {
  return events.filter(({ type, value }) => value.number !== null && !MOVEMENTS.has(type));
}

export const PLAIN_COLUMNS = 'patient,time,type,value,stay,recorded';

/** Rows of the plain event table, with their members in the order of its columns. */
export function plainEvents({ patient, known, events }: ClinicalMessage): Record<string, unknown>[] {
  return events.map(({ time, type, value, stay }) => ({
    patient,
    time: iso(time),
    type,
    value: value.number ?? value.category ?? value.text,
    stay,
    recorded: iso(known),
  }));
}

export const plainRows = (message: ClinicalMessage): string[] =>
  plainEvents(message).map((row) => Object.values(row).join());

export function oru(message: ClinicalMessage, number: number): string {
  const { patient, known } = message;
  const results = measurements(message).map(({ type, value, time }, at) => {
    const unit = unitOf(type)?.replace('^', '*') ?? '';
    return `OBX|${at + 1}|NM|${loincOf(type)}^${type}^LN||${value.number ?? ''}|${unit}|||||F|||${dtm(time)}`;
  });
  return [
    `MSH|^~\\&|LAB|NORTH|VITALGATE|NORTH|${dtm(known)}+0000||ORU^R01^ORU_R01|${number}|P|2.5.1`,
    `PID|1||${patient}^^^NORTH^MR||Synthetic^Patient||19500101|F`,
    `OBR|1||${number}|PANEL^Panel^L|||${dtm(known)}`,
    ...results,
  ].join('\r');
}

export function observations(message: ClinicalMessage, number: number): object[] {
  return measurements(message).map(({ type, value, time }, at) => ({
    resourceType: 'Observation',
    id: `${number}-${at}`,
    status: 'final',
    subject: { reference: `Patient/${message.patient}` },
    code: { coding: [{ system: 'http://loinc.org', code: loincOf(type) }] },
    effectiveDateTime: iso(time),
    issued: iso(message.known),
    valueQuantity: { value: value.number, unit: unitOf(type) ?? undefined },
  }));
}

/** One message with a value for each of the last `count` seconds. */
export function series(
  patient: string,
  count: number,
  known: number,
  type = 'heart-rate',
  number = 80,
): ClinicalMessage {
  const events = Array.from({ length: count }, (_, at) => clinicalEvent(type, { number }, known - 1000 * at));
  return { patient, known, events };
}
