import type { Status } from '../../shared/client/api';
import { HEART_RATE, POTASSIUM } from '../../shared/events/event';
import { termOf } from '../../shared/terminology/lookup';
import { MINUTE_MS } from '../../shared/time';
import type { Batch } from './batch';
import type { DashboardOptions } from './options';
import type { Table } from './store';

/** A feed that has been heard this recently is not looked for again, which saves decoding most messages. */
const RESOLUTION_MS = 100;

/** The key of the first message's time, from which a kind that has never come counts as quiet. */
const BEGAN = '';

/** Notices when data stops coming. Monitors can go on while the laboratory's interface is down, so each has its own limit. */
export class QuietFeeds {
  private readonly kinds: { name: string; type?: string; minutes: number }[];

  constructor(
    options: DashboardOptions,
    /** When each kind of data last entered the log. */
    private readonly heard: Table<number>,
  ) {
    this.kinds = [
      { name: 'Messages of any kind', minutes: options.quietMinutes },
      { name: 'Vital signs', type: HEART_RATE, minutes: options.staleMinutes },
      { name: 'Potassium results', type: POTASSIUM, minutes: options.quietLabMinutes },
    ];
  }

  take(batch: Batch<'clinical-events'>): void {
    const { count, timestamps } = batch.records;
    if (!this.heard.rows.has(BEGAN)) this.heard.set(BEGAN, timestamps[0]);
    for (const { name, type } of this.kinds) {
      const known = this.heard.rows.get(name) ?? 0;
      for (let index = count - 1; index >= 0 && timestamps[index] > known + RESOLUTION_MS; index--) {
        if (type && !batch.record(index)?.events.some((event) => termOf(event.type)?.name === type)) continue;
        this.heard.set(name, Math.min(timestamps[index], Date.now()));
        break;
      }
    }
  }

  summary(now: number): Status['feeds'] {
    const { rows } = this.heard;
    return this.kinds.map(({ name, minutes }) => {
      const last = rows.get(name);
      const since = last ?? rows.get(BEGAN) ?? -Infinity;
      return {
        name,
        last: last === undefined ? null : new Date(last).toISOString(),
        quiet: now - since > minutes * MINUTE_MS,
      };
    });
  }
}
