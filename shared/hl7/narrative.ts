// Diagnoses, operations and admission notes: what the text models read.
import type { EventStatus, Value } from '../../schemas/records';
import { clinicalEvent } from '../events/event';
import { ADMISSION_NOTE, DIAGNOSIS, OPERATION_BEGAN, OPERATION_BOOKED } from '../events/narrative';
import { readTime } from '../feeds/clock';
import { isAdmissionNote, isOperation } from '../feeds/kinds';
import type { Mappings } from '../terminology/mappings';
import { DAY_MS } from '../time';
import type { Context } from './context';
import type { PatientGroup } from './groups';
import type { Segment } from './segment';
import { DTM, timeOf } from './times';

type Read = (group: PatientGroup, context: Context) => void;

/** Those that neither end nor cancel a visit, whose diagnoses are for the bill. */
const DIAGNOSING = /^A(0[124-8]|14)$/;
const BOOKING = /^S(1[2-57]|26)$/;
const CANCELLED_BOOKING = /^S(1[57]|26)$|^(cancell?ed|deleted|dc|noshow)$/i;
/** An original, an edit, a replacement or a cancellation. An addendum has no complaint or history of its own. */
const DOCUMENT = /^T(0[1-47-9]|1[01])$/;
/** A diagnosis that was first made before this is dated by the message that states it again. */
const RESTATED_AFTER_MS = 30 * DAY_MS;

/** A coded field's code and text. */
const namesIn = (segment: Segment | undefined, field: number): string[] => [
  segment?.get(field) ?? '',
  segment?.get(field, 2) ?? '',
];
const labelIn = (segment: Segment | undefined, field: number): string =>
  segment?.get(field, 2) || (segment?.get(field) ?? '');
/** DG1 and PR1 both have a coded field 3, and plain words in field 4. */
const descriptionIn = (segment: Segment): string => segment.get(3, 2) || segment.get(4) || segment.get(3);

const named = ({ narrative }: PatientGroup, name: string): Segment[] =>
  narrative.filter((segment) => segment.name === name);

/** Undefined for a message that has nothing for the text models. */
export function narrativeReader(
  kind: string,
  trigger: string,
  segments: Segment[],
  mappings: Mappings,
): Read | undefined {
  const [msh] = segments;
  const find = (wanted: string): Segment | undefined => segments.find(({ name }) => name === wanted);
  if (kind === 'ADT') {
    if (!DIAGNOSING.test(trigger) || !(find('DG1') ?? find('PR1') ?? find('PV2')?.get(3))) return undefined;
    return (group, context) => {
      readDiagnoses(group, context, (words) => `${context.stay ?? ''}|${words.slice(0, 100)}`);
      for (const pr1 of named(group, 'PR1')) readProcedure(pr1, context);
    };
  }
  const event = msh.get(9, 2).toUpperCase();
  if (kind === 'MDM') {
    const isNote = DOCUMENT.test(event) && (event === 'T11' || isAdmissionNote(namesIn(find('TXA'), 2), mappings));
    return isNote ? (group, context) => readDocument(event, group, context) : undefined;
  }
  const sch = kind === 'SIU' && BOOKING.test(event) ? find('SCH') : undefined;
  if (!sch) return undefined;
  const what = [...namesIn(find('AIS'), 3), ...namesIn(sch, 8), ...(find('AIS') ? [] : namesIn(sch, 7))];
  const around = [
    ...namesIn(sch, 6),
    ...namesIn(sch, 7),
    ...namesIn(find('AIL'), 3),
    ...namesIn(find('AIL'), 4),
    msh.get(3),
  ];
  // A cancellation often says no more than the booking's number.
  const isCancelled = CANCELLED_BOOKING.test(event) || CANCELLED_BOOKING.test(sch.get(25));
  if (isCancelled ? !find('PID') : !isOperation(what, around, mappings)) return undefined;
  return (group, context) => readBooking(sch, find('TQ1'), isCancelled, group, context);
}

function add(
  context: Context,
  where: string,
  type: string,
  value: Partial<Value>,
  id: string,
  status: EventStatus,
  time?: number,
): void {
  const { patient, stay, sent, reading } = context;
  const event = clinicalEvent(type, value, time ?? sent ?? reading.received ?? NaN, {
    stay,
    id: id || null,
    status,
    issued: sent,
  });
  reading.add(event, { patient, stated: sent, where: () => where });
}

