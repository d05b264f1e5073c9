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

const EVENTS_BETWEEN_CHECKPOINTS = 96;

/** The model's run over one stay. It keeps a few checkpoints, so that a late event costs only the events after it. */
export class Track {
  private head: Checkpoint | null = null;
  /** Oldest first, and ever sparser with age. */
  private checkpoints: Checkpoint[];

  constructor(
    private readonly model: Model,
    readonly stay: Stay,
    saved?: Checkpoint,
  ) {
    this.checkpoints = saved ? [saved] : [];
  }

  /** Forgets what rests on the events at `time` or later. Returns whether there was any. */
  rewind(time: number): boolean {
    const { checkpoints } = this;
    while (checkpoints.length > 0 && checkpoints[checkpoints.length - 1].through >= time) checkpoints.pop();
    if (!this.head || this.head.through < time) return false;
    this.head = null;
    return true;
  }

  /** Applies the events that the model has not read. The state is then in the model's kernel too. */
  advance({ measurements: { timeline }, stays }: PatientRecord): Checkpoint {
    const { stay } = this;
    const { kernel, vocabulary } = this.model;
    const head = (this.head ??= this.resume());
    const { times, numbers, entries } = timeline;
    kernel.state.set(head.state);
    for (let row = timeline.after(head.through); row < times.length; row++) {
      const time = times[row];
      if (time > head.through) {
        const last = this.checkpoints.at(-1)?.measurements ?? 0;
        if (head.measurements >= last + EVENTS_BETWEEN_CHECKPOINTS) this.addCheckpoint(head);
      }
      const entry = entries[row];
      const bare = typeof entry === 'string';
      if (stays.length > 1 && stayOf(stays, bare ? null : entry.stay, time) !== stay) continue;
      head.through = time;
      const type = bare ? entry : entry.type;
      head.monitored ||= type === HEART_RATE;
      const input = vocabulary.indexOf(type, bare ? null : entry.value.category, numbers[row]);
      if (input < 0) continue;
      kernel.push(input, vocabulary.scoreOf(input, numbers[row]), modelHours(stay, time));
      head.measurements++;
    }
    kernel.flush();
    head.state.set(kernel.state);
    return head;
  }

  /** The newest checkpoint at or before `time`. Older ones are dropped. */
  anchor(time: number): Checkpoint | undefined {
    const index = this.checkpoints.findLastIndex(({ through }) => through <= time);
    if (index > 0) this.checkpoints = this.checkpoints.slice(index);
    return index < 0 ? undefined : this.checkpoints[0];
  }

  /** A head from the newest checkpoint, or from the stay's descriptors. */
  private resume(): Checkpoint {
    const newest = this.checkpoints.at(-1);
    if (newest) return { ...newest, state: newest.state.slice() };
    const { kernel, vocabulary } = this.model;
    kernel.state.fill(0);
    for (const { type, value } of this.stay.descriptors) {
      const input = vocabulary.indexOf(type, value.category, value.number ?? NaN);
      if (input >= 0) kernel.push(input, vocabulary.scoreOf(input, value.number ?? NaN), 0);
    }
    kernel.flush();
    return { through: feedStart(this.stay), measurements: 0, monitored: false, state: kernel.state.slice() };
  }

  private addCheckpoint(head: Checkpoint): void {
    const { checkpoints } = this;
    const { kernel } = this.model;
    kernel.flush();
    // One goes when the gap that it leaves is no longer than its distance from the head, so that a rewind costs at
    // most twice what it must. The oldest stays, as the history before it may be out of memory.
    const spare = checkpoints.findIndex((_, index) => {
      if (index === 0 || index === checkpoints.length - 1) return false;
      const next = checkpoints[index + 1].measurements;
      return next - checkpoints[index - 1].measurements <= head.measurements - next;
    });
    const state = spare < 0 ? new Float32Array(kernel.state.length) : checkpoints.splice(spare, 1)[0].state;
    state.set(kernel.state);
    checkpoints.push({ ...head, state });
  }
}
