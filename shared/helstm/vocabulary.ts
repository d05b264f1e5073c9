import { z } from 'zod';

export const inputSchema = z
  .object({
    type: z.string(),
    /** Each frequent category of a type is an input of its own. */
    category: z.string().nullable(),
    /** Training quantiles of the number, rising, with the normal score of each. Empty where it had no numbers. */
    values: z.array(z.number()),
    scores: z.array(z.number().min(-3).max(3)),
  })
  .refine(({ values, scores }) => values.length === scores.length, 'values and scores must be as many');

/** One kind of event that a model reads. */
export type Input = z.infer<typeof inputSchema>;

/** Turns events into what the network reads: an input's index and a normal score. */
export class Vocabulary {
  private readonly byType = new Map<string, number>();
  private readonly byCategory = new Map<string, Map<string, number>>();
  private readonly starts: Int32Array;
  private readonly values: Float64Array;
  private readonly scores: Float64Array;

  constructor(readonly inputs: readonly Input[]) {
    this.starts = new Int32Array(inputs.length + 1);
    inputs.forEach(({ type, category, values }, index) => {
      if (category === null) this.byType.set(type, index);
      else this.byCategory.set(type, (this.byCategory.get(type) ?? new Map<string, number>()).set(category, index));
      this.starts[index + 1] = this.starts[index] + values.length;
    });
    this.values = Float64Array.from(inputs.flatMap(({ values }) => values));
    this.scores = Float64Array.from(inputs.flatMap(({ scores }) => scores));
  }

  /** −1 for an event that the model does not read. That includes a measurement whose number (NaN) is missing. */
  indexOf(type: string, category: string | null, number: number): number {
    const index = (category === null ? undefined : this.byCategory.get(type)?.get(category)) ?? this.byType.get(type);
    if (index === undefined) return -1;
    const needsNumber = this.starts[index + 1] > this.starts[index] && this.inputs[index].category === null;
    return Number.isNaN(number) && needsNumber ? -1 : index;
  }

  /** Interpolates between the input's quantiles, and holds the score level beyond them. */
  scoreOf(index: number, number: number): number {
    const { values, scores } = this;
    let low = this.starts[index];
    let high = this.starts[index + 1] - 1;
    if (high < low || Number.isNaN(number)) return 0;
    if (number <= values[low]) return scores[low];
    if (number >= values[high]) return scores[high];
    while (high - low > 1) {
      const middle = (low + high) >>> 1;
      if (values[middle] <= number) low = middle;
      else high = middle;
    }
    return scores[low] + ((scores[high] - scores[low]) * (number - values[low])) / (values[high] - values[low]);
  }
}
