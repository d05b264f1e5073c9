// The life of a predicted alert, whichever model is behind it.
import type { Alert, Band } from '../../schemas/records';
import type { SavedState, StateChange } from '../stage/stage';
import { type Draft, isOpen, Ledger } from './ledger';

export const riskSentence = (outcome: string, risk: number): string =>
  `The risk of ${outcome} is ${(100 * risk).toFixed(0)}%.`;

/** The transition, if any, that a risk's band brings. `undermined` says that data behind the open alert was taken back. */
export function followBand(
  ledger: Ledger,
  open: Alert | undefined,
  band: Band,
  undermined: boolean,
  describe: () => Omit<Draft, 'severity' | 'basis'>,
): Alert | undefined {
  if (band === 'warning' || band === 'critical') {
    if (!open) return ledger.raise({ ...describe(), severity: band, basis: 'predicted' });
    const rises = band === 'critical' && open.severity !== band;
    return rises ? ledger.revise(open, { ...describe(), status: 'escalated', severity: band }) : undefined;
  }
  if (!open || (band === 'watch' && !undermined)) return undefined;
  const facts = { ...describe(), reasons: open.reasons };
  if (!undermined) return ledger.revise(open, { ...facts, status: 'resolved' });
  return ledger.revise(open, {
    ...facts,
    status: 'retracted',
    summary: `Data was withdrawn or corrected. ${facts.summary}`,
  });
}

/** The state of a stage that keeps nothing but a patient's predicted alerts. */
export class LedgerState {
  protected readonly ledger: Ledger;

  constructor(saved?: SavedState) {
    this.ledger = new Ledger(saved?.head);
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
}
