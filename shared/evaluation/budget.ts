import type { Risk } from '../../schemas/records';
import type { Thresholds } from '../alerts/bands';
import { alertFigures } from './alerts';
import type { ObservedStay } from './observe';

/** How many alerts a unit will take: raises a patient-day, for each risk. */
export type Budget = Record<Risk, number>;

/** An open alert resolves when the odds fall to this share of the odds that raised it. */
const RESOLVE_ODDS = 1 / 3;
/** The critical threshold is where alerts would spend this share of the budget. */
const CRITICAL_SHARE = 1 / 3;

/** A warning threshold with its hysteresis, and no escalation. */
export function thresholdsFrom(warning: number): Thresholds {
  const resolve = (RESOLVE_ODDS * warning) / (RESOLVE_ODDS * warning + 1 - warning);
  return { resolve: Number(resolve.toPrecision(3)), warning, critical: 1 };
}

/** The lowest thresholds, in thousandths, that keep the raises within the budget. */
export function pickThresholds(risk: Risk, stays: readonly ObservedStay[], raisesPerPatientDay: number): Thresholds {
  const unlabelled = stays.map((stay) => ({ ...stay, died: false, potassium: [] }));
  // Raises are few at a very low threshold too, where alerts never resolve. So the search comes from above.
  function lowest(budget: number): number {
    let thousandths = 1000;
    for (const step of [50, 10, 1]) {
      while (thousandths > step) {
        const trial = thresholdsFrom((thousandths - step) / 1000);
        const { raisesPerPatientDay: spent, staysFlagged } = alertFigures(risk, unlabelled, trial);
        if (spent > budget || staysFlagged > 0.5) break;
        thousandths -= step;
      }
    }
    return thousandths / 1000;
  }
  const thresholds = thresholdsFrom(lowest(raisesPerPatientDay));
  return { ...thresholds, critical: Math.max(thresholds.warning, lowest(raisesPerPatientDay * CRITICAL_SHARE)) };
}
