const LEAST_BIN_SHARE = 0.05;

export interface Point {
  value: number;
  /** For each outcome 1, 0 or NaN. */
  labels: readonly number[];
}

/**
 * Where a decision tree (CART) cuts one variable, rising. It always makes the split that lowers Gini impurity most,
 * summed over the outcomes, until it has `bins` leaves.
 */
export function cartCuts(points: readonly Point[], bins: number): number[] {
  const sorted = points.toSorted((a, b) => a.value - b.value);
  const least = Math.max(1, Math.ceil(LEAST_BIN_SHARE * sorted.length));
  // For each outcome, how many of the first so many points have a label, and how many have the outcome.
  const sums = (sorted.at(0)?.labels ?? []).map((_, k) => {
    const [labelled, positive] = [[0], [0]];
    sorted.forEach(({ labels }, at) => {
      labelled.push(labelled[at] + Number(!Number.isNaN(labels[k])));
      positive.push(positive[at] + Number(labels[k] === 1));
    });
    return { labelled, positive };
  });
  const impurity = (from: number, to: number): number =>
    sums.reduce((sum, { labelled, positive }) => {
      const [count, hits] = [labelled[to] - labelled[from], positive[to] - positive[from]];
      return sum + (count && (hits * (count - hits)) / count);
    }, 0);

  const edges = [0, sorted.length];
  while (edges.length <= bins) {
    let best = { gain: 1e-9, leaf: 0, at: 0 };
    for (let leaf = 1; leaf < edges.length; leaf++) {
      const [from, to] = [edges[leaf - 1], edges[leaf]];
      for (let at = from + least; at <= to - least; at++) {
        if (sorted[at].value === sorted[at - 1].value) continue;
        const gain = impurity(from, to) - impurity(from, at) - impurity(at, to);
        if (gain > best.gain) best = { gain, leaf, at };
      }
    }
    if (best.leaf === 0) break;
    edges.splice(best.leaf, 0, best.at);
  }
  return edges.slice(1, -1).map((at) => (sorted[at - 1].value + sorted[at].value) / 2);
}
