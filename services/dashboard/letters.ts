import type { DeadLetter } from '../../schemas/records';
import type { Status } from '../../shared/client/api';
import { DAY_MS } from '../../shared/time';
import type { Store, Table } from './store';

const REMEMBERED = 50_000;
const LISTED = 20;

type Listed = Status['deadLetters']['newest'][number];

/** The recent dead letters. Each counts once, however many stages refused its message. */
export class Letters {
  /** Where and when the first copy of each entered the log. All copies share a partition. */
  private readonly firsts: Table<{ offset: number; logged: number }>;
  private readonly listed: Table<Listed[]>;

  constructor(store: Store) {
    this.firsts = store.table('letters');
    this.listed = store.table('listed-letters');
  }

  take({ id, source, patient, reason }: DeadLetter, offset: number, logged: number): void {
    const { rows } = this.firsts;
    if (rows.has(id)) return;
    this.firsts.set(id, { offset, logged });
    if (rows.size > 2 * REMEMBERED) {
      const oldestFirst = [...rows].sort(([, a], [, b]) => a.logged - b.logged);
      for (const [old] of oldestFirst.slice(0, REMEMBERED)) this.firsts.delete(old);
    }
    const letter = { id, source, patient, reason, time: new Date(logged).toISOString() };
    this.listed.set('', [letter, ...this.newest()].slice(0, LISTED));
  }

  isCopy(id: string, offset: number): boolean {
    return (this.firsts.rows.get(id)?.offset ?? offset) < offset;
  }

  summary(now: number): Status['deadLetters'] {
    let lastDay = 0;
    for (const { logged } of this.firsts.rows.values()) if (now - logged < DAY_MS) lastDay++;
    return { lastDay, newest: this.newest() };
  }

  private newest(): Listed[] {
    return this.listed.rows.get('') ?? [];
  }
}
