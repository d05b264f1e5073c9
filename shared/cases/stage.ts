import { createHash } from 'node:crypto';
import type { ClinicalEvent, ClinicalMessage, Referral } from '../../schemas/records';
import type { TopicRecords } from '../../schemas/topics';
import { MOVEMENTS } from '../events/event';
import { mayHoldWords, NARRATIVE_TYPES } from '../events/narrative';
import { memoize } from '../memoize';
import type { PatientState, SavedState, Stage, StateChange } from '../stage/stage';
import { storedFormat } from '../stage/stored-format';
import { readLog } from '../stays/chart-log';
import { placeOf } from '../stays/place';
import { CaseRecord, LOOKBACK_MS, typesBehind } from './record';

type CaseTopic = 'assessments' | 'referrals';
type Header = Pick<Referral, 'patient' | 'stay' | 'status' | 'time' | 'known' | 'digest' | 'model' | 'unit' | 'bed'>;

/** What a patient's record calls for now. */
export interface Question<Body> {
  /** All that the answer depends on besides the model, as plain data. While it stays the same, nothing is published. */
  inputs: unknown;
  visit: string | null;
  /** `corrected` says that the message withdrew or corrected something. */
  answer: (corrected: boolean) => Body;
}

/** What sets one text model's stage apart. */
export interface Reviewer<Output> {
  model: string;
  /** The event types that it reads. */
  types: readonly string[];
  /** Undefined where there is nothing to assess. It must not run the model. */
  questionOf: (record: CaseRecord) => Question<Omit<Output, keyof Header>> | undefined;
  /** The rest of the record that says that the last answer no longer applies. */
  blank: Omit<Output, keyof Header>;
  /** Whether a record of the output topic is this stage's. */
  owns: (published: Output) => boolean;
}

const heads = storedFormat<{ lastKnown: number; digest: string; now: number }>('case state', 2, [
  { name: 'lastKnown', type: 'double' },
  { name: 'digest', type: 'string' },
  { name: 'now', type: 'double', since: 2, default: -Infinity },
]);

/** A stage that gathers what a text model reads, and publishes its answer whenever that would differ from the last. */
export function caseStage<Out extends CaseTopic>(
  box: { name: string; input: 'clinical-events'; output: Out },
  reviewer: Reviewer<TopicRecords[Out]>,
): Stage<'clinical-events', Out> {
  const types = new Set(typesBehind(reviewer.types));
  const keptAs = memoize((type) => (types.has(type.toLowerCase()) ? type.toLowerCase() : null));
  return {
    ...box,
    recalls: true,
    keepMs: LOOKBACK_MS,
    open: (_, saved) => new ReviewedPatient(reviewer, keptAs, saved),
  };
}

class ReviewedPatient<Output extends Header> implements PatientState<ClinicalMessage, Output> {
  private readonly record = new CaseRecord();
  private lastKnown = -Infinity;
  /** Of the answer that was last published. Empty when none stands. */
  private digest = '';
  /** Whether the record or the model may have changed since then. */
  private undecided = false;

  constructor(
    private readonly reviewer: Reviewer<Output>,
    private readonly keptAs: (type: string) => string | null,
    saved?: SavedState,
  ) {
    if (!saved) return;
    const { lastKnown, digest, now } = heads.decode(saved.head);
    [this.lastKnown, this.digest] = [lastKnown, digest];
    // What an earlier model read, and this one does not, is kept in case that model comes back.
    readLog(saved.log, (event, known) => this.record.add(event.type.toLowerCase(), event, known));
    this.record.markSaved();
    this.record.now = Math.max(now, this.record.newest);
    this.undecided = true;
  }

  step(message: ClinicalMessage, emit: (output: Output) => void): void {
    const withdrawn: ClinicalEvent[] = [];
    this.catchUp(message, withdrawn);
    if (!this.undecided) return;
    this.undecided = false;
    const { record, reviewer } = this;
    const { model } = reviewer;
    const question = reviewer.questionOf(record);
    const digest = question
      ? createHash('sha256')
          .update(JSON.stringify([model, question.inputs]))
          .digest('hex')
          .slice(0, 24)
      : '';
    if (digest === this.digest) return;
    this.digest = digest;

    const taken = withdrawn.filter(({ type }) => !MOVEMENTS.has(type));
    const status = question
      ? 'assessed'
      : taken.some(({ type }) => NARRATIVE_TYPES.has(type.toLowerCase()))
        ? 'withdrawn'
        : 'ended';
    const { patient, known } = message;
    const place = placeOf(record.movements, question?.visit ?? null);
    const header: Header = { patient, status, time: question ? record.newest : known, known, digest, model, ...place };
    emit({ ...header, ...(question?.answer(taken.length > 0) ?? reviewer.blank) } as Output);
  }

  catchUp({ events, known }: ClinicalMessage, withdrawn?: ClinicalEvent[]): void {
    const { record } = this;
    // A settled state may have been deleted by now, so one that was not must act the same.
    if (known > this.lastKnown + LOOKBACK_MS && !this.reviewer.questionOf(record)) record.clear();
    this.lastKnown = Math.max(this.lastKnown, known);
    let hasChanged = false;
    for (const event of events) {
      record.now = Math.max(record.now, event.time, Math.min(event.issued ?? event.time, known));
      const type = this.keptAs(event.type);
      if (type === null || (NARRATIVE_TYPES.has(type) && !mayHoldWords(event))) continue;
      hasChanged = record.add(type, event, known, withdrawn) || hasChanged;
    }
    if (hasChanged) record.prune();
    // Time alone can end what was published.
    this.undecided ||= hasChanged || this.digest !== '';
  }

  recall(published: Output): void {
    if (this.reviewer.owns(published)) this.digest = published.digest;
  }

  save(): StateChange {
    return {
      ...this.record.save(),
      head: heads.encode({ lastKnown: this.lastKnown, digest: this.digest, now: this.record.now }),
    };
  }

  isSettled(): boolean {
    return this.digest === '' && !this.reviewer.questionOf(this.record);
  }
}
