import { createHmac } from 'node:crypto';
import type { Logger } from 'pino';
import type { Notification, Status } from '../../shared/client/api';
import type { Alert } from '../../shared/client/records';
import { shareUnit } from '../../shared/client/units';
import { MINUTE_MS, SECOND_MS } from '../../shared/time';
import type { Table } from './store';
import type { WebhookSettings } from './webhook-file';

const REQUEST_LIMIT_MS = 10 * SECOND_MS;
const FIRST_RETRY_MS = SECOND_MS;
const LONGEST_RETRY_MS = MINUTE_MS;
const MAX_IN_FLIGHT = 8;

/** A notification that waits. It learns the patient's place as it is sent. */
export type Pending = Omit<Notification, 'place'>;

interface Delivery {
  /** The same in each attempt, so that a receiver can drop repeats. */
  id: string;
  notification: Pending;
}

/** The deliveries of one alert to one webhook, which go in order. */
export interface Queue {
  webhook: string;
  deliveries: Delivery[];
}

/** The notification as it should be sent now, or null where it no longer should be. */
export type Review = (notification: Pending, webhook: string) => Notification | null;

/** Sends one receiver its notifications, signed as Standard Webhooks lays down, until each is taken. */
export class Webhook {
  private readonly inFlight = new Map<string, Promise<void>>();
  private readonly retries = new Map<string, { failures: number; at: number; reason: string }>();
  private readonly stopping = new AbortController();

  constructor(
    private readonly settings: WebhookSettings,
    private readonly outbox: Table<Queue>,
    private readonly review: Review,
    private readonly log: Logger,
  ) {}

  get name(): string {
    return this.settings.name;
  }

  /** An alert whose patient has no known unit goes to every webhook, or it might go to none. */
  wants({ severity }: Alert, places: string[]): boolean {
    const { units, severity: least } = this.settings;
    return (least === 'warning' || severity === least) && (!units || places.length === 0 || shareUnit(units, places));
  }

  isWaiting(alert: Alert): boolean {
    return this.outbox.rows.has(this.keyOf(alert));
  }

  add(id: string, notification: Pending): void {
    const key = this.keyOf(notification.alert);
    const deliveries = this.outbox.rows.get(key)?.deliveries ?? [];
    // One call that waits is enough, however long the receiver is away.
    if (notification.type === 'alert.reminder' && deliveries.length > 0) return;
    deliveries.push({ id, notification });
    this.outbox.set(key, { webhook: this.name, deliveries });
    this.start(key);
  }

  /** Begins the attempts that are due. Those that have failed least go first, so that refused ones crowd out no others. */
  pump(): void {
    const failures = (key: string): number => this.retries.get(key)?.failures ?? 0;
    for (const key of this.keys().sort((a, b) => failures(a) - failures(b))) this.start(key);
  }

  summary(): Status['webhooks'][number] {
    const waiting = this.keys().reduce((sum, key) => sum + (this.outbox.rows.get(key)?.deliveries.length ?? 0), 0);
    return { name: this.name, waiting, failure: [...this.retries.values()].at(-1)?.reason ?? null };
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.inFlight.values());
  }

  private keyOf({ id }: Alert): string {
    return JSON.stringify([this.name, id]);
  }

  private keys(): string[] {
    return [...this.outbox.rows].flatMap(([key, { webhook }]) => (webhook === this.name ? [key] : []));
  }

  private start(key: string): void {
    const queue = this.outbox.rows.get(key);
    if (!queue || this.stopping.signal.aborted || this.inFlight.has(key) || this.inFlight.size >= MAX_IN_FLIGHT) return;
    if ((this.retries.get(key)?.at ?? 0) > Date.now()) return;
    const attempt = this.attempt(key, queue).finally(() => {
      this.inFlight.delete(key);
      this.pump();
    });
    this.inFlight.set(key, attempt);
  }

  private async attempt(key: string, queue: Queue): Promise<void> {
    const [delivery] = queue.deliveries;
    const notification = this.review(delivery.notification, this.name);
    const reason = notification && (await this.send(delivery.id, JSON.stringify(notification)));
    if (reason === null) {
      this.retries.delete(key);
      queue.deliveries.shift();
      if (queue.deliveries.length > 0) this.outbox.set(key, queue);
      else this.outbox.delete(key);
    } else if (!this.stopping.signal.aborted) {
      if (this.retries.size === 0)
        this.log.warn({ webhook: this.name, reason }, 'a webhook failed, and will be tried again');
      const failures = this.retries.get(key)?.failures ?? 0;
      const at = Date.now() + Math.min(FIRST_RETRY_MS * 2 ** failures, LONGEST_RETRY_MS);
      this.retries.set(key, { failures: failures + 1, at, reason });
    }
  }

  /** Resolves to why it failed, or to null. */
  private async send(id: string, body: string): Promise<string | null> {
    const timestamp = String(Math.floor(Date.now() / SECOND_MS));
    const key = Buffer.from(this.settings.secret.slice('whsec_'.length), 'base64');
    const signature = createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64');
    const ending = new AbortController();
    const end = (): void => ending.abort();
    const timer = setTimeout(end, REQUEST_LIMIT_MS);
    this.stopping.signal.addEventListener('abort', end);
    try {
      const response = await fetch(this.settings.url, {
        method: 'POST',
        body,
        headers: {
          'content-type': 'application/json',
          'webhook-id': id,
          'webhook-timestamp': timestamp,
          'webhook-signature': `v1,${signature}`,
        },
        // Patient data goes only to the address that was configured.
        redirect: 'manual',
        signal: ending.signal,
      });
      await response.body?.cancel();
      return response.ok ? null : `it answered ${response.status}`;
    } catch (error) {
      return `no answer (${(error as { cause?: { code?: string } }).cause?.code ?? 'timed out'})`;
    } finally {
      clearTimeout(timer);
      this.stopping.signal.removeEventListener('abort', end);
    }
  }
}
