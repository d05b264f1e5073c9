import type { ClinicalEvent, ClinicalMessage } from '../../../schemas/records';
import { UserError } from '../../errors';
import { MAX_EVENTS_PER_MESSAGE } from '../../events/check';
import { detached } from '../../memoize';
import type { PatientHistory } from '../history';
import type { DiskSort } from './disk';
import { BY_TIME, CONTINUES_MESSAGE, OPENS_MESSAGE, OWNER, Packer, SIZE, Words, wordsAtMost } from './packing';

/** About two million events. Only what is larger goes to disk. */
const MEMORY_BYTES = 80 << 20;
const MAX_PATIENTS_IN_MEMORY = 200_000;
/** About three million events. A patient's history is held whole. */
const MAX_PATIENT_BYTES = 128 << 20;

/** Takes checked events in any order. */
export interface Sorter {
  /**
   * Events that share a patient and a known time form one message. An event whose `known` and `time` are NaN, because
   * its row had no readable time, is given the patient's latest known time.
   */
  add(patient: string, known: number, event: ClinicalEvent): void;
  /** Keeps a message whole and apart. Messages with equal known times keep their order. */
  addMessage(message: ClinicalMessage): void;
  /** Moves events to disk when memory is full. Await it every few thousand events. */
  readonly pause: () => Promise<void>;
}

/** Runs `fill`, then yields each patient's messages in the order in which they became known, in bounded memory. */
export async function* sortByPatient(
  fill: (sorter: Sorter) => Promise<void>,
  memoryBytes = MEMORY_BYTES,
): AsyncGenerator<PatientHistory> {
  const sorter = new PackedSorter(memoryBytes / 4);
  try {
    await fill(sorter);
    yield* sorter.patients();
  } finally {
    sorter.close();
  }
}

/** A patient's share of the events in memory. */
interface Share {
  index: number;
  events: number;
  words: number;
}

class PackedSorter implements Sorter {
  private readonly packer = new Packer();
  private readonly shares = new Map<string, Share>();
  private memory: Words;
  private used = 0;
  private gathered = new Words(0);
  private disk: DiskSort | undefined;
  private latest = -Infinity;

  constructor(private readonly memoryWords: number) {
    // Pages that are never written cost nothing, and the margin takes what comes between two pauses.
    this.memory = new Words(memoryWords * 1.25);
  }

  add(patient: string, known: number, event: ClinicalEvent, joining = BY_TIME): void {
    const start = this.used;
    const needed = start + wordsAtMost(event);
    if (needed > this.memory.words.length) this.memory = this.memory.holding(needed);
    const size = this.packer.pack(this.memory, start, event, known, joining);
    this.used += size;
    if (known > this.latest) this.latest = known;

    let share = this.shares.get(patient);
    if (share === undefined)
      this.shares.set(detached(patient), (share = { index: this.shares.size, events: 0, words: 0 }));
    this.memory.words[start + OWNER] = share.index;
    share.events++;
    share.words += size;
  }

  addMessage({ patient, known, events }: ClinicalMessage): void {
    events.forEach((event, index) => this.add(patient, known, event, index === 0 ? OPENS_MESSAGE : CONTINUES_MESSAGE));
  }

  readonly pause = async (): Promise<void> => {
    if (this.used >= this.memoryWords || this.shares.size >= MAX_PATIENTS_IN_MEMORY) await this.spill();
  };

  private async spill(): Promise<void> {
    this.disk ??= await (await import('./disk')).DiskSort.open();
    for (const [patient, words] of this.gather()) this.disk.add(patient, this.gathered.bytes.subarray(0, words * 4));
    this.shares.clear();
    this.used = 0;
  }

  async *patients(): AsyncGenerator<PatientHistory> {
    if (this.disk === undefined) {
      for (const [patient, words] of this.gather()) yield this.history(patient, words);
      return;
    }
    await this.spill();
    this.memory = new Words(0);
    for await (const [patient, pieces] of this.disk.patients()) {
      const words = pieces.reduce((sum, piece) => sum + piece.length / 4, 0);
      this.reserve(patient, words);
      this.disk.read(pieces, this.gathered.bytes);
      yield this.history(patient, words);
    }
  }

  private reserve(patient: string, words: number): void {
    if (words * 4 > MAX_PATIENT_BYTES) {
      throw new UserError(`patient ${patient} has over 128 MB of events; check that the ids tell patients apart`);
    }
    this.gathered = this.gathered.holding(words);
  }

  /** Copies one patient's events after another into `gathered`, and yields the patient and their size in words. */
  private *gather(): Generator<[patient: string, words: number]> {
    const from = this.memory.words;
    // A counting sort: once `starts` is filled, `ends` has the end of each patient's part of it.
    const ends = new Uint32Array(this.shares.size);
    let total = 0;
    for (const { index, events } of this.shares.values()) {
      ends[index] = total;
      total += events;
    }
    const starts = new Uint32Array(total);
    for (let start = 0; start < this.used; start += from[start + SIZE]) starts[ends[from[start + OWNER]]++] = start;

    for (const [patient, { index, events, words }] of [...this.shares].sort(([a], [b]) => (a < b ? -1 : 1))) {
      this.reserve(patient, words);
      copyEvents(from, starts.subarray(ends[index] - events, ends[index]), this.gathered.words);
      yield [patient, words];
    }
  }

  private history(patient: string, words: number): PatientHistory {
    const all = this.packer.unpack(this.gathered, words, patient);
    const messages = all.filter(({ known }) => !Number.isNaN(known)).sort((a, b) => a.known - b.known);
    const known = messages.at(-1)?.known ?? this.latest;
    if (messages.length < all.length && Number.isFinite(known)) {
      const timeless = all.filter((message) => Number.isNaN(message.known)).flatMap(({ events }) => events);
      messages.push({ patient, known, events: timeless.map((event) => ({ ...event, time: known })) });
    }
    const oversize = messages.some(({ events }) => events.length > MAX_EVENTS_PER_MESSAGE);
    return { patient, messages: oversize ? messages.flatMap(split) : messages, outcomes: [] };
  }

  close(): void {
    this.disk?.close();
  }
}

function copyEvents(from: Uint32Array, starts: Uint32Array, into: Uint32Array): void {
  let at = 0;
  for (const start of starts) {
    for (let word = start, end = start + from[start + SIZE]; word < end; word++) into[at++] = from[word];
  }
}

/** In time order, as each event of an export that lists the newest first would move all the others along. */
function split({ patient, known, events }: ClinicalMessage): ClinicalMessage[] {
  if (events.length > MAX_EVENTS_PER_MESSAGE) events.sort((a, b) => a.time - b.time);
  return Array.from({ length: Math.ceil(events.length / MAX_EVENTS_PER_MESSAGE) }, (_, part) => ({
    patient,
    known,
    events: events.slice(part * MAX_EVENTS_PER_MESSAGE, (part + 1) * MAX_EVENTS_PER_MESSAGE),
  }));
}
