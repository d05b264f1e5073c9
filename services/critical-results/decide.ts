import type { Alert, Bound, ClinicalEvent, Direction, Reason } from '../../schemas/records';
import { type Draft, isOpen, type Ledger } from '../../shared/alerts/ledger';
import { POTASSIUM } from '../../shared/events/event';
import { type Finding, findingOf, type Limits } from './limits';

const UNIT = 'mmol/L';
const SIGNS: Record<Bound, string> = { exact: '', below: '<', at_most: '≤', above: '>', at_least: '≥' };

/** What a decision rests on. */
export interface Situation {
  /** The standing potassium results, readable or not, oldest first. */
  results: ClinicalEvent[];
  limits: Limits;
  /** Results that were known before this have been forgotten. */
  since: number;
  /** What every transition says of the patient and the message. */
  context: Pick<Alert, 'patient' | 'stay' | 'known' | 'unit' | 'bed'>;
}

function reasonOf({ type, time, value: { number, bound, text, category } }: ClinicalEvent): Reason {
  return {
    type,
    time,
    value: number,
    unit: number === null ? null : UNIT,
    bound,
    text: text ?? category,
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
  const { results, limits, since, context } = situation;
  const direction = danger === 'unreadable' ? null : danger;
  const mine = (): Alert[] => ledger.alerts.filter((alert) => alert.direction === direction);
  const standing = new Set(results.map((result) => keyOf(reasonOf(result))));
  const stands = (alert: Alert): Reason[] =>
    alert.reasons.filter((reason) => alert.known < since || standing.has(keyOf(reason)));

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
  const owed = results.filter((result) => findingOf(result, limits) === danger && !told.has(keyOf(reasonOf(result))));
  const newest = owed.at(-1);
  if (newest) {
    const open = mine().find(isOpen);
    const reasons = new Map([...(open ? stands(open) : []), ...owed.map(reasonOf)].map((each) => [keyOf(each), each]));
    const draft: Draft = {
      ...context,
      stay: newest.stay ?? context.stay,
      kind: 'potassium',
      severity: direction === null ? 'warning' : 'critical',
      basis: 'measured',
      direction,
      time: newest.time,
      risk: null,
      summary: `${quote(reasonOf(newest))}${direction === null ? '' : `, which is critically ${direction}`}.`,
      model: 'critical-limits',
      reasons: [...reasons.values()].sort((a, b) => b.time - a.time),
    };
    yield open ? ledger.revise(open, { ...draft, status: 'escalated' }) : ledger.raise(draft);
  }

  const { known } = context;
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
