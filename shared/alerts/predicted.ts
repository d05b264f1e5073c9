import type { Alert, AlertKind, Direction, Risk, RiskScore, ScoreStatus } from '../../schemas/records';
import type { PatientState, SavedState, Stage } from '../stage/stage';
import { CLOSING_MS } from '../stays/stay';
import { followBand, LedgerState, riskSentence } from './follow';
import { isOpen } from './ledger';

/** One risk of a score that a stage turns into alerts. */
export interface Watched {
  risk: Risk;
  direction: Direction | null;
  /** Completes "The risk of …". */
  outcome: string;
}

const UNSCORED: Record<Exclude<ScoreStatus, 'scored'>, string> = {
  ended: 'The stay has ended.',
  too_late: 'The stay has closed.',
  outside_icu: 'The patient is outside intensive care, and is not scored.',
  child: 'The patient is a child, and is not scored.',
  too_little_data: 'There is too little data to score.',
};

/** A stage that owns the life of predicted alerts. It follows each score's band, and has no thresholds of its own. */
export function predictedAlertStage<Out extends 'alerts.mortality' | 'alerts.potassium'>(
  { name: kind, input, output }: { name: AlertKind; input: 'risk-scores'; output: Out },
  watched: Watched[],
): Stage<'risk-scores', Out> {
  return {
    name: kind,
    input,
    output,
    recalls: true,
    keepMs: CLOSING_MS,
    open: (_, saved) => new PredictedAlerts(kind, watched, saved),
  };
}

/** A late event can rename a stay that has no visit id. The new name then spans the alert's time. */
function concerns(score: RiskScore, { stay, time }: Alert): boolean {
  if (stay === score.stay) return true;
  return stay !== null && !score.otherStays.includes(stay) && score.began <= time && time <= score.time;
}

class PredictedAlerts extends LedgerState implements PatientState<RiskScore, Alert> {
  constructor(
    private readonly kind: AlertKind,
    private readonly watched: Watched[],
    saved?: SavedState,
  ) {
    super(saved);
  }

  step(score: RiskScore, emit: (alert: Alert) => void): void {
    const { ledger } = this;
    if (ledger.alerts.length > 0) {
      ledger.forgetBefore(score.known - CLOSING_MS);
      for (const alert of ledger.alerts) {
        if (!isOpen(alert) || concerns(score, alert) || score.otherStays.includes(alert.stay ?? '')) continue;
        emit(ledger.revise(alert, { status: 'resolved', known: score.known, risk: null, summary: UNSCORED.ended }));
      }
    }
    for (const watched of this.watched) {
      const alert = this.follow(score, watched);
      if (alert) emit(alert);
    }
  }

  /** The transition, if any, that a score brings for one risk. */
  private follow(score: RiskScore, { risk, direction, outcome }: Watched): Alert | undefined {
    const { ledger } = this;
    const band = score.bands?.[risk] ?? 'low';
    const open = ledger.alerts.find(
      (alert) => isOpen(alert) && alert.direction === direction && concerns(score, alert),
    );
    if (open === undefined && band === 'low') return undefined;
    const undermined = open !== undefined && score.withdrawn.some(({ time }) => time <= open.time);
    return followBand(ledger, open, band, undermined, () => {
      const { patient, stay, time, known, model, unit, bed, status } = score;
      const probability = score[risk];
      const summary =
        status !== 'scored'
          ? UNSCORED[status]
          : probability === null
            ? 'The model does not predict this.'
            : riskSentence(outcome, probability);
      const reasons = score.reasons.find((each) => each.risk === risk)?.reasons ?? [];
      return {
        patient,
        stay,
        kind: this.kind,
        direction,
        time,
        known,
        risk: probability,
        summary,
        model,
        reasons,
        unit,
        bed,
      };
    });
  }
}
