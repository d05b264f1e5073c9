import { isOpen } from '../../shared/alerts/ledger';
import type { Patient } from '../../shared/client/api';
import { DAY_MS, HOUR_MS } from '../../shared/time';
import { toJson } from './batch';
import { type Entry, isOver, stateOf, type StayEntry, type Tracked } from './ward';

/** Whoever acted on an alert must be able to see that it was taken back. */
const RETRACTION_SHOWN_MS = HOUR_MS;

/** The stay that the board shows: one that is scored, else the one with the newest data. */
function mainStay({ stays }: Entry): StayEntry | undefined {
  const scored = ({ score }: StayEntry): number => Number(score.status === 'scored');
  return stays.toSorted((a, b) => scored(b) - scored(a) || b.score.time - a.score.time).at(0);
}

/**
 * The units that answer for the patient. A feed cannot always tell the ward from a visit to radiology or a clinic, so
 * an open alert concerns the unit that it names and those of all open stays.
 */
export function unitsOf(entry: Entry): string[] {
  const open = entry.alerts.flatMap(({ alert }) => (isOpen(alert) ? alert : []));
  const stays = open.length > 0 ? entry.stays.flatMap(({ score }) => (isOver(score) ? [] : score)) : [];
  return [...new Set([placeOf(entry), ...open, ...stays].flatMap(({ unit }) => unit ?? []))];
}

/** Where the patient lies now. After a stay its unit still answers for an alert, but its bed is someone else's. */
export function placeOf(entry: Entry): Pick<Patient, 'unit' | 'bed'> {
  const score = mainStay(entry)?.score;
  const place = score ?? entry.alerts.at(-1)?.alert;
  return { unit: place?.unit ?? null, bed: score && isOver(score) ? null : (place?.bed ?? null) };
}

function isShown({ alert, logged }: Tracked, now: number): boolean {
  return isOpen(alert) || (alert.status === 'retracted' && now - logged < RETRACTION_SHOWN_MS);
}

export function isOnBoard(entry: Entry, now: number): boolean {
  // Results for someone who has no place and no score are most often an outpatient's.
  const isPresent = ({ score, logged }: StayEntry): boolean =>
    !isOver(score) && (score.status === 'scored' || score.unit !== null || now - logged < DAY_MS);
  return entry.stays.some(isPresent) || entry.alerts.some((tracked) => isShown(tracked, now));
}

/** The patient with every alert that is remembered. */
export function patientOf(entry: Entry, now: number, alerts = entry.alerts): Patient {
  const stay = mainStay(entry);
  return {
    patient: entry.patient,
    ...placeOf(entry),
    units: unitsOf(entry),
    score: stay ? toJson('risk-scores', stay.score) : null,
    trend: stay?.trend ?? [],
    alerts: alerts.map((tracked) => {
      const { alert, delayed, notifications, revisions } = tracked;
      const actions = entry.actions.filter((action) => action.alert === alert.id);
      return { alert, state: stateOf(tracked, entry, now), delayed, notifications, revisions, actions };
    }),
  };
}

/** The patient with the alerts that belong on the board. */
export function rowOf(entry: Entry, now: number): Patient {
  return patientOf(
    entry,
    now,
    entry.alerts.filter((tracked) => isShown(tracked, now)),
  );
}

/** The part of a row that can change with time alone. */
export function lookOf(entry: Entry, now: number): string {
  const states = entry.alerts.map((tracked) => isShown(tracked, now) && stateOf(tracked, entry, now));
  return [isOnBoard(entry, now), ...states].join();
}
