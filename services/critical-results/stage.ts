import type { Alert, ClinicalEvent, ClinicalMessage } from '../../schemas/records';
import { isOpen, Ledger } from '../../shared/alerts/ledger';
import { MOVEMENTS, POTASSIUM, UNREADABLE_POTASSIUM } from '../../shared/events/event';
import { FLOW } from '../../shared/stage/flow';
import type { PatientState, SavedState, Stage, StateChange } from '../../shared/stage/stage';
import { storedFormat } from '../../shared/stage/stored-format';
import { Chart } from '../../shared/stays/chart';
import { readLog, saveCharts } from '../../shared/stays/chart-log';
import { bedOf } from '../../shared/stays/place';
import { CLOSING_MS } from '../../shared/stays/stay';
import { decide, type Situation } from './decide';
import { findingOf, type Limits } from './limits';

const heads = storedFormat<{ since: number; lastKnown: number; ledger: Buffer }>('critical-results state', 1, [
  { name: 'since', type: 'double' },
  { name: 'lastKnown', type: 'double' },
  { name: 'ledger', type: 'bytes' },
]);

/** Alerts on measured potassium. It needs no model and no stay, so nothing that stops scoring can stop it. */
export function criticalResultsStage(limits: Limits): Stage<'clinical-events', 'alerts.potassium'> {
  return {
    ...FLOW.criticalResults,
    recalls: true,
    keepMs: CLOSING_MS,
    open: (_, saved) => new CriticalResults(limits, saved),
  };
}

function isResult(type: string): boolean {
  return type === POTASSIUM || type === UNREADABLE_POTASSIUM;
}

class CriticalResults implements PatientState<ClinicalMessage, Alert> {
  /** Potassium results, and the movements that tell where to find the patient. */
  private chart = new Chart();
  private readonly ledger: Ledger;
  /** When the chart was last emptied, and when the last message came. */
  private since = -Infinity;
  private lastKnown = -Infinity;
  private replacesLog = false;
  /** Whether the results or the limits may have changed since the last decision. */
  private undecided = false;

  constructor(
    private readonly limits: Limits,
    saved?: SavedState,
  ) {
    const head = saved && heads.decode(saved.head);
    this.ledger = new Ledger(head?.ledger);
    if (!head) return;
    this.since = head.since;
    this.lastKnown = head.lastKnown;
    readLog(saved.log, (event, known) => this.chart.add(event, known));
    this.chart.takeUnsaved();
    this.undecided = true;
  }

  step(message: ClinicalMessage, emit: (alert: Alert) => void): void {
    this.catchUp(message);
    if (!this.undecided) return;
    this.undecided = false;
    const { ledger, limits } = this;
    ledger.forgetBefore(this.since);
    const results = this.chart.timeline.events().filter(({ type }) => isResult(type));
    const dangers = new Set([
      ...results.map((result) => findingOf(result, limits)),
      ...ledger.alerts.map(({ direction }) => direction ?? 'unreadable'),
    ]);
    for (const danger of ['high', 'low', 'unreadable'] as const) {
      if (!dangers.has(danger)) continue;
      const { patient, known } = message;
      const versions = this.chart.versionedEvents();
      const movements = this.chart.timeline.events().filter(({ type }) => MOVEMENTS.has(type));
      const situation: Situation = {
        results,
        versions,
        limits,
        patient,
        known,
        placeOf: (visit) => bedOf(movements, visit),
      };
      for (const alert of decide(danger, situation, ledger)) emit(alert);
    }
  }

  catchUp({ events, known }: ClinicalMessage): void {
    // A settled state may have been deleted by now, so one that was not must act the same.
    if (known > this.lastKnown + CLOSING_MS && this.isSafe()) {
      this.chart = new Chart();
      this.since = known;
      this.replacesLog = true;
    }
    this.lastKnown = Math.max(this.lastKnown, known);
    let standIns: Map<string | number, ClinicalEvent> | undefined;
    for (const event of events) {
      if (event.type !== POTASSIUM) continue;
      const standIn = (standIns ??= this.standIns()).get(event.id ?? event.time);
      if (standIn) this.supersede(standIn, event, known);
    }
    for (const event of events) {
      if (event.type === UNREADABLE_POTASSIUM && this.isResent(event)) continue;
      if (isResult(event.type)) this.undecided = this.chart.add(event, known) < Infinity || this.undecided;
      else if (MOVEMENTS.has(event.type)) this.chart.add(event, known);
    }
  }

  recall(alert: Alert): void {
    if (alert.basis === 'measured') this.ledger.record(alert);
  }

  save(): StateChange {
    const { since, lastKnown, replacesLog } = this;
    this.replacesLog = false;
    return {
      head: heads.encode({ since, lastKnown, ledger: this.ledger.save() }),
      log: saveCharts(this.chart),
      replacesLog,
    };
  }

  isSettled(): boolean {
    return this.isSafe() && !this.ledger.alerts.some(isOpen);
  }

  /** The stand-ins for unreadable results, by id or else by time. */
  private standIns(): Map<string | number, ClinicalEvent> {
    const standIns = new Map<string | number, ClinicalEvent>();
    for (const entry of this.chart.timeline.entries) {
      if (typeof entry !== 'string' && entry.type === UNREADABLE_POTASSIUM) standIns.set(entry.id ?? entry.time, entry);
    }
    return standIns;
  }

  /** A stand-in for a result with no time is dated by its arrival, which differs each time that it is sent. */
  private isResent(standIn: ClinicalEvent): boolean {
    const { id, status, value } = standIn;
    const versions = id === null ? [] : this.chart.versionsOf(standIn);
    return (
      versions.every((other) => other.status !== 'withdrawn') &&
      versions.some((other) => other.status === status && other.value.text === value.text)
    );
  }

  /** A new version of a result that could not be read, or the same one sent again and read, takes the place of its stand-in. */
  private supersede(standIn: ClinicalEvent, event: ClinicalEvent, known: number): void {
    const { chart } = this;
    if (chart.holds(event, known) || (event.status === 'preliminary' && standIn.status !== 'preliminary')) return;
    if (chart.add({ ...standIn, status: 'withdrawn', issued: event.issued }, known) < Infinity) this.undecided = true;
  }

  /** Whether the newest results that show anything are within the limits. */
  private isSafe(): boolean {
    const telling = this.chart.timeline
      .events()
      .filter((event) => isResult(event.type) && findingOf(event, this.limits) !== 'doubtful');
    const newest = telling.at(-1)?.time;
    return telling.every((result) => result.time !== newest || findingOf(result, this.limits) === 'within');
  }
}
