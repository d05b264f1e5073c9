import type { EventStatus } from '../../schemas/records';
import { quoted } from '../events/check-value';
import { clinicalEvent } from '../events/event';
import { parseResult } from '../events/result';
import type { Clock } from '../feeds/clock';
import { type Coding, type Material, observationType } from '../feeds/coding';
import { addComments } from '../feeds/comments';
import { isCritical, refusesResult } from '../feeds/doubts';
import { termOf } from '../terminology/lookup';
import type { Context } from './context';
import { deviceConcept } from './device-codes';
import type { Order, Result } from './groups';
import type { Segment } from './segment';
import { type Field, firstTime, type Timed, timeOf } from './times';
import { valueOf } from './value';

/** Table 0085. A placeholder such as "pending" is preliminary, or it would outrank the preliminary number that follows. */
const STATUSES = new Map<string, EventStatus>(
  Object.entries({ final: 'FUVY', preliminary: 'PRSION', corrected: 'CAB', withdrawn: 'DWX' }).flatMap(
    ([status, codes]) => Array.from(codes, (code) => [code, status as EventStatus] as const),
  ),
);
/** Where table 0123, which serves an OBX that leaves its status to the order, differs: A is "some results are in". */
const ORDER_STATUSES = new Map([
  ['A', 'P'],
  ['M', 'C'],
]);
const PLACEHOLDER = /^(pending|to follow|in progress|awaited)\b/i;
/** Documents, pointers and waveforms. */
const ATTACHMENTS = new Set(['ED', 'RP', 'NA', 'MA', 'CD']);
const FIELDS = new Map([
  ['type', 'OBX-3'],
  ['unit', 'OBX-6'],
  ['status', 'OBX-11'],
  ['stay', 'PV1-19'],
  ['id', 'OBR-3'],
]);

/** What all results of an order share. */
interface OrderFacts {
  /** Empty where the order has no number. */
  key: string;
  material: Material;
  /** The time at which the specimen was taken, where the order shows that there is one. */
  collected?: number;
  /** Where that time stands, and after when an OBX-14 can only be the time of analysis. */
  sampled?: { field: Field; analysedFrom: number };
  /** Where a result without a time of its own finds one. */
  times: Field[];
  issued: number | null;
  status: string;
  comment: string;
}

/** `seen` counts the ids that this message has given to the patient's results. */
export function readOrder(order: Order, context: Context, seen: Map<string, number>): void {
  if (order.results.length === 0) return;
  const facts = factsOf(order, context);
  for (const result of order.results) readResult(result, facts, context, seen);
}

function factsOf({ orc, obr, specimens, notes }: Order, { clock, sent, evn }: Context): OrderFacts {
  const number = obr?.get(3) || orc?.get(3) || obr?.get(2) || orc?.get(2);
  const described = specimens.map((spm) => `${spm.get(4)} ${spm.get(4, 2)}`.trim());
  if (obr) described.push(`${obr.get(15)} ${obr.get(15, 1, 2)}`.trim());
  const drawn: Field[] = [
    [obr, 7],
    [specimens.at(0), 17],
  ];
  const status = obr?.get(25).toUpperCase() ?? '';
  const hasSpecimen = specimens.length > 0 || Boolean(obr?.get(14) || obr?.get(15));
  return {
    key: number ? `${number}|${obr?.get(4) ?? ''}` : '',
    // Each result tests every specimen's name, so an order cannot be allowed thousands.
    material: { specimens: described.filter(Boolean).slice(0, 10), order: obr?.get(4, 2) ?? '' },
    collected: hasSpecimen && specimens.length <= 1 ? timeOf(clock, ...drawn) : undefined,
    sampled: samplingOf(obr, specimens, clock),
    times: [...drawn, [evn, 6], [evn, 2]],
    issued: timeOf(clock, [obr, 22]) ?? sent ?? null,
    status: ORDER_STATUSES.get(status) ?? status,
    comment: notes.join('\n').trim(),
  };
}

/** A specimen says when it was taken. An order that says when the laboratory got its specimen does so too. */
function samplingOf(obr: Segment | undefined, specimens: Segment[], clock: Clock): OrderFacts['sampled'] {
  const own = timeOf(clock, [specimens.at(0), 17]);
  if (own !== undefined && specimens.every((spm) => spm.get(17) === specimens[0].get(17)))
    return { field: [specimens[0], 17], analysedFrom: own };
  const received = timeOf(clock, [obr, 14]);
  return received !== undefined && (timeOf(clock, [obr, 7]) ?? Infinity) <= received
    ? { field: [obr, 7], analysedFrom: received }
    : undefined;
}

