import { UNREADABLE_POTASSIUM } from '../../events/event';
import type { Random } from '../../random';
import { termOf } from '../../terminology/lookup';
import { outcomeTest } from '../../terminology/outcome-codes';
import { normalScores } from '../normal-scores';
import type { Input } from '../vocabulary';

const SAMPLE_VALUES = 4096;

/** A type, or a type with one category, as the training data has it. */
interface Kind {
  type: string;
  category: string | null;
  events: number;
  /** How many patients have it, and how many of those have an outcome. One patient's words must not reach a model. */
  patients: number;
  labelledPatients: number;
  lastPatient: number;
  numbers: number;
  /** An even sample of its numbers. */
  sample: number[];
}

/** A model lists some of each input's values, and a type that we do not know may hold record numbers. */
const blurred = (number: number): number => Number(number.toPrecision(4));

/** Counts the kinds of event in the training data, to choose a model's inputs. */
export class Census {
  readonly kinds: Kind[] = [];
  private readonly indices = new Map<string, number>();

  constructor(private readonly random: Random) {}

  /** Counts one event of the patient numbered `patient`, and returns its kind's index. */
  count(type: string, category: string | null, number: number | null, patient: number, labelled: boolean): number {
    const key = category === null ? type : `${type}\n${category}`;
    let index = this.indices.get(key);
    if (index === undefined) {
      index =
        this.kinds.push({
          type,
          category,
          events: 0,
          patients: 0,
          labelledPatients: 0,
          lastPatient: -1,
          numbers: 0,
          sample: [],
        }) - 1;
      this.indices.set(key, index);
    }
    const kind = this.kinds[index];
    kind.events++;
    if (kind.lastPatient !== patient) {
      kind.patients++;
      kind.labelledPatients += Number(labelled);
    }
    kind.lastPatient = patient;
    if (number !== null) {
      const slot = kind.numbers++ < SAMPLE_VALUES ? kind.sample.length : this.random.below(kind.numbers);
      if (slot < SAMPLE_VALUES) kind.sample[slot] = number;
    }
    return index;
  }

  /**
   * The frequent kinds, those that most patients have first. Where any stays have an outcome, only they count, as nothing
   * would teach the model what another kind means for mortality.
   */
  inputs(leastStays: number, mostInputs: number): Input[] {
    const counted = this.kinds.some(({ labelledPatients }) => labelledPatients > 0) ? 'labelledPatients' : 'patients';
    const isOutcome = outcomeTest();
    return this.kinds
      .filter(({ type, category }) => termOf(type) !== null || !(isOutcome(type) || isOutcome(category ?? '')))
      .filter((kind) => kind.type !== UNREADABLE_POTASSIUM && kind[counted] >= leastStays)
      .sort((a, b) => b[counted] - a[counted] || b.events - a.events)
      .slice(0, mostInputs)
      .map(({ type, category, events, numbers, sample }) => ({
        type,
        category,
        ...normalScores(numbers <= events / 2 ? [] : termOf(type) === null ? sample.map(blurred) : sample),
      }));
  }
}
