// A linear-chain conditional random field. With T tags, `emissions` is [steps, T] and `transitions` is [T + 1, T + 1],
// from row to column. The tag T stands for the boundary before the first step and after the last.

type Scores = ArrayLike<number>;

function logSumExp(count: number, term: (index: number) => number): number {
  let greatest = -Infinity;
  for (let index = 0; index < count; index++) greatest = Math.max(greatest, term(index));
  let sum = 0;
  for (let index = 0; index < count; index++) sum += Math.exp(term(index) - greatest);
  return greatest + Math.log(sum);
}

/** −log P(gold), by the forward-backward algorithm. It adds the gradients to `dEmissions` and `dTransitions`. */
export function pathLoss(
  emissions: Scores,
  transitions: Scores,
  gold: readonly number[],
  dEmissions: Float32Array,
  dTransitions: Float32Array,
): number {
  const tags = Math.sqrt(transitions.length) - 1;
  const steps = gold.length;
  const move = (from: number, to: number): number => from * (tags + 1) + to;
  const before = new Float64Array(steps * tags);
  const after = new Float64Array(steps * tags);
  for (let step = 0, back = steps - 1; step < steps; step++, back--) {
    for (let tag = 0; tag < tags; tag++) {
      const arriving = (from: number): number => before[(step - 1) * tags + from] + transitions[move(from, tag)];
      const leaving = (to: number): number =>
        transitions[move(tag, to)] + emissions[(back + 1) * tags + to] + after[(back + 1) * tags + to];
      before[step * tags + tag] =
        emissions[step * tags + tag] + (step === 0 ? transitions[move(tags, tag)] : logSumExp(tags, arriving));
      after[back * tags + tag] = step === 0 ? transitions[move(tag, tags)] : logSumExp(tags, leaving);
    }
  }
  const total = logSumExp(tags, (tag) => before[tag] + after[tag]);

  // The gradient is each feature's expected count, less its count on the gold path.
  for (let step = 0; step < steps; step++) {
    for (let tag = 0, at = step * tags; tag < tags; tag++, at++) {
      const marginal = Math.exp(before[at] + after[at] - total);
      dEmissions[at] += marginal;
      if (step === steps - 1) dTransitions[move(tag, tags)] += marginal;
      if (step === 0) dTransitions[move(tags, tag)] += marginal;
      for (let from = 0; step > 0 && from < tags; from++) {
        const through = before[(step - 1) * tags + from] + transitions[move(from, tag)] + emissions[at] + after[at];
        dTransitions[move(from, tag)] += Math.exp(through - total);
      }
    }
  }
  let score = 0;
  [...gold, tags].forEach((tag, step) => {
    const taken = move(step === 0 ? tags : gold[step - 1], tag);
    score += transitions[taken] + (step < steps ? emissions[step * tags + tag] : 0);
    dTransitions[taken]--;
    if (step < steps) dEmissions[step * tags + tag]--;
  });
  return total - score;
}

/** The likeliest tags, by Viterbi's algorithm. */
export function bestPath(emissions: Scores, transitions: Scores, steps: number): number[] {
  const tags = Math.sqrt(transitions.length) - 1;
  let scores = Array.from({ length: tags + 1 }, (_, tag) => (tag === tags ? 0 : -Infinity));
  const origins: number[][] = [];
  for (let step = 0; step <= steps; step++) {
    const previous = scores;
    const origin: number[] = [];
    scores = previous.map((_, tag) => {
      const arrivals = previous.map((score, from) => score + transitions[from * (tags + 1) + tag]);
      origin[tag] = arrivals.indexOf(Math.max(...arrivals));
      return tag === tags || step === steps ? -Infinity : arrivals[origin[tag]] + emissions[step * tags + tag];
    });
    origins.push(origin);
  }
  const path: number[] = [];
  for (let step = steps, tag = tags; step > 0; step--) path.push((tag = origins[step][tag]));
  return path.reverse();
}
