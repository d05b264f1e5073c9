import type * as avro from '../../schemas/records';
import type { Topic, TopicRecords } from '../../schemas/topics';

type TimeField = 'time' | 'known' | 'began' | 'issued' | 'until';

/** A record as `tail` and the HTTP port print it: times in ISO 8601, and bytes in base64. */
export type Json<Value> = Value extends Uint8Array
  ? string
  : Value extends (infer Item)[]
    ? Json<Item>[]
    : Value extends object
      ? {
          [Field in keyof Value]: Field extends TimeField ? Exclude<Value[Field], number> | string : Json<Value[Field]>;
        }
      : Value;

export type Alert = Json<avro.Alert>;
export type AlertAction = Json<avro.AlertAction>;
export type Assessment = Json<avro.Assessment>;
export type Referral = Json<avro.Referral>;
export type Reason = Json<avro.Reason>;
export type RiskScore = Json<avro.RiskScore>;

/** One record of a subscription. */
export type TopicEvent<Name extends Topic = Topic> = {
  [Each in Name]: {
    topic: Each;
    record: Json<TopicRecords[Each]>;
    /** Give it as `after` to go on from here. */
    id: string;
    /** The record is older than the server's `--delayed-minutes`, as after an outage. */
    delayed: boolean;
  };
}[Name];
