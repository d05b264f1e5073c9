import type { ClinicalEvent, ClinicalMessage } from '../../../schemas/records';
import { UserError } from '../../errors';
import { MAX_EVENTS_PER_MESSAGE } from '../../events/check';
import { detached } from '../../memoize';
import type { PatientHistory } from '../history';
import type { DiskSort } from './disk';
import { BY_TIME, CONTINUES_MESSAGE, NEXT, OPENS_MESSAGE, Packer, SIZE, Words, wordsAtMost } from './packing';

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

/** A patient's events in memory, each linked to the next. */
interface Chain {
  first: number;
  last: number;
  words: number;
}

class PackedSorter implements Sorter {
  private readonly packer = new Packer();
  private readonly chains = new Map<string, Chain>();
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
    this.memory = this.memory.holding(start + wordsAtMost(event));
    const size = this.packer.pack(this.memory, start, event, known, joining);
    this.used += size;
    if (known > this.latest) this.latest = known;

    const chain = this.chains.get(patient);
    if (chain === undefined) this.chains.set(detached(patient), { first: start, last: start, words: size });
    else {
      this.memory.words[chain.last + NEXT] = start;
      chain.last = start;
      chain.words += size;
    }
  }

  addMessage({ patient, known, events }: ClinicalMessage): void {
    events.forEach((event, index) => this.add(patient, known, event, index === 0 ? OPENS_MESSAGE : CONTINUES_MESSAGE));
  }

  readonly pause = async (): Promise<void> => {
    if (this.used >= this.memoryWords || this.chains.size >= MAX_PATIENTS_IN_MEMORY) await this.spill();
  };

  private async spill(): Promise<void> {
    this.disk ??= await (await import('./disk')).DiskSort.open();
    for (const [patient, chain] of this.chains) {
      this.gather(patient, chain);
      this.disk.add(patient, this.gathered.bytes.subarray(0, chain.words * 4));
    }
    this.chains.clear();
    this.used = 0;
  }

  async *patients(): AsyncGenerator<PatientHistory> {
    if (this.disk === undefined) {
      for (const [patient, chain] of [...this.chains].sort(([a], [b]) => (a < b ? -1 : 1))) {
        this.gather(patient, chain);
        yield this.history(patient, chain.words);
      }
      return;
    }
    await this.spill();
    this.memory = new Words(0);
    for await (const [patient, pieces] of this.disk.patients()) {
      const words = pieces.reduce((sum, piece) => sum + piece.length / 4, 0);
      this.reserve(patient, words);
      let at = 0;
      for (const piece of pieces) {
        this.gathered.bytes.set(piece, at);
        at += piece.length;
      }
      yield this.history(patient, words);
    }
  }

  private reserve(patient: string, words: number): void {
    if (words * 4 > MAX_PATIENT_BYTES) {
      throw new UserError(`patient ${patient} has over 128 MB of events; check that the ids tell patients apart`);
    }
    this.gathered = this.gathered.holding(words);
  }

  private gather(patient: string, chain: Chain): void {
    this.reserve(patient, chain.words);
    const from = this.memory.words;
    const into = this.gathered.words;
    for (let start = chain.first, at = 0; at < chain.words; start = from[start + NEXT]) {
      for (let word = start, end = start + from[start + SIZE]; word < end; word++) into[at++] = from[word];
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

function split({ patient, known, events }: ClinicalMessage): ClinicalMessage[] {
  return Array.from({ length: Math.ceil(events.length / MAX_EVENTS_PER_MESSAGE) }, (_, part) => ({
    patient,
    known,
    events: events.slice(part * MAX_EVENTS_PER_MESSAGE, (part + 1) * MAX_EVENTS_PER_MESSAGE),
  }));
}
