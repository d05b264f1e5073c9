import type { Alert, Assessment, AssessmentKind } from '../../schemas/records';
import { TEXT_STAGES } from '../stage/flow';
import type { PatientState, SavedState, Stage } from '../stage/stage';
import { CLOSING_MS } from '../stays/stay';
import { followBand, LedgerState, riskSentence } from './follow';
import { isOpen } from './ledger';
import { outcomeWords } from './outcome-words';

const CLOSED = {
  postop: { ended: 'No operation is booked or recent.', withdrawn: 'The operation was cancelled.' },
  screening: { ended: 'The stay has ended.', withdrawn: 'The admission note was taken back.' },
};

/** Owns the life of a patient's postoperative or screening alert, which follows their most pressing risk. */
export function assessedAlertStage(kind: AssessmentKind): Stage<'assessments', `alerts.${AssessmentKind}`> {
  return {
    ...TEXT_STAGES[kind][1],
    recalls: true,
    keepMs: CLOSING_MS,
    open: (_, saved) => new AssessedAlert(kind, saved),
  };
}

const after = (operation: string): string => ` after "${operation}"`;

function summaryOf({ kind, status, risks, subject }: Assessment): string {
  if (status !== 'assessed') return CLOSED[kind][status];
  const [{ outcome, risk }] = risks;
  return riskSentence(outcomeWords(outcome) + (subject === null ? '' : after(subject)), risk);
}

class AssessedAlert extends LedgerState implements PatientState<Assessment, Alert> {
  constructor(
    private readonly kind: AssessmentKind,
    saved?: SavedState,
  ) {
    super(saved);
  }

  step(assessment: Assessment, emit: (alert: Alert) => void): void {
    const { patient, stay, kind, status, time, known, model, subject, reasons, corrected, unit, bed } = assessment;
    if (kind !== this.kind) return;
    const { ledger } = this;
    ledger.forgetBefore(known - CLOSING_MS);
    const first = assessment.risks.at(0);
    const band = first?.band ?? 'low';
    const open = ledger.alerts.find(isOpen);
    const facts = { patient, stay, kind, time, known, model, reasons, unit, bed };
    const news = { ...facts, direction: null, risk: first?.risk ?? null, summary: summaryOf(assessment) };
    // Whoever answered the alert for one operation has not heard of the next.
    const isAnother = open && subject !== null && !open.summary.toLowerCase().includes(after(subject).toLowerCase());
    const alert =
      isAnother && (band === 'warning' || band === 'critical')
        ? ledger.revise(open, { ...news, status: 'escalated', severity: band })
        : followBand(ledger, open, band, corrected || status === 'withdrawn', () => news);
    if (alert) emit(alert);
  }
}
