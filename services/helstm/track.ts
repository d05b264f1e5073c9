import type { ClinicalEvent } from '../../schemas/records';
import { HEART_RATE } from '../../shared/events/event';
import { feedStart, modelHours } from '../../shared/helstm/feed';
import type { Model } from '../../shared/helstm/model';
import type { PatientRecord } from '../../shared/stays/patient-record';
import { type Stay, stayOf } from '../../shared/stays/stay';

/** The model's state after all of a stay's events up to a time. */
export interface Checkpoint {
  through: number;
  /** How many measurements the model has read, and whether a heart rate was among the events. */
  measurements: number;
  monitored: boolean;
  state: Float32Array;
}

/** Events between checkpoints. They are taken more often once a stay has shown that its events come late. */
const SPACING = 96;
const SPACING_AFTER_REWIND = 16;
const MOST_SPARE_STATES = 4;

/** What `inputAt` gives for a row that the model does not read, or that belongs to another stay. */
const NO_INPUT = -1;
const OTHER_STAY = -2;

/** The model's run over one stay. It keeps a few checkpoints, so that a late event costs only the events after it. */
export class Track {
  /** The model reads the measurements that are later than this. */
  readonly start: number;
  private readonly head: Checkpoint;
  private isRewound = true;
  private spacing = SPACING;
  /** The states of dropped checkpoints, to use again. */
  private readonly spareStates: Float32Array[] = [];
  /** Oldest first, and ever sparser with age. */
  private checkpoints: Checkpoint[];

  constructor(
    private readonly model: Model,
    readonly stay: Stay,
    saved?: Checkpoint,
  ) {
    this.start = feedStart(stay);
    this.checkpoints = saved ? [saved] : [];
    const state = new Float32Array(model.kernel.state.length);
    this.head = { through: this.start, measurements: 0, monitored: false, state };
  }

  /** Whether an event can change what the model makes of the stay. */
  heeds({ type, value }: ClinicalEvent): boolean {
    return type === HEART_RATE || this.model.vocabulary.indexOf(type, value.category, value.number ?? NaN) >= 0;
  }

  /** Forgets what rests on the events at `time` or later. Returns whether there was any. */
  rewind(time: number): boolean {
    const { checkpoints } = this;
    for (let last = checkpoints.at(-1); last && last.through >= time; last = checkpoints.at(-1)) {
      if (this.spareStates.length < MOST_SPARE_STATES) this.spareStates.push(last.state);
      checkpoints.pop();
    }
    if (this.isRewound || this.head.through < time) return false;
    this.spacing = SPACING_AFTER_REWIND;
    return (this.isRewound = true);
  }

  /** Applies the events that the model has not read. The state is then in the model's kernel too. */
  advance(record: PatientRecord): Checkpoint {
    const { head, checkpoints } = this;
    const { kernel } = this.model;
    const { timeline } = record.measurements;
    if (this.isRewound) {
      const from = this.restoreBefore(Infinity);
      head.through = from?.through ?? this.start;
      head.measurements = from?.measurements ?? 0;
      head.monitored = from?.monitored ?? false;
      this.isRewound = false;
    } else kernel.state.set(head.state);

    let due = (checkpoints.length > 0 ? checkpoints[checkpoints.length - 1].measurements : 0) + this.spacing;
    for (let row = timeline.after(head.through); row < timeline.length; row++) {
      const time = timeline.times[row];
      if (head.measurements >= due && time > head.through) {
        this.addCheckpoint();
        due = head.measurements + this.spacing;
      }
      const input = this.feed(record, row);
      if (input === OTHER_STAY) continue;
      head.through = time;
      head.monitored ||= timeline.typeAt(row) === HEART_RATE;
      if (input !== NO_INPUT) head.measurements++;
    }
    kernel.flush();
    head.state.set(kernel.state);
    return head;
  }

  /** Queues the stay in the kernel as it would be without one row. The track itself does not change. */
  replayWithout(record: PatientRecord, skipped: number): void {
    const { timeline } = record.measurements;
    const from = this.restoreBefore(timeline.times[skipped])?.through ?? this.start;
    for (let row = timeline.after(from); row < timeline.length; row++) if (row !== skipped) this.feed(record, row);
  }

  /** The model's input for a row of the measurements, or a negative number. */
  inputAt({ measurements: { timeline }, stays }: PatientRecord, row: number): number {
    if (stays.length > 1 && stayOf(stays, timeline.visitAt(row), timeline.times[row]) !== this.stay) return OTHER_STAY;
    const entry = timeline.entries[row];
    return typeof entry === 'string'
      ? this.model.vocabulary.indexOf(entry, null, timeline.numbers[row])
      : this.model.vocabulary.indexOf(entry.type, entry.value.category, timeline.numbers[row]);
  }

  /** The newest checkpoint at or before `time`. Older ones are dropped. */
  anchor(time: number): Checkpoint | undefined {
    const index = this.checkpoints.findLastIndex(({ through }) => through <= time);
    if (index > 0) this.checkpoints = this.checkpoints.slice(index);
    return index < 0 ? undefined : this.checkpoints[0];
  }

  private feed(record: PatientRecord, row: number): number {
    const { kernel, vocabulary } = this.model;
    const { times, numbers } = record.measurements.timeline;
    const input = this.inputAt(record, row);
    if (input >= 0) kernel.push(input, vocabulary.scoreOf(input, numbers[row]), modelHours(this.stay, times[row]));
    return input;
  }

  /** Sets the kernel to the newest checkpoint before `time` and returns it, or else to the stay's descriptors alone. */
  private restoreBefore(time: number): Checkpoint | undefined {
    const { kernel, vocabulary } = this.model;
    const checkpoint = this.checkpoints.findLast(({ through }) => through < time);
    if (checkpoint) {
      kernel.state.set(checkpoint.state);
      return checkpoint;
    }
    kernel.state.fill(0);
    for (const { type, value } of this.stay.descriptors) {
      const input = vocabulary.indexOf(type, value.category, value.number ?? NaN);
      if (input >= 0) kernel.push(input, vocabulary.scoreOf(input, value.number ?? NaN), 0);
    }
    return undefined;
  }

  private addCheckpoint(): void {
    const { checkpoints, head } = this;
    const { kernel } = this.model;
    kernel.flush();
    // One goes when the gap that it leaves is no longer than its distance from the head, so that a rewind costs at
    // most twice what it must. The oldest stays, as the history before it may be out of memory.
    const spare = checkpoints.findIndex((_, index) => {
      if (index === 0 || index === checkpoints.length - 1) return false;
      const next = checkpoints[index + 1].measurements;
      return next - checkpoints[index - 1].measurements <= head.measurements - next;
    });
    const state =
      (spare < 0 ? this.spareStates.pop() : checkpoints.splice(spare, 1)[0].state) ??
      new Float32Array(kernel.state.length);
    state.set(kernel.state);
    checkpoints.push({ through: head.through, measurements: head.measurements, monitored: head.monitored, state });
  }
}
