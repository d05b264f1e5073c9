import type { Patient } from '../../shared/client/api';
import { DAY_MS } from '../../shared/time';
import { toJson } from './batch';
import { isOver, isShown, mainStay, placeOf, unitsOf } from './places';
import { type Entry, stateOf, type StayEntry } from './ward';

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
    units: unitsOf(entry, now),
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
