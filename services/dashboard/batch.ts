import { jsonPrinter } from '../../schemas/json';
import { type Topic, type TopicRecords, TOPICS } from '../../schemas/topics';
import type { Json } from '../../shared/client/records';
import type { FetchedRecords } from '../../shared/transport/records';
import { type Codec, Undecodable } from '../../shared/wire/codec';

const printers = Object.fromEntries(TOPICS.map((topic) => [topic, jsonPrinter(topic)])) as {
  [Name in Topic]: (record: TopicRecords[Name]) => string;
};

export function toJson<Name extends Topic>(topic: Name, record: TopicRecords[Name]): Json<TopicRecords[Name]> {
  return JSON.parse(printers[topic](record)) as Json<TopicRecords[Name]>;
}

/** Records that are decoded and printed on demand, and once however many subscribers there are. */
export class Batch<Name extends Topic = Topic> {
  private readonly decoded: (TopicRecords[Name] | null | undefined)[] = [];
  private readonly lines: (string | null | undefined)[] = [];

  constructor(
    readonly topic: Name,
    /** The offset that it was read from. */
    readonly from: number,
    readonly records: FetchedRecords,
    private readonly codec: Codec<TopicRecords[Name]>,
  ) {}

  /** Null where the record cannot be read. */
  record(index: number): TopicRecords[Name] | null {
    const known = this.decoded[index];
    if (known !== undefined) return known;
    const record = this.codec.decode(this.records, index);
    return (this.decoded[index] = record instanceof Undecodable ? null : record);
  }

  /** The line that `tail` prints. Null where the record cannot be read, or holds a time that no date can show. */
  line(index: number): string | null {
    if (this.lines[index] !== undefined) return this.lines[index];
    const record = this.record(index);
    try {
      return (this.lines[index] = record && printers[this.topic](record));
    } catch {
      return (this.lines[index] = null);
    }
  }
}
