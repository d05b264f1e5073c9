import type { Segment } from './segment';

export interface Result {
  obx: Segment;
  /** Which OBX of the message this is, from 1. */
  number: number;
  notes: string[];
}

/** The OBX segments of an ADT message form an order without an OBR. */
export interface Order {
  orc?: Segment;
  obr?: Segment;
  specimens: Segment[];
  notes: string[];
  results: Result[];
}

/** What a message says of one patient. */
export interface PatientGroup {
  pid: Segment;
  pv1?: Segment;
  /** The movement segment of IHE's patient administration profile. */
  zbe?: Segment;
  orders: Order[];
  /** Those of `NARRATIVE_SEGMENTS`, in order. */
  narrative: Segment[];
}

/** Diagnoses, procedures, a booking's service and place, and a document's header. */
const NARRATIVE_SEGMENTS: ReadonlySet<string> = new Set(['DG1', 'PV2', 'PR1', 'AIS', 'AIL', 'TXA']);

/** Gives each segment to the patient, order and result that it belongs to. What precedes the first PID is left out. */
export function groupSegments(segments: readonly Segment[]): PatientGroup[] {
  // OUL^R22 and R23 put a specimen before its orders, and every other message after its order.
  const specimenFirst = /^R2[23]$/.test(segments[0].get(9, 2));
  const groups: PatientGroup[] = [];
  let specimens: Segment[] = [];
  let orc: Segment | undefined;
  let notes: string[] | undefined;
  let number = 0;

  for (const segment of segments) {
    if (segment.name === 'OBX') number++;
    if (segment.name === 'PID') {
      groups.push({ pid: segment, orders: [], narrative: [] });
      [specimens, orc, notes] = [[], undefined, undefined];
    }
    const group = groups.at(-1);
    if (group === undefined) continue;
    const beginOrder = (obr?: Segment): Order => {
      const order = { orc, obr, specimens: [...specimens], notes: [], results: [] };
      group.orders.push(order);
      orc = undefined;
      return order;
    };

    switch (segment.name) {
      case 'PV1':
        group.pv1 = segment;
        break;
      case 'ZBE':
        group.zbe = segment;
        break;
      case 'ORC':
        orc = segments[0].get(9) === 'OUL' ? undefined : segment;
        break;
      case 'OBR':
        notes = beginOrder(segment).notes;
        break;
      case 'SPM':
        if (specimenFirst) {
          specimens = [segment];
          beginOrder();
        } else group.orders.at(-1)?.specimens.push(segment);
        break;
      case 'OBX':
        notes = [];
        (group.orders.at(-1) ?? beginOrder()).results.push({ obx: segment, number, notes });
        break;
      case 'NTE':
        notes?.push(segment.text(3));
        break;
      default:
        if (NARRATIVE_SEGMENTS.has(segment.name)) group.narrative.push(segment);
    }
  }
  return groups;
}