function readDiagnoses(group: PatientGroup, context: Context, idOf: (words: string, index: number) => string): void {
  const { clock, sent = Infinity } = context;
  const stated = named(group, 'DG1').filter((dg1) => dg1.get(6).toUpperCase() !== 'F');
  stated.forEach((dg1, index) => {
    const text = descriptionIn(dg1);
    const made = timeOf(clock, [dg1, 5], [dg1.get(6).toUpperCase() === 'A' ? group.pv1 : undefined, 44]);
    const time = made !== undefined && made <= sent && made > sent - RESTATED_AFTER_MS ? made : undefined;
    const status = dg1.get(21).toUpperCase() === 'D' ? 'withdrawn' : 'final';
    if (text !== '') add(context, 'DG1-3', DIAGNOSIS, { text }, idOf(text, index), status, time);
  });
  const reason = stated.length === 0 ? labelIn(named(group, 'PV2').at(0), 3) : '';
  if (reason !== '') add(context, 'PV2-3', DIAGNOSIS, { text: reason }, idOf(reason, 0), 'final');
}

function readProcedure(pr1: Segment, context: Context): void {
  const text = descriptionIn(pr1);
  const start = timeOf(context.clock, [pr1, 5]);
  // Table 0230's P is a procedure for treatment, which takes in operations.
  const isSurgery = pr1.get(6).toUpperCase() === 'P' || isOperation([text, pr1.get(3)], [], context.mappings);
  if (start === undefined || !isSurgery) return;
  const id = pr1.get(19) || `${context.stay ?? ''}|${pr1.get(3) || text.slice(0, 100)}`;
  if (pr1.get(20).toUpperCase() === 'D') {
    // It was a booking if it came before its start.
    for (const type of [OPERATION_BOOKED, OPERATION_BEGAN]) add(context, 'PR1', type, {}, id, 'withdrawn');
  } else if (start <= (context.sent ?? context.clock.received))
    add(context, 'PR1', OPERATION_BEGAN, { text }, id, 'final', start);
  else add(context, 'PR1', OPERATION_BOOKED, { text, category: new Date(start).toISOString() }, id, 'final');
}

function readBooking(
  sch: Segment,
  tq1: Segment | undefined,
  isCancelled: boolean,
  group: PatientGroup,
  context: Context,
): void {
  const id = sch.get(2) || sch.get(1);
  if (isCancelled) {
    if (id !== '') add(context, 'SCH-2', OPERATION_BOOKED, {}, id, 'withdrawn');
    return;
  }
  const services = named(group, 'AIS');
  const text =
    services
      .map((ais) => labelIn(ais, 3))
      .filter(Boolean)
      .join('; ') || labelIn(sch, 7);
  const starts = [services.at(0)?.get(4), tq1?.get(7), sch.get(11, 4)].map((start) =>
    readTime(start ?? '', DTM, context.clock),
  );
  const planned = starts.find((start) => typeof start === 'number');
  add(
    context,
    'SCH',
    OPERATION_BOOKED,
    { text, category: planned === undefined ? null : new Date(planned).toISOString() },
    id,
    'final',
  );
  readDiagnoses(group, context, (_, index) => `${id}|${index}`);
}

function readDocument(event: string, group: PatientGroup, context: Context): void {
  const txa = named(group, 'TXA').at(0);
  const [id, parent] = [txa?.get(12) ?? '', txa?.get(13) ?? ''];
  // Table 0273's obsolete and deleted.
  if (event === 'T11' || /^(OB|CA)$/i.test(txa?.get(19) ?? '')) {
    if (id !== '') add(context, 'TXA-12', ADMISSION_NOTE, {}, id, 'withdrawn');
    return;
  }
  const lines = group.orders.flatMap(({ results }) => results.map(({ obx }) => lineOf(obx)));
  const text = lines.join('\n').trim();
  if (text === '') {
    context.reading.skip('an admission note without plain text');
    return;
  }
  add(context, 'OBX-5', ADMISSION_NOTE, { text }, id, 'final', timeOf(context.clock, [txa, 4], [txa, 6]));
  if (/^T(09|10)$/.test(event) && parent !== '' && parent !== id)
    add(context, 'TXA-13', ADMISSION_NOTE, {}, parent, 'withdrawn');
}

function lineOf(obx: Segment): string {
  if (obx.get(2) !== 'ED') return /^(TX|FT|ST|)$/.test(obx.get(2)) ? obx.text(5) : '';
  const isPlain = /^(plain|te?xt)$/i.test(obx.get(5, 3)) && /^base64$/i.test(obx.get(5, 4));
  return isPlain ? Buffer.from(obx.part(obx.repetitions(5)[0], 5), 'base64').toString() : '';
}
