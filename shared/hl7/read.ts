import { choosePatient } from '../feeds/identifiers';
import { Reading } from '../feeds/reading';
import type { FeedSettings } from '../feeds/settings';
import type { Context } from './context';
import { groupSegments } from './groups';
import { type Header, readHeader, readSegments } from './message';
import { MERGES, movementReader } from './movements';
import { narrativeReader } from './narrative';
import { readOrder } from './results';
import type { Segment } from './segment';
import { clockOf, dateOf, timeOf } from './times';

const RESULT_TYPES = new Set(['ORU', 'OUL']);

/** Reads one HL7 v2 message. `received` is null for a message from a file. */
export function readHl7(
  bytes: Buffer,
  settings: FeedSettings,
  received: number | null,
  header: Header | null = readHeader(bytes),
): Reading {
  const reading = new Reading(settings.mappings, received);
  const segments = header
    ? readSegments(bytes, header, settings.charset)
    : { where: 'MSH', what: 'the message does not start with an MSH segment' };
  if (Array.isArray(segments)) readMessage(segments, settings, reading);
  else reading.refuse(null, segments.where, segments.what);
  return reading;
}

function readMessage(segments: Segment[], settings: FeedSettings, reading: Reading): void {
  const [msh] = segments;
  const evn = segments.find(({ name }) => name === 'EVN');
  const kind = msh.get(9).toUpperCase();
  // Before version 2.2, only EVN-1 names the trigger.
  const trigger = kind === 'ADT' ? (msh.get(9, 2) || (evn?.get(1) ?? '')).toUpperCase() : '';
  const readMovements = movementReader(trigger);
  if (!/^[A-Z]\w\w$/.test(kind) || (kind === 'ADT' && trigger === '')) {
    reading.refuse(null, 'MSH-9', 'the type of the message is missing');
    return;
  }
  const hasResults = readMovements !== undefined || RESULT_TYPES.has(kind);
  const readNarrative = narrativeReader(kind, trigger, segments, settings.mappings);
  if (!hasResults && !readNarrative && !MERGES.has(trigger)) {
    reading.skip('a message type without results or movements');
    return;
  }

  const groups = groupSegments(segments);
  const first = segments.find(({ name }) => name === 'PID' || name === 'OBX');
  if (first?.name !== 'PID') reading.refuse(null, 'PID', 'no patient is named before the results or movements');
  const clock = clockOf(msh, settings.zone, reading.received);
  const sent = timeOf(clock, [msh, 7], [evn, 2]);

  for (const group of groups) {
    const patient = patientOf(group.pid, settings.patientAuthority, reading);
    if (patient === undefined) continue;
    if (MERGES.has(trigger)) {
      const what = `${trigger} asks for a merge or a change of identifiers, which cannot be carried out; the records stay apart`;
      reading.refuse(patient, 'MSH-9', what);
      return;
    }
    const stay = group.pv1?.get(19) || null;
    const context: Context = { msh, evn, clock, sent, patient, stay, mappings: settings.mappings, reading };
    const seen = new Map<string, number>();
    readMovements?.(group, context);
    if (hasResults) for (const order of group.orders) readOrder(order, context, seen);
    readNarrative?.(group, context);
    if (!readMovements && reading.messages.at(-1)?.patient !== patient) continue;
    reading.addPerson(dateOf(group.pid, 7), group.pid.get(8), { patient, stated: sent, where: () => 'PID-7' });
  }
  reading.skip('a message with nothing to report');
}

function patientOf(pid: Segment, authority: string | undefined, reading: Reading): string | undefined {
  // Version 2.3 and older may have only the external id, in PID-2.
  const identifiers = pid.repetitions(pid.raw(3) === '' ? 2 : 3).map((identifier) => ({
    value: pid.part(identifier, 1),
    authorities: [pid.part(identifier, 4), pid.part(identifier, 4, 2)],
    type: pid.part(identifier, 5),
  }));
  const patient = choosePatient(identifiers, authority);
  if (patient !== undefined) return reading.accepts(patient, 'PID-3') ? patient : undefined;
  reading.refuse(null, 'PID-3', `the patient has no identifier${authority === undefined ? '' : ` from ${authority}`}`);
  return undefined;
}
