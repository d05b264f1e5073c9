// A random forest over sets of features, which finds the combinations that a linear model cannot.
import { logit } from '../evaluation/metrics';
import type { Random } from '../random';
import type { Parameters } from './safetensors';

/** The share of all features that a tree may use, and the share of those that one split may. */
const TREE_SHARE = 0.25;
const SPLIT_SHARE = 0.2;
const LEAST_LEAF = 2;
/** These keep the time in step with the rows. */
const MAX_DEPTH = 64;
const MAX_TREE_ROWS = 10_000;
const LEAST_RISK = 0.005;
const LEAF = -1;

export interface Sample {
  /** Each is a whole number below the forest's `features`. */
  has: readonly number[];
  label: number;
}

/** A node is a feature and where to go without it, or else `LEAF` and a risk. With the feature, go to the next node. */
export function fitForest(samples: readonly Sample[], features: number, trees: number, random: Random): Parameters {
  const nodes: number[] = [];
  const [counts, sums] = [new Int32Array(features), new Int32Array(features)];

  /** The one that lowers the Gini impurity most. */
  function bestFeature(rows: Sample[], positives: number): number {
    const present: number[] = [];
    for (const { has, label } of rows) {
      for (const feature of has) {
        if (counts[feature]++ === 0) present.push(feature);
        sums[feature] += label;
      }
    }
    let [best, bestPurity] = [LEAF, positives ** 2 / rows.length];
    for (const feature of present) {
      const [count, sum] = [counts[feature], sums[feature]];
      counts[feature] = sums[feature] = 0;
      if (count < LEAST_LEAF || rows.length - count < LEAST_LEAF || random.uniform() > SPLIT_SHARE) continue;
      const purity = sum ** 2 / count + (positives - sum) ** 2 / (rows.length - count);
      if (purity > bestPurity) [best, bestPurity] = [feature, purity];
    }
    return best;
  }

  function grow(rows: Sample[], depth: number): void {
    const positives = rows.reduce((sum, { label }) => sum + label, 0);
    const isMixed = positives > 0 && positives < rows.length;
    const feature = isMixed && depth < MAX_DEPTH ? bestFeature(rows, positives) : LEAF;
    const end = nodes.push(feature, positives / rows.length);
    if (feature === LEAF) return;
    const sides: Sample[][] = [[], []];
    for (const row of rows) sides[Number(row.has.includes(feature))].push(row);
    grow(sides[1], depth + 1);
    nodes[end - 1] = nodes.length / 2;
    grow(sides[0], depth + 1);
  }

  const roots = Float32Array.from({ length: trees }, () => {
    const root = nodes.length / 2;
    const allowed = new Uint8Array(features).map(() => Number(random.uniform() < TREE_SHARE));
    const rows = random.shuffled(samples).slice(0, MAX_TREE_ROWS);
    grow(
      rows.map(({ has, label }) => ({ has: has.filter((feature) => allowed[feature]), label })),
      0,
    );
    return root;
  });
  return {
    roots: { shape: [trees], values: roots },
    nodes: { shape: [nodes.length / 2, 2], values: Float32Array.from(nodes) },
  };
}

/** `has` holds a 1 at each of the case's features. */
export function forestLogit(has: Uint8Array, { roots, nodes: { values: nodes } }: Parameters): number {
  let sum = 0;
  for (let node of roots.values) {
    while (nodes[2 * node] !== LEAF) node = has[nodes[2 * node]] ? node + 1 : nodes[2 * node + 1];
    sum += nodes[2 * node + 1];
  }
  return logit(LEAST_RISK + ((1 - 2 * LEAST_RISK) * sum) / roots.values.length);
}
