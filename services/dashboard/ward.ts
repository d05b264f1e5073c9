import type { RiskScore } from '../../schemas/records';
import { isOpen } from '../../shared/alerts/ledger';
import type { TrackedAlert } from '../../shared/client/api';
import type { Alert, AlertAction, Assessment, Referral } from '../../shared/client/records';
import { CLOSING_MS } from '../../shared/stays/stay';
import { DAY_MS, HOUR_MS } from '../../shared/time';
import { isOver, noteUnits } from './places';
import type { Table } from './store';

const TREND_HOURS = 12;
const MAX_REVISIONS = 50;
const MAX_ACTIONS = 500;

/** An acknowledged alert that no later sample resolves, as after a discharge, is let go after this long. */
const ACKNOWLEDGED_KEPT_MS = 30 * DAY_MS;

/** An alert, and what the dashboard has done about it. */
export interface Tracked extends Pick<TrackedAlert, 'alert' | 'delayed' | 'notifications' | 'revisions'> {
  /** The last revision that was raised or escalated. Answers to earlier ones no longer count. */
  called: number;
  /** When its last revision entered the log. */
  logged: number;
  /** Since when its notification has been held back. */
  held: number | null;
  notified: number | null;
  /** The webhooks that may have heard of it. */
  told: string[];
}

export interface StayEntry {
  score: RiskScore;
  /** When the score entered the log. */
  logged: number;
  /** The risk of death in each hour, of which the score's is the last. */
  trend: (number | null)[];
}

export interface Entry {
  patient: string;
  /** When anything about the patient last entered the log. */
  logged: number;
  /** The open stays or, where there is none, the one that ended last. */
  stays: StayEntry[];
  alerts: Tracked[];
  actions: AlertAction[];
  /** The newest of each kind. One that has ended keeps what it said. */
  assessments?: Assessment[];
  referral?: Referral;
  /** Each unit that has answered for the patient, with when the last record that it must hear of entered the log. */
  former?: { unit: string; until: number }[];
}

export function stateOf({ alert, called }: Tracked, { actions }: Entry, now: number): TrackedAlert['state'] {
  if (!isOpen(alert)) return 'closed';
  const answers = actions.filter((action) => action.alert === alert.id && action.revision >= called);
  if (answers.some(({ action }) => action === 'acknowledge')) return 'acknowledged';
  return Date.parse(answers.at(-1)?.until ?? '') > now ? 'silenced' : 'unanswered';
}

/** What to show once `next` has come. */
function replacing<Result extends Assessment | Referral>(last: Result | undefined, next: Result): Result | undefined {
  if (next.status === 'assessed') return next;
  return last && next.status === 'ended' ? { ...last, status: next.status } : undefined;
}

/** What the topics have said of each recent patient. */
export class Ward {
  /** The patients who have changed since the board was last told. */
  readonly changed = new Set<string>();

  constructor(private readonly table: Table<Entry>) {}

  get entries(): ReadonlyMap<string, Entry> {
    return this.table.rows;
  }

  *alerts(): Generator<[Tracked, Entry]> {
    for (const entry of this.entries.values()) for (const tracked of entry.alerts) yield [tracked, entry];
  }

  touch(entry: Entry): void {
    this.table.set(entry.patient, entry);
    this.changed.add(entry.patient);
  }

  takeScore(score: RiskScore, logged: number): void {
    const entry = this.entryOf(score.patient, logged);
    if (entry.stays.some((stay) => stay.score.unit !== score.unit)) noteUnits(entry, logged);
    const others = entry.stays.filter((stay) => score.otherStays.includes(stay.score.stay));
    if (isOver(score) && others.length > 0) {
      entry.stays = others;
      return;
    }
    // A late event can rename a stay. The new name then spans the old one's time.
    const before = entry.stays.find((stay) => !others.includes(stay) && score.began <= stay.score.time);
    const passed = before ? Math.floor(score.time / HOUR_MS) - Math.floor(before.score.time / HOUR_MS) : -1;
    let trend = before?.trend ?? [];
    if (passed !== 0) {
      const old = passed > 0 ? trend : [];
      trend = Array.from({ length: TREND_HOURS }, (_, hour) => old.at(hour + passed) ?? null);
    }
    trend[TREND_HOURS - 1] = score.mortality;
    entry.stays = [...others, { score: score.vector ? { ...score, vector: null } : score, logged, trend }];
  }

  /** Undefined for a revision that is already known. */
  takeAlert(alert: Alert, logged: number): [Tracked, Entry] | undefined {
    const entry = this.entryOf(alert.patient, logged);
    let tracked = entry.alerts.find((each) => each.alert.id === alert.id);
    if (tracked && tracked.alert.revision >= alert.revision) return undefined;
    noteUnits(entry, logged);
    if (!tracked) {
      const untold = { delayed: false, notifications: 0, held: null, notified: null, told: [] };
      entry.alerts.push((tracked = { alert, logged, called: alert.revision, revisions: [], ...untold }));
    }
    const { status, time, summary } = alert;
    Object.assign(tracked, {
      alert,
      logged,
      revisions: [...tracked.revisions, { status, time, summary }].slice(-MAX_REVISIONS),
    });
    if (isOpen(alert)) tracked.called = alert.revision;
    return [tracked, entry];
  }

  /** It may come before its alert, which is on another topic. */
  takeAction(action: AlertAction, logged: number): void {
    const entry = this.entryOf(action.patient, logged);
    entry.actions = [...entry.actions, action].slice(-MAX_ACTIONS);
  }

  takeAssessment(assessment: Assessment, logged: number): void {
    const entry = this.entryOf(assessment.patient, logged);
    const { assessments = [] } = entry;
    const shown = replacing(
      assessments.find(({ kind }) => kind === assessment.kind),
      assessment,
    );
    entry.assessments = [...assessments.filter(({ kind }) => kind !== assessment.kind), ...(shown ? [shown] : [])];
  }

  takeReferral(referral: Referral, logged: number): void {
    const entry = this.entryOf(referral.patient, logged);
    entry.referral = replacing(entry.referral, referral);
  }

  /** Keeps memory bounded. An open alert that nobody has acknowledged is never forgotten. */
  forget(now: number): void {
    for (const entry of this.entries.values()) {
      const alerts = entry.alerts.filter((tracked) => {
        const state = stateOf(tracked, entry, now);
        if (state === 'closed') return now - tracked.logged < CLOSING_MS;
        return state !== 'acknowledged' || now - entry.logged < ACKNOWLEDGED_KEPT_MS;
      });
      // Without its end, an open alert would put the patient back in their old bed.
      const isAlerted = alerts.some(({ alert }) => isOpen(alert));
      const stays = entry.stays.filter(
        ({ score, logged }) => now - logged < CLOSING_MS || (isAlerted && isOver(score)),
      );
      if (stays.length + alerts.length === 0 && now - entry.logged >= CLOSING_MS) {
        this.table.delete(entry.patient);
        this.changed.add(entry.patient);
      } else if (stays.length + alerts.length < entry.stays.length + entry.alerts.length) {
        const actions = entry.actions.filter((action) => alerts.some(({ alert }) => alert.id === action.alert));
        this.touch(Object.assign(entry, { stays, alerts, actions }));
      }
    }
  }

  private entryOf(patient: string, logged: number): Entry {
    const entry = this.entries.get(patient) ?? { patient, logged, stays: [], alerts: [], actions: [] };
    entry.logged = Math.max(entry.logged, logged);
    this.touch(entry);
    return entry;
  }
}
