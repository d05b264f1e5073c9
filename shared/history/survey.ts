import type { ClinicalEvent } from '../../schemas/records';
import { termOf } from '../terminology/lookup';
import type { History, Rejection } from './history';

/** More types than any terminology has. Past it, the type column holds something else, and types are not listed. */
const MAX_TYPES = 200_000;

export interface TypeCount {
  type: string;
  label: string | null;
  events: number;
  /** The first unit and value that were seen. */
  unit: string | null;
  example: number | string | null;
}

/** What histories hold, and how much of it a model reads. */
export class Survey {
  patients = 0;
  messages = 0;
  events = 0;
  /** Events that the model reads, and those that shape stays. */
  modelInputs = 0;
  markers = 0;
  outcomes = 0;
  deaths = 0;
  first = Infinity;
  last = -Infinity;
  private readonly types = new Map<string, TypeCount>();
  private readonly units = new Map<string, { unit: string; concept: string; rows: number }>();

  constructor(private readonly isRead: (event: ClinicalEvent) => boolean) {}

  readonly onReject = ({ reason }: Rejection): void => {
    const match = /("(?:[^"\\]|\\.)*") is not a known unit of (\S+)/.exec(reason);
    if (match === null || this.units.size === MAX_TYPES) return;
    const count = this.units.get(match[0]) ?? { unit: JSON.parse(match[1]) as string, concept: match[2], rows: 0 };
    count.rows++;
    this.units.set(match[0], count);
  };

  async add(history: History): Promise<void> {
    for await (const { messages, outcomes } of history.patients()) {
      this.patients++;
      this.messages += messages.length;
      this.outcomes += outcomes.filter(({ died }) => died !== null).length;
      this.deaths += outcomes.filter(({ died }) => died).length;
      for (const { known, events } of messages) {
        this.first = Math.min(this.first, known);
        this.last = Math.max(this.last, known);
        for (const event of events) this.count(event, history);
      }
    }
  }

  private count(event: ClinicalEvent, { labels }: History): void {
    const { type, value } = event;
    this.events++;
    if (termOf(type)?.kind === 'marker') this.markers++;
    else if (this.isRead(event)) this.modelInputs++;
    const count = this.types.get(type);
    if (count) count.events++;
    else if (this.types.size < MAX_TYPES) {
      const example = value.number ?? value.category;
      this.types.set(type, { type, label: labels.get(type) ?? null, events: 1, unit: value.unit, example });
    }
  }

  /** The commonest first. */
  typesFound(mapped: boolean): TypeCount[] {
    return [...this.types.values()]
      .filter(({ type }) => (termOf(type) !== null) === mapped)
      .sort((a, b) => b.events - a.events || (a.type < b.type ? -1 : 1));
  }

  unknownUnits(): { unit: string; concept: string; rows: number }[] {
    return [...this.units.values()].sort((a, b) => b.rows - a.rows);
  }

  /** A mapping file that is valid as it stands, with a null for the user to replace in each entry. */
  starter(top: number): object {
    const codes = this.typesFound(false)
      .slice(0, top)
      .map(({ type, label, events, unit }): [string, object] => {
        const note = [label, unit, `${events} events`].filter((part) => part !== null).join(', ');
        return [type, { concept: null, note }];
      });
    const units = this.unknownUnits()
      .slice(0, top)
      .map(({ unit }): [string, null] => [unit, null]);
    return { version: 1, codes: Object.fromEntries(codes), units: Object.fromEntries(units) };
  }
}
