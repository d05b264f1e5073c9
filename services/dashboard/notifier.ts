import type { Logger } from 'pino';
import type { AlertKind } from '../../schemas/records';
import { isOpen } from '../../shared/alerts/ledger';
import type { Notification } from '../../shared/client/api';
import { isTextService } from '../../shared/stage/flow';
import { MINUTE_MS, SECOND_MS } from '../../shared/time';
import { clinicalNow, type DashboardOptions } from './options';
import { isPlacedSince, placeFor, unitsToPage } from './places';
import { digest, type Table } from './store';
import { type Entry, stateOf, type Tracked, type Ward } from './ward';
import { type Pending, type Queue, Webhook } from './webhook';
import type { WebhookSettings } from './webhook-file';

/** Time for the end of a backlog to pass from one stage to the next. */
const SETTLING_MS = 2 * SECOND_MS;
/** A backlog that does not clear must not keep an alert from people. */
const LONGEST_HOLD_MS = 30 * SECOND_MS;
/** A text service that is new to a site reads months of the log, slowly, and its alerts are less urgent. */
const LONGEST_TEXT_HOLD_MS = 30 * MINUTE_MS;
const CURRENT_MS = 15 * SECOND_MS;

export interface Backlog {
  /** Whether the alerts and answers that were in the log at the start have been read. */
  hasCaughtUp(): boolean;
  /** The stages behind a kind of alert, and the dashboard, have dealt with all that was in the log at this time. */
  doneThrough(kind: AlertKind): number;
  /** The board has all moves that were in the log at this time. */
  placedThrough(): number;
}

/** Decides when people are called to an alert: on the board, and through webhooks. */
export class Notifier {
  readonly webhooks: Webhook[];
  private readonly startedAt = Date.now();

  constructor(
    private readonly ward: Ward,
    private readonly backlog: Backlog,
    private readonly options: DashboardOptions,
    { settings, outbox, log }: { settings: WebhookSettings[]; outbox: Table<Queue>; log: Logger },
  ) {
    const active = options.shadow ? [] : settings;
    this.webhooks = active.map((each) => new Webhook(each, outbox, this.review.bind(this), log));
    for (const [key, { webhook }] of outbox.rows)
      if (!settings.some(({ name }) => name === webhook)) outbox.delete(key);
  }

  /** Takes an alert's new revision. */
  take(tracked: Tracked, entry: Entry, now: number): void {
    const { alert } = tracked;
    if (!isOpen(alert)) {
      tracked.held = null;
      if (tracked.notified !== null) this.send(`alert.${alert.status}`, tracked, entry, now);
      return;
    }
    const age = Math.max(now - tracked.logged, clinicalNow(this.options) - Date.parse(alert.known));
    tracked.delayed = age > this.options.delayedMinutes * MINUTE_MS;
    // What resolves or answers an old alert may lie further on in the backlog.
    if (tracked.delayed || !this.backlog.hasCaughtUp() || this.options.shadow) tracked.held ??= now;
    else this.call(`alert.${alert.status}`, tracked, entry, now);
  }

  /** Releases what was held, reminds, and retries. */
  tick(now: number): void {
    if (this.options.shadow) return;
    if (!this.backlog.hasCaughtUp() && now - this.startedAt < LONGEST_HOLD_MS) return;
    // A backlog of scores leads each patient through units that they have long left.
    const knowsPlaces = this.backlog.placedThrough() > now - CURRENT_MS;
    for (const [tracked, entry] of this.ward.alerts()) {
      if (stateOf(tracked, entry, now) !== 'unanswered') continue;
      const { alert, held, delayed, notified, logged, told } = tracked;
      if (held !== null) {
        if (delayed && this.awaitsBacklog(alert.kind, Math.max(held, this.startedAt), now)) continue;
        tracked.delayed ||= now - logged > this.options.delayedMinutes * MINUTE_MS;
        this.call(`alert.${alert.status}`, tracked, entry, now);
      } else if (alert.severity === 'critical' && now - (notified ?? 0) >= this.options.remindMinutes * MINUTE_MS) {
        this.call('alert.reminder', tracked, entry, now);
      } else if (knowsPlaces && isPlacedSince(alert, entry)) {
        // The patient may have moved since the alert was sent.
        const untold = this.webhooks.filter((webhook) => !told.includes(webhook.name) && !webhook.isWaiting(alert));
        if (untold.length > 0) this.send(`alert.${alert.status}`, tracked, entry, now, untold);
      }
    }
    for (const webhook of this.webhooks) webhook.pump();
  }

  private awaitsBacklog(kind: AlertKind, since: number, now: number): boolean {
    const longest = isTextService(kind) ? LONGEST_TEXT_HOLD_MS : LONGEST_HOLD_MS;
    return now - since < longest && this.backlog.doneThrough(kind) < since + SETTLING_MS;
  }

  private call(type: Notification['type'], tracked: Tracked, entry: Entry, now: number): void {
    Object.assign(tracked, { held: null, notified: now, notifications: tracked.notifications + 1 });
    this.ward.touch(entry);
    this.send(type, tracked, entry, now);
  }

  private send(
    type: Notification['type'],
    { alert, delayed }: Tracked,
    entry: Entry,
    now: number,
    webhooks = this.webhooks,
  ): void {
    const page = isOpen(alert);
    const units = unitsToPage(entry);
    for (const webhook of webhooks) {
      if (page && !webhook.wants(alert, units)) continue;
      const id = digest(JSON.stringify([alert.id, alert.revision, type === 'alert.reminder' && now]));
      webhook.add(id, { type, timestamp: new Date(now).toISOString(), page, delayed: page && delayed, alert });
    }
  }

  /** A call that has waited long pages nobody if its alert has since been closed, answered or overtaken. */
  private review(notification: Pending, webhook: string): Notification | null {
    const now = Date.now();
    const { alert, page, timestamp, type } = notification;
    const entry = this.ward.entries.get(alert.patient);
    const tracked = entry?.alerts.find((each) => each.alert.id === alert.id);
    if (!entry || !tracked) return null;
    const delayed = notification.delayed || now - Date.parse(timestamp) > this.options.delayedMinutes * MINUTE_MS;
    const reviewed = { ...notification, delayed, place: placeFor(alert, entry) };
    // A receiver hears of an alert's end only if it may have heard of the alert.
    if (!page) return tracked.told.includes(webhook) ? reviewed : null;

    const stands = tracked.called === alert.revision && stateOf(tracked, entry, now) === 'unanswered';
    if (!stands && (delayed || type === 'alert.reminder')) return null;
    if (!tracked.told.includes(webhook)) {
      tracked.told.push(webhook);
      this.ward.touch(entry);
    }
    return reviewed;
  }
}
