// Where a patient lies, and which care units answer for them.
import type { RiskScore } from '../../schemas/records';
import { isOpen } from '../../shared/alerts/ledger';
import type { Patient } from '../../shared/client/api';
import type { Alert } from '../../shared/client/records';
import { HOUR_MS, MINUTE_MS } from '../../shared/time';
import type { Entry, StayEntry, Tracked } from './ward';

/** Whoever acted on an alert must be able to see that it was taken back. */
const RETRACTION_SHOWN_MS = HOUR_MS;
/** A producer's clock may run ahead of the dashboard's. */
const SKEW_MS = MINUTE_MS;

type Place = Pick<Patient, 'unit' | 'bed'>;

export function isOver({ status }: RiskScore): boolean {
  return status === 'ended' || status === 'too_late';
}

export function isShown({ alert, logged }: Tracked, now: number): boolean {
  return isOpen(alert) || (alert.status === 'retracted' && now - logged < RETRACTION_SHOWN_MS);
}

/** The stay that the board shows: one that is scored, else the one with the newest data. */
export function mainStay({ stays }: Entry): StayEntry | undefined {
  const scored = ({ score }: StayEntry): number => Number(score.status === 'scored');
  return stays.toSorted((a, b) => scored(b) - scored(a) || b.score.time - a.score.time).at(0);
}

/** Where the patient lies now. After a stay its unit still answers for an alert, but its bed is someone else's. */
export function placeOf(entry: Entry): Place {
  const score = mainStay(entry)?.score;
  const place = score ?? entry.alerts.at(-1)?.alert;
  return { unit: place?.unit ?? null, bed: score && isOver(score) ? null : (place?.bed ?? null) };
}

/** An alert may overtake the scores that tell of the patient's moves. */
export function isPlacedSince({ known }: Alert, entry: Entry): boolean {
  return entry.stays.some(({ score }) => score.known >= Date.parse(known));
}

/** Where to send people for an alert. Its own place stands until a later score gives one. */
export function placeFor({ known, unit, bed }: Alert, entry: Entry): Place {
  return (mainStay(entry)?.score.known ?? -Infinity) > Date.parse(known) ? placeOf(entry) : { unit, bed };
}

/**
 * The units that answer for the patient. A feed cannot always tell the ward from a visit to radiology or a clinic, so
 * an alert on the board concerns the unit that it names and those of all open stays.
 */
export function unitsOf(entry: Entry, now: number): string[] {
  const shown = entry.alerts.flatMap((tracked) => (isShown(tracked, now) ? tracked.alert : []));
  const stays = shown.length > 0 ? entry.stays.flatMap(({ score }) => (isOver(score) ? [] : score)) : [];
  return [...new Set([placeOf(entry), ...shown, ...stays].flatMap(({ unit }) => unit ?? []))];
}

/** As `unitsOf`, but an alert that was taken back gives its unit no claim to the next. */
export const unitsToPage = (entry: Entry): string[] => unitsOf(entry, Infinity);

/** Before a record that may take the patient from a unit, so that the unit's subscribers still get that record. */
export function noteUnits(entry: Entry, logged: number): void {
  const units = unitsOf(entry, logged);
  const former = entry.former ?? [];
  for (const each of former) if (units.includes(each.unit)) each.until = Math.max(each.until, logged);
  const added = units.filter((unit) => former.every((each) => each.unit !== unit));
  entry.former = [...former, ...added.map((unit) => ({ unit, until: logged }))];
}

/** The units that have answered for the patient since a record entered the log. */
export function unitsSince(entry: Entry, logged: number): string[] {
  const former = (entry.former ?? []).filter(({ until }) => until + SKEW_MS >= logged);
  return [...unitsOf(entry, logged), ...former.map(({ unit }) => unit)];
}
