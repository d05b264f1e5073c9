import type { Topic, TopicRecords } from '../../schemas/topics';

/** A patient's state as it is stored: a small head that is replaced, and a log that grows. */
export interface SavedState {
  head: Buffer;
  log: Buffer;
}

/** What changed in a patient's state since it was last saved or loaded. */
export interface StateChange extends SavedState {
  /** True when `log` replaces the stored log. Otherwise it is appended to it, byte for byte. */
  replacesLog: boolean;
}

/**
 * One patient's state in one stage. It reads no clock and no socket, so the same records give the same outputs.
 * Records of `clinical-events` have been through `checkMessage`.
 */
export interface PatientState<Input, Output> {
  /**
   * Applies one record and emits what follows from it. A `routine` output changes no alert: `recall` would learn nothing
   * from it, and its commit may wait for others.
   */
  step(record: Input, emit: (output: Output, routine?: boolean) => void): void;

  /** Applies a record whose outputs were published before a restart. */
  catchUp(record: Input): void;

  /**
   * Present where a stage `recalls`. After catching up, it is given each record that was published on the stage's
   * output topic since the snapshot, in order. Repeats, and other stages' records, do no harm.
   */
  recall?(published: Output): void;

  /**
   * True when `record` reaches back to history that `save` let go of. The runner then loads the state anew, from the
   * stored log with all later changes. A state that was just loaded, or never saved, holds its whole history.
   */
  needsLog?(record: Input): boolean;

  /** Says that records before the next one may have been lost: the state is gone, and the input log is cut short. */
  markHistoryLost?(): void;

  /** Each change is returned once, so the caller must store all of them, in order. */
  save(): StateChange;

  /** True when, after the stage's `keepMs` with no record, a new state would act just as this one. */
  isSettled(): boolean;

  /** How much longer than `keepMs` that takes for this state. */
  extraKeepMs?(): number;
}

/** A worker: a deterministic step from a patient's state and a record to outputs. */
export interface Stage<In extends Topic = Topic, Out extends Topic = Topic> {
  readonly name: string;
  readonly input: In;
  readonly output: Out;
  /** Whether its states have `recall`, as those do that must know what was really published. */
  readonly recalls: boolean;
  /** A settled state may be deleted once it has had no record for this long. */
  readonly keepMs: number;
  /** Starts a patient's state, or loads it. */
  open(patient: string, saved?: SavedState): PatientState<TopicRecords[In], TopicRecords[Out]>;
  /** Running totals for metrics, by name. They hold no patient data. */
  counters?(): Record<string, number>;
}
