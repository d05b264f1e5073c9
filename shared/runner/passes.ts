import type { Logger } from 'pino';
import type { ClinicalMessage } from '../../schemas/records';
import type { Topic, TopicRecords } from '../../schemas/topics';
import { messageOf } from '../errors';
import { checkMessage, patientFault } from '../events/check';
import type { RunnerContext } from '../service';
import type { Stage } from '../stage/stage';
import { type FetchedRecords, keyAt, MAX_VALUE_BYTES, valueAt } from '../transport/records';
import { type Codec, Undecodable } from '../wire/codec';
import type { Committer } from './committer';

export type AnyRecord = TopicRecords[Topic];
export type PatientRecord = AnyRecord & { patient: string };
export type State = ReturnType<Stage['open']>;

/** One way of taking a batch through patients' states. */
export interface Pass {
  codec: Codec<AnyRecord>;
  /** Undefined for a record that no state is to see. */
  decode(batch: FetchedRecords, index: number): PatientRecord | undefined;
  needsLog(state: State, record: PatientRecord): boolean;
  /** Adds what it emits to `emitted`, where that is given. */
  apply(state: State, record: PatientRecord, timestamp: number, emitted: AnyRecord[] | undefined): void;
  failed?(batch: FetchedRecords, index: number, record: PatientRecord, error: unknown): void;
  /** The record's patient belongs to the partition `home`, whose worker holds the state. */
  misplaced?(batch: FetchedRecords, index: number, record: PatientRecord, home: number): void;
  /** How to repeat this pass without its effects, where it has any. */
  again?: Pass;
}

/** Where an error arose, without its message, which may quote a record. */
export function framesOf(error: unknown): string[] {
  if (!(error instanceof Error)) return [];
  const frames = (error.stack ?? '').replace(error.message, '').split('\n');
  return frames.filter((line) => line.startsWith('    at ')).map((line) => line.trim());
}

/** Decodes and checks records. A message that is refused in part still gives its good events. */
function decoder(topic: Topic, codec: Codec<AnyRecord>, refuse: (reason: string) => void): Pass['decode'] {
  const checks = topic === 'clinical-events';
  return (batch, index) => {
    const record = codec.decode(batch, index);
    if (record instanceof Undecodable) {
      refuse(record.reason);
      return undefined;
    }
    const fault = patientFault(record.patient ?? '');
    if (fault !== null) {
      refuse(fault);
      return undefined;
    }
    if (!checks) return record as PatientRecord;
    try {
      const message = checkMessage(record as ClinicalMessage, refuse);
      return message.events.length > 0 ? message : undefined;
    } catch (error) {
      refuse(`events: could not be checked: ${messageOf(error)}`);
      return undefined;
    }
  };
}

const silently = (): void => undefined;
const needsLog: Pass['needsLog'] = (state, record) => state.needsLog?.(record) === true;

/** For input whose outputs and dead letters are already published. */
export function catchUpPass({ input }: Stage, { wire }: RunnerContext): Pass {
  return {
    codec: wire[input],
    decode: decoder(input, wire[input], silently),
    needsLog,
    apply: (state, record) => state.catchUp(record),
  };
}

/** For the stage's own output topic. */
export function recallPass({ output }: Stage, { wire }: RunnerContext): Pass {
  return {
    codec: wire[output],
    decode: decoder(output, wire[output], silently),
    needsLog: () => false,
    apply: (state, record) => state.recall?.(record),
  };
}

export interface LiveOptions {
  partition: number;
  committer: Committer;
  forwards: boolean;
  log: Logger;
}

/** For new input: outputs go to the next commit, and refusals to `dead-letters` before it. */
export function livePass(stage: Stage, context: RunnerContext, options: LiveOptions): Pass {
  const { partition, committer, forwards, log } = options;
  const source = stage.input;
  const outputCodec: Codec<AnyRecord> = context.wire[stage.output];
  const reasons: string[] = [];
  const codec: Codec<AnyRecord> = context.wire[source];
  const decode = decoder(source, codec, (reason) => reasons.push(reason));

  function deadLetter(batch: FetchedRecords, index: number, patient: string | null, reason: string): void {
    const position = `${partition}:${batch.offsets[index]}`;
    const bytes = valueAt(batch, index);
    committer.waitFor(
      context.sendDeadLetter({ id: `${source}:${position}`, source, position, patient, reason, bytes }),
    );
  }

  let key = '';
  let entered = 0;
  let kept: AnyRecord[] | undefined;
  function emit(output: AnyRecord, routine = false): void {
    const { outputs } = committer;
    const before = outputs.size;
    outputs.add(key, output, outputCodec, entered);
    if (!routine) {
      kept?.push(output);
      committer.isUrgent = true;
    }
    if (outputs.size - before > MAX_VALUE_BYTES) throw new RangeError('its output is too large for the log');
  }

  return {
    codec,
    decode(batch, index) {
      const record = decode(batch, index);
      if (reasons.length > 0) {
        deadLetter(batch, index, record?.patient ?? keyAt(batch, index), reasons.splice(0).join('; '));
      }
      return record;
    },
    needsLog,
    apply(state, record, timestamp, emitted) {
      const { outputs } = committer;
      const { count, size } = outputs;
      const keptBefore = emitted?.length ?? 0;
      key = record.patient;
      entered = timestamp;
      kept = emitted;
      try {
        state.step(record, emit);
      } catch (error) {
        if (emitted) emitted.length = keptBefore;
        outputs.count = count;
        outputs.size = size;
        throw error;
      }
    },
    failed(batch, index, record, error) {
      log.error({ offset: batch.offsets[index], frames: framesOf(error) }, 'a record made the stage fail');
      deadLetter(batch, index, record.patient, `the stage ${stage.name} failed on it: ${messageOf(error)}`);
    },
    misplaced(batch, index, record, home) {
      const reason =
        `key: this patient belongs in partition ${home}. Key each record by its patient, and partition with murmur2 ` +
        `as Kafka's Java client does.${source === 'clinical-events' ? ' critical-results sends a copy there.' : ''}`;
      deadLetter(batch, index, record.patient, reason);
      if (!forwards) return;
      committer.waitFor(context.transport.publish(source, record.patient, codec.encode(record)));
    },
    again: catchUpPass(stage, context),
  };
}
