import type { ClinicalEvent, ClinicalMessage, RiskScore } from '../../schemas/records';
import { RISKS } from '../../shared/helstm/model';
import type { PatientState, SavedState, StateChange } from '../../shared/stage/stage';
import { readLog, saveCharts } from '../../shared/stays/chart-log';
import { PatientRecord } from '../../shared/stays/patient-record';
import { CLOSING_MS, type Stay } from '../../shared/stays/stay';
import { DAY_MS } from '../../shared/time';
import { type Explained, explainedAfter, needsReasons } from './explained';
import { decodeHead, encodeHead } from './head';
import { findReasons, REASON_WINDOW_MS } from './reasons';
import { blankScore, fillScore, type Scoring, whyNotScored } from './score';
import { Track } from './track';

/** One registration may serve a series of visits to a clinic, and without it the patient would have no place. */
const SERIES_MS = 90 * DAY_MS;

type Emit = (score: RiskScore, routine: boolean) => void;

/** One patient in the helstm stage: their record, and the model's run over each stay that is scored. */
export class ScoredPatient implements PatientState<ClinicalMessage, RiskScore> {
  private record: PatientRecord;
  private tracks: Track[] = [];
  private lastKnown = -Infinity;
  /** The stays that had begun by this time may lack events. Infinity until the next message tells the time. */
  private lostThrough = -Infinity;
  private explained: readonly Explained[] = [];
  private replacesLog = false;

  constructor(
    private readonly scoring: Scoring,
    patient: string,
    saved?: SavedState,
  ) {
    const record = (this.record = new PatientRecord(patient, scoring.isIcu));
    if (!saved) return;
    readLog(saved.log, (event, known) => record.add(event, known));
    record.frame.takeUnsaved();
    record.measurements.takeUnsaved();
    record.derive();
    const head = decodeHead(saved.head, scoring.model, record.stays);
    this.lastKnown = head.lastKnown;
    this.lostThrough = head.lostThrough;
    this.explained = head.explained;
    if (head.anchor) this.tracks = [new Track(scoring.model, head.anchor.stay, head.anchor.checkpoint)];
  }

  step(message: ClinicalMessage, emit: Emit): void {
    const withdrawn: ClinicalEvent[] = [];
    const stay = this.applyRoutine(message, withdrawn);
    if (stay) {
      this.publish(this.score(stay, message, withdrawn), emit);
      return;
    }
    if (this.addsNothing(message)) {
      this.noteKnown(message);
      return;
    }

    const { touched, vanished, tooLate } = this.restructure(message, withdrawn);
    for (const each of touched) this.publish(this.score(each, message, withdrawn), emit);
    // Any other score already tells, by `otherStays`, that these are gone or live on under its name.
    if (touched.length === 0)
      for (const each of vanished) this.publish(this.blank(each, message, 'ended', withdrawn), emit);
    for (const each of tooLate) this.publish(this.blank(each, message, 'too_late', []), emit);
  }

  catchUp(message: ClinicalMessage): void {
    if (this.applyRoutine(message, [])) return;
    if (this.addsNothing(message)) this.noteKnown(message);
    else this.restructure(message, []);
  }

  recall(score: RiskScore): void {
    this.explained = explainedAfter(this.explained, score);
  }

  needsLog(message: ClinicalMessage): boolean {
    return (
      this.record.measurements.horizon > -Infinity && !this.record.routineStay(message) && !this.addsNothing(message)
    );
  }

  markHistoryLost(): void {
    this.lostThrough = Infinity;
  }

  save(): StateChange {
    const { frame, measurements } = this.record;
    const change = { log: saveCharts(frame, measurements), replacesLog: this.replacesLog };
    this.replacesLog = false;

    const scored = this.record.stays.filter((stay) => !whyNotScored(stay, this.scoring.model));
    // Memory keeps what reasons need. A result that is later than that costs a read of the stored log.
    const recent = (scored.at(0)?.newest ?? measurements.timeline.times.at(-1) ?? -Infinity) - REASON_WINDOW_MS;
    const checkpoint = scored.length === 1 ? this.trackOf(scored[0]).anchor(recent) : undefined;
    if (checkpoint || scored.length === 0) measurements.dropThrough(checkpoint?.through ?? recent);
    const anchor = checkpoint && { stay: scored[0], checkpoint };
    const { lastKnown, lostThrough, explained } = this;
    return { ...change, head: encodeHead({ lastKnown, lostThrough, explained, anchor }, this.scoring.model) };
  }

  isSettled(): boolean {
    return this.record.stays.every((stay) => stay.ended !== null || !stay.admitted || stay.outpatient);
  }