/** An add-on to an old sample must not pass for a later sample. */
function timeOfResult(obx: Segment, { times, sampled }: OrderFacts, clock: Clock): Timed {
  const timed = firstTime(clock, [obx, 14], ...times);
  return sampled && timed.time > sampled.analysedFrom ? firstTime(clock, sampled.field) : timed;
}

function readResult(result: Result, order: OrderFacts, context: Context, seen: Map<string, number>): void {
  const { obx } = result;
  const { reading, patient, mappings } = context;
  const timed = timeOfResult(obx, order, context.clock);
  const where = (field: string): string =>
    `${field === 'time' ? timed.where : (FIELDS.get(field) ?? 'OBX-5')} (result ${result.number})`;
  if (ATTACHMENTS.has(obx.get(2))) {
    reading.skip('an attachment');
    return;
  }
  const codings = codingsOf(obx);
  if (codings.length === 0) {
    reading.refuse(patient, where('type'), 'the result has no code');
    return;
  }

  const { type, doubt } = observationType(codings, order.material, mappings, deviceConcept);
  const term = termOf(mappings.code(type)?.concept ?? type);
  if (term === null) reading.labels.push([type, codings[0].label]);
  const flags = obx.repetitions(8).map((flag) => obx.part(flag, 1));
  const value =
    valueOf(obx, term) ?? (flags.some(isCritical) && obx.get(11).toUpperCase() === 'F' ? parseResult('') : null);
  const code = (
    obx.get(11) ||
    order.status ||
    (value?.number === null && PLACEHOLDER.test(value.text ?? '') ? 'P' : 'F')
  ).toUpperCase();
  const said = STATUSES.get(code);
  // A correction to nothing takes the value back.
  const status = said === 'corrected' && value === null ? 'withdrawn' : said;
  const id = idOf(obx, order, timed.time, seen);
  if (value === null && status !== 'withdrawn') {
    reading.skip('a result without a value');
    return;
  }
  if (value !== null) addComments(value, term, result.notes, order.comment);

  const origin = { patient, where, stated: context.sent };
  const event = clinicalEvent(type, value ?? {}, timed.time, { stay: context.stay, id, status, issued: order.issued });
  if (status === 'withdrawn' && id !== null && obx.get(21) !== '' && timed.fault !== undefined) {
    event.time = context.sent ?? NaN;
  } else if (timed.fault !== undefined) {
    reading.refuseEvent(event, origin, 'time', timed.fault);
    return;
  }
  if (said === undefined) {
    reading.refuseEvent(event, origin, 'status', `${quoted(code)} is no result status`);
    return;
  }
  if (refusesResult(reading, event, origin, { concept: term?.name ?? type, doubt, flags })) return;

  if (value !== null || id !== null) reading.add(event, origin);
  // X also reports a test that never had a result, so there may be nothing to find.
  if (id === null && (said === 'corrected' || (value === null && code !== 'X'))) {
    reading.refuse(patient, where('id'), 'the earlier result still stands: without an order number it cannot be found');
  }
}

function codingsOf(obx: Segment): Coding[] {
  return [1, 4]
    .map((first) => ({ code: obx.get(3, first), label: obx.get(3, first + 1), system: obx.get(3, first + 2) }))
    .filter(({ code, label }) => code !== '' || label !== '');
}

/**
 * A monitor sends a whole stay under one order number, so a result's time is part of what it is. A laboratory may
 * put the time of each analysis in OBX-14, so for a specimen that time is when it was taken.
 */
function idOf(obx: Segment, order: OrderFacts, time: number, seen: Map<string, number>): string | null {
  const instance = obx.get(21);
  if (instance === '' && order.key === '') return null;
  const source = instance === '' ? `${order.key}|${order.collected ?? time}` : instance;
  const id = `${source}|${obx.get(3) || obx.get(3, 2)}|${obx.get(4)}`;
  const count = (seen.get(id) ?? 0) + 1;
  seen.set(id, count);
  return count === 1 ? id : `${id}|${count}`;
}
