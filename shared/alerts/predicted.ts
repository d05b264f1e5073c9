import type { Alert, AlertKind, Direction, Risk, RiskScore, ScoreStatus } from '../../schemas/records';
import type { PatientState, Stage, StateChange } from '../stage/stage';
import { CLOSING_MS } from '../stays/stay';
import { isOpen, Ledger } from './ledger';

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
    open: (_, saved) => new PredictedAlerts(kind, watched, new Ledger(saved?.head)),
  };
}

/** A late event can rename a stay that has no visit id. The new name then spans the alert's time. */
function concerns(score: RiskScore, { stay, time }: Alert): boolean {
  if (stay === score.stay) return true;
  return stay !== null && !score.otherStays.includes(stay) && score.began <= time && time <= score.time;
}

class PredictedAlerts implements PatientState<RiskScore, Alert> {
  constructor(
    private readonly kind: AlertKind,
    private readonly watched: Watched[],
    private readonly ledger: Ledger,
  ) {}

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

  catchUp(): void {
    // The ledger is all the state there is, and `recall` restores it.
  }

  recall(alert: Alert): void {
    if (alert.basis === 'predicted') this.ledger.record(alert);
  }

  save(): StateChange {
    return { head: this.ledger.save(), log: Buffer.alloc(0), replacesLog: false };
  }

  isSettled(): boolean {
    return !this.ledger.alerts.some(isOpen);
  }

  /** The transition, if any, that a score brings for one risk. */
  private follow(score: RiskScore, { risk, direction, outcome }: Watched): Alert | undefined {
    const { ledger } = this;
    const band = score.bands?.[risk] ?? 'low';
    const alarming = band === 'warning' || band === 'critical';
    const open = ledger.alerts.find(
      (alert) => isOpen(alert) && alert.direction === direction && concerns(score, alert),
    );
    if (open === undefined && !alarming) return undefined;
    const undermined = open !== undefined && score.withdrawn.some(({ time }) => time <= open.time);
    if (open && (alarming ? band === 'warning' || open.severity === 'critical' : band === 'watch' && !undermined)) {
      return undefined;
    }

    const { patient, stay, time, known, model, unit, bed, status } = score;
    const probability = score[risk];
    const summary =
      status === 'scored' && probability !== null
        ? `The risk of ${outcome} is ${(100 * probability).toFixed(0)}%.`
        : status === 'scored'
          ? 'The model does not predict this.'
          : UNSCORED[status];
    const facts = { stay, time, known, risk: probability, summary, model, unit, bed };
    if (open && !alarming) {
      if (!undermined) return ledger.revise(open, { ...facts, status: 'resolved' });
      return ledger.revise(open, {
        ...facts,
        status: 'retracted',
        summary: `Data was withdrawn or corrected. ${summary}`,
      });
    }
    const reasons = score.reasons.find((each) => each.risk === risk)?.reasons ?? [];
    const severity = band === 'critical' ? band : 'warning';
    if (open) return ledger.revise(open, { ...facts, status: 'escalated', severity, reasons });
    return ledger.raise({ patient, kind: this.kind, severity, basis: 'predicted', direction, ...facts, reasons });
  }
}
