import { quoted } from '../events/check-value';
import { clinicalEvent, STATUSES } from '../events/event';
import { termOf } from '../terminology/lookup';
import { ISO_8601, readTime } from './clock';
import { isObject, type Json, object, parseJson, text } from './json';
import { Reading } from './reading';
import type { FeedSettings } from './settings';
import { writtenValue } from './written-value';

const MEMBERS = ['patient', 'time', 'type', 'value', 'unit', 'stay', 'id', 'status', 'recorded', 'text'];

/** Reads one row of the plain event table as a JSON object, or a list of them. Returns a text where it is neither. */
export function readPlainEvents(source: string, settings: FeedSettings, received: number): Reading | string {
  const parsed = parseJson(source);
  if (typeof parsed === 'string') return parsed;
  const { value } = parsed;
  if (!isObject(value) && !Array.isArray(value)) return 'it must be an event or a list of events';
  const reading = new Reading(settings.mappings, received);
  if (isObject(value)) readEvent(value, '', settings, reading);
  else for (const [index, row] of value.entries()) readEvent(object(row), `[${index}].`, settings, reading);
  return reading;
}

function readEvent(row: Json, prefix: string, { zone, mappings }: FeedSettings, reading: Reading): void {
  const patient = text(row.patient);
  if (!reading.accepts(patient, `${prefix}patient`)) return;
  const clock = { zone, received: reading.received ?? Infinity };
  const time = readTime(text(row.time), ISO_8601, clock);
  const issued = text(row.recorded) === '' ? null : readTime(text(row.recorded), ISO_8601, clock);
  const status = STATUSES.find((name) => name === (text(row.status).toLowerCase() || 'final'));
  const type = text(row.type);

  const written = typeof row.value === 'boolean' ? String(Number(row.value)) : text(row.value);
  const value = writtenValue(written, text(row.unit), termOf(mappings.code(type)?.concept ?? type));
  value.text = [value.text, text(row.text)].filter(Boolean).join('\n') || null;
  const event = clinicalEvent(type, value, typeof time === 'number' ? time : NaN, {
    stay: text(row.stay) || null,
    id: text(row.id) || null,
    status,
    issued: typeof issued === 'number' ? issued : null,
  });

  const origin = { patient, where: (field: string) => prefix + field };
  const refuse = (field: string, what: string): void => reading.refuseEvent(event, origin, field, what);
  // A misspelt "units" would otherwise leave a number to be read in the wrong unit.
  const stranger = Object.keys(row).find((name) => !MEMBERS.includes(name));
  const nested = MEMBERS.find((name) => typeof row[name] === 'object' && row[name] !== null);
  if (stranger !== undefined) refuse('members', `${quoted(stranger)} is none of ${MEMBERS.join(', ')}`);
  else if (nested !== undefined) refuse(nested, 'it must be a text or a number');
  else if (typeof time === 'string') refuse('time', time);
  else if (typeof issued === 'string') refuse('recorded', issued);
  else if (status === undefined) refuse('status', `${quoted(text(row.status))} is none of ${STATUSES.join(', ')}`);
  else reading.add(event, origin);
}
