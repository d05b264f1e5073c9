import type { Database } from 'lmdb';
import type { TopicRecords } from '../../schemas/topics';
import { DAY_MS } from '../../shared/time';
import { type FetchedRecords, keyAt, RecordsBuilder, valueAt } from '../../shared/transport/records';
import { type Codec, Undecodable } from '../../shared/wire/codec';
import { digest, type Store, type Stored } from './store';

const KEPT_DAYS = 4;
/** Bounds the work of one patient's page, where a monitor sends every second. */
const MAX_READ_BYTES = 8 * 1024 * 1024;
/** Keeps each checkpoint short. */
const MAX_PRUNED = 5000;

type Key = [day: number, patient: string, offset: number];

/**
 * One topic's last few days, on disk and by patient, for the patient's page. Records are kept as they came, and decoded
 * only when someone looks.
 */
export class RecentRecords<Name extends 'clinical-events' | 'risk-scores'> implements Stored {
  unsavedBytes = 0;
  private unsaved = new Map<string, { offset: number; values: Buffer[] }>();
  private readonly database: Database<Buffer[], Key>;

  constructor(
    store: Store,
    topic: Name,
    private readonly codec: Codec<TopicRecords[Name]>,
  ) {
    this.database = store.database.openDB(store.nameOf(topic), {});
    store.add(this);
  }

  add(records: FetchedRecords): void {
    const oldest = Date.now() - KEPT_DAYS * DAY_MS;
    for (let index = 0; index < records.count; index++) {
      if (records.timestamps[index] < oldest) continue;
      const patient = keyAt(records, index);
      const value = valueAt(records, index);
      if (patient === null || value === null) continue;
      const part = this.unsaved.get(patient);
      if (part) part.values.push(value);
      else this.unsaved.set(patient, { offset: records.offsets[index], values: [value] });
      this.unsavedBytes += value.length;
    }
  }

  /** What is stored of a patient, oldest first. */
  async read(patient: string): Promise<TopicRecords[Name][]> {
    const records = new RecordsBuilder();
    for (const value of [...this.newestFirst(digest(patient))].reverse()) records.addBytes('', value, 0);
    await this.codec.prepare(records);
    return Array.from({ length: records.count }, (_, index) => this.codec.decode(records, index)).filter(
      (record): record is TopicRecords[Name] => !(record instanceof Undecodable) && record.patient === patient,
    );
  }

  write(): undefined {
    const day = today();
    const { unsaved } = this;
    // These serve only the plots, and holding them through a full disk would fill the memory too.
    this.unsaved = new Map();
    this.unsavedBytes = 0;
    for (const [patient, { offset, values }] of unsaved) this.database.putSync([day, digest(patient), offset], values);
    const old = [...this.database.getKeys({ end: [day - KEPT_DAYS], limit: MAX_PRUNED + unsaved.size })];
    for (const key of old) this.database.removeSync(key);
  }

  clear(): void {
    this.database.clearSync();
  }

  private *newestFirst(patient: string): Generator<Buffer> {
    let bytes = 0;
    for (let day = today(); day >= today() - KEPT_DAYS; day--) {
      const range = { start: [day, patient, Number.MAX_SAFE_INTEGER], end: [day, patient], reverse: true };
      for (const { value: values } of this.database.getRange(range)) {
        for (const value of values.toReversed()) {
          if ((bytes += value.length) > MAX_READ_BYTES) return;
          yield value;
        }
      }
    }
  }
}

function today(): number {
  return Math.floor(Date.now() / DAY_MS);
}
