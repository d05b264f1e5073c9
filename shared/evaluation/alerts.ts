import type { Risk } from '../../schemas/records';
import { bandOf } from '../alerts/bands';
import type { Thresholds } from '../alerts/bands';
import { quantile } from './metrics';
import type { ObservedStay } from './observe';
import { FIRST_POTASSIUM_HOUR, isAbnormal, POTASSIUM_LEAD_HOURS } from './truth';

/** How one risk's alerts did. For mortality, outcomes and precision count stays. For potassium, results and raises. */
export interface AlertFigures {
  outcomes: number;
  flagged: number;
  precision: number;
  raises: number;
  raisesPerPatientDay: number;
  raisesPerFlaggedStay: number;
  /** The share of stays that had an alert. */
  staysFlagged: number;
  /** Hours from the raise becoming known to each flagged outcome that has a time. */
  leadHours: number[];
  medianLeadHours: number;
}

/** From when to when an alert was open. */
export type Episode = [raised: number, closed: number];

/** The alerts that the stages publish for a column of risks under these thresholds. */
export function episodes(known: Float32Array, risks: Float32Array, thresholds: Thresholds): Episode[] {
  const found: Episode[] = [];
  let open: Episode | undefined;
  for (let row = 0; row < risks.length; row++) {
    const band = Number.isNaN(risks[row]) ? 'low' : bandOf(risks[row], thresholds);
    if (open && band === 'low') {
      open[1] = known[row];
      open = undefined;
    } else if (!open && (band === 'warning' || band === 'critical')) found.push((open = [known[row], Infinity]));
  }
  return found;
}

/** The time for which a stay had a risk, up to its last score. */
function scoredDays({ trace }: ObservedStay, risk: Risk): number {
  let hours = 0;
  for (let row = 1; row < trace.known.length; row++) {
    if (!Number.isNaN(trace[risk][row - 1])) hours += trace.known[row] - trace.known[row - 1];
  }
  return hours / 24;
}

export function alertFigures(risk: Risk, stays: readonly ObservedStay[], thresholds: Thresholds): AlertFigures {
  const judged = stays.filter(({ died }) => risk !== 'mortality' || died !== null);
  let [outcomes, flagged, raises, trueAlerts, flaggedStays, days] = [0, 0, 0, 0, 0, 0];
  const leadHours: number[] = [];
  for (const stay of judged) {
    const alerts = episodes(stay.trace.known, stay.trace[risk], thresholds);
    days += scoredDays(stay, risk);
    raises += alerts.length;
    flaggedStays += Math.min(alerts.length, 1);
    if (risk === 'mortality') {
      if (!stay.died) continue;
      outcomes++;
      if (alerts.length === 0 || alerts[0][0] > (stay.outcomeHours ?? Infinity)) continue;
      flagged++;
      trueAlerts++;
      if (stay.outcomeHours !== null) leadHours.push(stay.outcomeHours - alerts[0][0]);
      continue;
    }
    const borneOut = new Set<Episode>();
    for (const { hours, value } of stay.potassium) {
      if (hours < FIRST_POTASSIUM_HOUR || hours > stay.scoredUntil) continue;
      if (!isAbnormal(risk === 'potassiumLow' ? 'low' : 'high', value)) continue;
      outcomes++;
      const due = Math.fround(hours - POTASSIUM_LEAD_HOURS);
      const alert = alerts.find(([raised, closed]) => raised <= due && due < closed);
      if (!alert) continue;
      flagged++;
      borneOut.add(alert);
      leadHours.push(hours - alert[0]);
    }
    trueAlerts += borneOut.size;
  }
  return {
    outcomes,
    flagged: flagged / outcomes,
    precision: trueAlerts / (risk === 'mortality' ? flaggedStays : raises),
    raises,
    raisesPerPatientDay: raises / days,
    raisesPerFlaggedStay: raises / flaggedStays,
    staysFlagged: flaggedStays / judged.length,
    leadHours,
    medianLeadHours: quantile(leadHours, 0.5),
  };
}