  extraKeepMs(): number {
    return this.record.stays.some((stay) => stay.ended === null && stay.outpatient) ? SERIES_MS - CLOSING_MS : 0;
  }

  private publish(score: RiskScore, emit: Emit): void {
    const before = this.explained;
    this.recall(score);
    emit(score, this.explained === before);
  }

  /** Whether a message comes so late that the state may have been deleted. One that was not must act the same. */
  private hasLapsed({ known }: ClinicalMessage): boolean {
    return known > this.lastKnown + CLOSING_MS + this.extraKeepMs() && this.lastKnown > -Infinity && this.isSettled();
  }

  private addsNothing(message: ClinicalMessage): boolean {
    return this.record.addsNothing(message) && !this.hasLapsed(message);
  }

  private applyRoutine(message: ClinicalMessage, withdrawn: ClinicalEvent[]): Stay | undefined {
    const { record } = this;
    const stay = record.routineStay(message);
    if (!stay || (stay.outpatient && this.hasLapsed(message))) return undefined;
    const track = this.tracks.find((each) => each.stay === stay);
    let changed = Infinity;
    for (const event of message.events) {
      const time = record.add(event, message.known, withdrawn);
      if (time === Infinity) continue;
      // An event with an id may have replaced one that the model read.
      if (time < changed && (event.id !== null || track?.heeds(event))) changed = time;
      stay.newest = Math.max(stay.newest, time);
    }
    if (track?.rewind(changed)) this.scoring.rewinds++;
    this.noteKnown(message);
    return stay;
  }

  /** Applies a message that may begin, end, move or close stays, and works them out anew. */
  private restructure(
    message: ClinicalMessage,
    withdrawn: ClinicalEvent[],
  ): { touched: Stay[]; vanished: Stay[]; tooLate: Stay[] } {
    const { events, known } = message;
    if (this.hasLapsed(message)) {
      this.record = new PatientRecord(message.patient, this.scoring.isIcu);
      this.explained = [];
      this.replacesLog = true;
    }
    const { record } = this;
    const closed = record.dropClosed(known);
    const before = record.stays;
    for (const event of events) record.add(event, known, withdrawn);
    record.derive();
    const named = new Set([...events, ...withdrawn].map((event) => record.stayOf(event)?.name));
    const tooLate = record.dropClosed(known);
    this.replacesLog ||= closed.length + tooLate.length > 0;
    if (this.tracks.length > 0) this.scoring.rewinds++;
    this.tracks = [];
    this.noteKnown(message);

    const unchanged = new Set(before.map((stay) => JSON.stringify(stay)));
    const remains = (old: Stay): boolean => record.stays.some((stay) => stay.name === old.name);
    return {
      touched: record.stays.filter((stay) => named.has(stay.name) || !unchanged.has(JSON.stringify(stay))),
      vanished: before.filter((stay) => stay.ended === null && !remains(stay)),
      tooLate: tooLate.filter((stay) => named.has(stay.name)),
    };
  }

  private noteKnown({ known }: ClinicalMessage): void {
    this.lastKnown = Math.max(this.lastKnown, known);
    if (this.lostThrough === Infinity) this.lostThrough = known;
  }

  private trackOf(stay: Stay): Track {
    for (const track of this.tracks) if (track.stay === stay) return track;
    const track = new Track(this.scoring.model, stay);
    this.tracks.push(track);
    return track;
  }

  private score(stay: Stay, message: ClinicalMessage, withdrawn: ClinicalEvent[]): RiskScore {
    const status = whyNotScored(stay, this.scoring.model);
    const score = this.blank(stay, message, status ?? 'too_little_data', withdrawn);
    if (status) return score;
    const track = this.trackOf(stay);
    fillScore(score, stay, track.advance(this.record), this.scoring);
    if (!this.scoring.reasons) return score;
    const { model } = this.scoring;
    for (const risk of RISKS) {
      const output = needsReasons(this.explained, score, risk) && model.manifest.outputs[risk];
      if (output) score.reasons.push({ risk, reasons: findReasons(risk, output, model, this.record, track) });
    }
    return score;
  }

  private blank(
    stay: Stay,
    message: ClinicalMessage,
    status: RiskScore['status'],
    withdrawn: ClinicalEvent[],
  ): RiskScore {
    const score = blankScore(stay, message, status, this.scoring.model);
    score.historyLost = stay.began <= this.lostThrough;
    for (const { type, time } of withdrawn) score.withdrawn.push({ type, time });
    for (const other of this.record.stays)
      if (other !== stay && other.ended === null) score.otherStays.push(other.name);
    return score;
  }
}
