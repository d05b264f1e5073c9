// What the package exports as `vitalgate/scorer`.
import type { Alert, ClinicalMessage, RiskScore } from '../../schemas/records';
import { checkMessage } from '../../shared/events/check';
import { chain } from '../../shared/stage/chain';
import type { Stage } from '../../shared/stage/stage';
import type { StageOptions } from './stage-options';
import { createStages } from './stages';

export { clinicalEvent } from '../../shared/events/event';
export type { StageOptions as ScorerOptions };

/** What follows from one message. */
export interface Scored {
  scores: RiskScore[];
  alerts: Alert[];
  /** Why any of its events were refused. The others count. */
  refused: string[];
}

/** The stages of intensive care in your own process, as `replay` runs them. Nothing is stored. */
export class Scorer {
  private readonly stages: Stage[];
  private readonly patients = new Map<string, (message: ClinicalMessage) => void>();
  private scored: Scored = { scores: [], alerts: [], refused: [] };

  constructor(options: StageOptions = {}) {
    this.stages = createStages(options);
  }

  /** Takes a patient's messages in the order in which they became known. */
  score(message: ClinicalMessage): Scored {
    const scored = (this.scored = { scores: [], alerts: [], refused: [] as string[] });
    const checked = checkMessage(message, (reason) => scored.refused.push(reason));
    if (checked.events.length > 0) this.chainOf(checked.patient)(checked);
    return scored;
  }

  /** Frees a patient's state, which is otherwise kept. */
  forget(patient: string): void {
    this.patients.delete(patient);
  }

  private chainOf(patient: string): (message: ClinicalMessage) => void {
    const onAlert = (alert: Alert): number => this.scored.alerts.push(alert);
    const take =
      this.patients.get(patient) ??
      chain(this.stages, patient, {
        'risk-scores': (score) => this.scored.scores.push(score),
        'alerts.mortality': onAlert,
        'alerts.potassium': onAlert,
      });
    this.patients.set(patient, take);
    return take;
  }
}
