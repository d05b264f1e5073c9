import type { Topic, TopicRecords } from '../../schemas/topics';
import type { Records, ValueWriter } from '../transport/records';

/** Why a value cannot be read. It belongs on `dead-letters`. */
export class Undecodable {
  constructor(readonly reason: string) {}
}

/** One topic's records on the wire. */
export interface Codec<Value> extends ValueWriter<Value> {
  encode(value: Value): Buffer;

  /**
   * Fetches the writer schemas that a batch names and this process has not seen. Await it before decoding the batch.
   * While the registry is down it waits, and it rejects only when `signal` aborts.
   */
  prepare(records: Records, signal?: AbortSignal): Promise<void>;

  /** The same for all records of a patient, and cheap. Undefined where the patient cannot be found without decoding. */
  patientHash(records: Records, index: number): number | undefined;

  /** The result shares no memory with the batch. */
  decode(records: Records, index: number): Value | Undecodable;
}

export type Wire = { readonly [Name in Topic]: Codec<TopicRecords[Name]> };
