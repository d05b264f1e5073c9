import type { Alert, Bound, ClinicalEvent, Direction, Reason } from '../../schemas/records';
import { type Draft, isOpen, type Ledger } from '../../shared/alerts/ledger';
import { clipped } from '../../shared/clip';
import { POTASSIUM } from '../../shared/events/event';
import { type Finding, findingOf, type Limits } from './limits';

const UNIT = 'mmol/L';
/** An alert that outgrew the log's records could not be published. So it lists only its newest reasons, and few of those quote text. */
const MOST_REASONS = 5000;
const MOST_QUOTES = 20;
const MOST_QUOTED_CHARACTERS = 2000;
const SIGNS: Record<Bound, string> = { exact: '', below: '<', at_most: '≤', above: '>', at_least: '≥' };

/** What a decision rests on. */
export interface Situation {
  /** The standing potassium results, readable or not, oldest first. */
  results: ClinicalEvent[];
  limits: Limits;
  /** The versions on record, standing or not. A result that is in neither list was forgotten or lost, not withdrawn. */
  versions: ClinicalEvent[];
  patient: string;
  known: number;
  /** Where to find the patient, given a result's visit id. */
  placeOf: (visit: string | null) => Pick<Alert, 'stay' | 'unit' | 'bed'>;
}

function reasonOf({ type, time, value: { number, bound, text, category } }: ClinicalEvent): Reason {
  const comment = text ?? category;
  return {
    type,
    time,
    value: number,
    unit: number === null ? null : UNIT,
    bound,
    text: comment === null ? null : clipped(comment, MOST_QUOTED_CHARACTERS),
    effect: null,
  };
}

/** A final result that confirms its preliminary one, or adds a comment, is the same result. */
function keyOf({ type, time, value, bound }: Reason): string {
  return `${type} ${time} ${bound} ${value ?? ''}`;
}

function quote({ type, value, bound, text }: Reason): string {
  if (type !== POTASSIUM) return `Unreadable potassium result: ${text ?? 'no reason was given'}`;
  return `Potassium is ${SIGNS[bound]}${value ?? ''} ${UNIT}${text === null ? '' : ` ("${text}")`}`;
}

/**
 * Compares the standing results with what has been published, and yields the transitions that are owed, for one kind
 * of danger. It looks at the whole situation and not at the last message, so it also mends what a restart left undone.
 */
export function* decide(danger: Direction | 'unreadable', situation: Situation, ledger: Ledger): Generator<Alert> {
  const { results, versions, limits, patient, known } = situation;
  const direction = danger === 'unreadable' ? null : danger;
  const mine = (): Alert[] => ledger.alerts.filter((alert) => alert.direction === direction);
  const keysOf = (events: ClinicalEvent[]): string[] => {
    const times = new Set(mine().flatMap(({ reasons }) => reasons.map(({ time }) => time)));
    return events.filter(({ time }) => times.has(time)).map((event) => keyOf(reasonOf(event)));
  };
  const fallen = new Set(keysOf(versions));
  for (const key of keysOf(results)) fallen.delete(key);
  const stands = (alert: Alert): Reason[] => alert.reasons.filter((reason) => !fallen.has(keyOf(reason)));

  // A danger ends with a later sample within the limits. An unreadable result ends with any later readable one.
  const ends = (finding: Finding): boolean =>
    finding === 'within' || (direction === null && finding !== 'unreadable' && finding !== 'doubtful');
  const ending = results.findLast((result) => ends(findingOf(result, limits)));
  const isOver = ({ time }: Reason): boolean => ending !== undefined && ending.time > time;

  // A result is owed an alert if it never had one, or if the sample that resolved its alert has been withdrawn.
  const told = new Set(
    mine().flatMap((alert) => {
      if (alert.status === 'retracted') return [];
      return alert.reasons.filter((reason) => isOpen(alert) || isOver(reason)).map(keyOf);
    }),
  );
  const listedFrom = Math.max(...mine().map(({ reasons }) => reasons.at(MOST_REASONS - 1)?.time ?? -Infinity));
  const owed = results.filter(
    (result) => result.time > listedFrom && findingOf(result, limits) === danger && !told.has(keyOf(reasonOf(result))),
  );
  const open = mine().find(isOpen);
  const standing = open ? stands(open) : [];
  // An alert must not go on quoting a result that was taken back.
  const misquotes = open && standing[0] !== open.reasons[0] && !standing.every(isOver);
  if (owed.length > 0 || misquotes) {
    const all = new Map([...owed.map(reasonOf).reverse(), ...standing].map((each) => [keyOf(each), each]));
    const reasons = [...all.values()].sort((a, b) => b.time - a.time);
    const [newest] = reasons;
    const draft: Draft = {
      patient,
      known,
      ...situation.placeOf(owed.length > 0 ? owed[owed.length - 1].stay : (open?.stay ?? null)),
      kind: 'potassium',
      severity: direction === null ? 'warning' : 'critical',
      basis: 'measured',
      direction,
      time: newest.time,
      risk: null,
      summary: `${quote(newest)}${direction === null ? '' : `, which is critically ${direction}`}.`,
      model: 'critical-limits',
      reasons: reasons
        .slice(0, MOST_REASONS)
        .map((reason, rank) => (rank < MOST_QUOTES ? reason : { ...reason, text: null })),
    };
    yield open ? ledger.revise(open, { ...draft, status: 'escalated' }) : ledger.raise(draft);
  }

  for (const alert of mine()) {
    const reasons = stands(alert);
    if (alert.status === 'retracted') continue;
    if (reasons.length === 0) {
      yield ledger.revise(alert, { status: 'retracted', known, summary: 'The result was withdrawn or corrected.' });
    } else if (ending && isOpen(alert) && reasons.every(isOver)) {
      const summary = `${quote(reasonOf(ending))} in a later sample.`;
      yield ledger.revise(alert, { status: 'resolved', time: ending.time, known, summary });
    }
  }
}
