import { type Topic, TOPIC_SCHEMAS, TOPICS } from '../../schemas/topics';
import type { Alert, AlertAction, Assessment, Referral } from '../../shared/client/records';
import { isTime } from '../../shared/events/check';
import type { ServiceContext } from '../../shared/service';
import type { Batch } from './batch';
import { Feed, type Position } from './feed';
import { Letters } from './letters';
import type { DashboardOptions } from './options';
import { QuietFeeds } from './quiet-feeds';
import { RecentRecords } from './recent-records';
import type { Store } from './store';
import { type Entry, type Tracked, Ward } from './ward';

/** Past this, reading waits for a checkpoint. */
const MAX_UNSAVED_BYTES = 32 * 1024 * 1024;

/** Alerts and their answers, which are few and which notifications wait for. */
export function isUrgent(topic: Topic): boolean {
  return TOPIC_SCHEMAS[topic] === 'alert' || topic === 'alert-actions';
}

/** All that the dashboard knows from the topics. */
export class View {
  readonly feeds: Feed[];
  readonly ward: Ward;
  readonly letters: Letters;
  readonly quietFeeds: QuietFeeds;
  readonly events: RecentRecords<'clinical-events'>;
  readonly scores: RecentRecords<'risk-scores'>;
  /** When an alert or a score that cannot be read last entered the log. */
  unreadableAt = -Infinity;

  constructor(
    readonly store: Store,
    options: DashboardOptions,
    context: ServiceContext,
  ) {
    const positions = store.table<Position>('positions');
    const partitions = Array.from({ length: context.transport.partitions }, (_, partition) => partition);
    this.feeds = TOPICS.flatMap((topic) => partitions.map((number) => new Feed(topic, number, context, positions)));
    this.ward = new Ward(store.table('patients'));
    this.letters = new Letters(store);
    this.quietFeeds = new QuietFeeds(options, store.table('heard'));
    this.events = new RecentRecords(store, 'clinical-events', context.wire['clinical-events']);
    this.scores = new RecentRecords(store, 'risk-scores', context.wire['risk-scores']);
  }

  /** Applies the batch at once. A promise asks the reader to wait before the next. */
  take(batch: Batch, revised: (tracked: Tracked, entry: Entry) => void): Promise<void> | undefined {
    const { topic, records } = batch;
    if (topic === 'clinical-events') {
      this.events.add(records);
      this.quietFeeds.take(batch as Batch<typeof topic>);
    } else {
      if (topic === 'risk-scores') this.scores.add(records);
      const now = Date.now();
      for (let index = 0; index < records.count; index++) {
        // Another producer's clock may be wrong, or it may give no time.
        const logged = records.timestamps[index] > 0 ? Math.min(records.timestamps[index], now) : now;
        if (!this.takeRecord(batch, index, logged, revised)) this.unreadableAt = Math.max(this.unreadableAt, logged);
      }
    }
    return this.events.unsavedBytes + this.scores.unsavedBytes > MAX_UNSAVED_BYTES ? this.store.save() : undefined;
  }

  /** False for an alert or a score that cannot be read. */
  private takeRecord(batch: Batch, index: number, logged: number, revised: Parameters<View['take']>[1]): boolean {
    const { topic } = batch;
    if (topic === 'risk-scores') {
      const score = (batch as Batch<typeof topic>).record(index);
      if (!score || !isTime(score.time) || !isTime(score.known) || !isTime(score.began)) return false;
      if (score.reasons.length + score.withdrawn.length > 0 && batch.line(index) === null) return false;
      this.ward.takeScore(score, logged);
    } else if (topic === 'dead-letters') {
      const letter = (batch as Batch<typeof topic>).record(index);
      if (letter) this.letters.take(letter, batch.records.offsets[index], logged);
    } else {
      const line = batch.line(index);
      if (line === null) return topic === 'alert-actions';
      if (topic === 'alert-actions') this.ward.takeAction(JSON.parse(line) as AlertAction, logged);
      else if (topic === 'assessments') this.ward.takeAssessment(JSON.parse(line) as Assessment, logged);
      else if (topic === 'referrals') this.ward.takeReferral(JSON.parse(line) as Referral, logged);
      else {
        const taken = this.ward.takeAlert(JSON.parse(line) as Alert, logged);
        if (taken) revised(...taken);
      }
    }
    return true;
  }
}
