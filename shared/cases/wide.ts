// The linear model that stands beside a risk network.
import { hash } from '../hash';
import { memoize } from '../memoize';
import { type Features, fitLinear, linearLogits } from '../model/linear';
import type { Floats, Parameters } from '../model/safetensors';
import { addText, bucketsOf, rarityOf } from '../text/ngrams';
import { type Case, type Inputs, type Labelled, scorerOf } from './case';
import { isNumeric } from './variables';

const BUCKETS = 2 ** 16;
/** Beside a text's vector of length one. The smaller a feature, the more its weight is held back. */
const SCALES = { bias: 3, category: 0.4, score: 0.2, missing: 0.2 };

export class Wide {
  private readonly scoreOf: ReturnType<typeof scorerOf>;
  private readonly bucketOf = memoize((name) => hash(name) % BUCKETS);
  private readonly ngramsOf = memoize((key) => bucketsOf(key.slice(1), key[0], BUCKETS));

  constructor(private readonly inputs: Inputs) {
    this.scoreOf = scorerOf(inputs);
  }

  fit(cases: readonly Labelled[], freedom: number): Parameters {
    const rarity = rarityOf(
      cases.flatMap((each) => this.textsOf(each)),
      BUCKETS,
    );
    const regression = { buckets: BUCKETS, targets: cases.map(({ labels }) => labels), exclusive: false, freedom };
    return {
      rarity,
      weights: fitLinear(
        cases.map((each) => this.featuresOf(each, rarity)),
        regression,
      ),
    };
  }

  logits(each: Case, { rarity, weights }: Parameters): number[] {
    return linearLogits(this.featuresOf(each, rarity), weights);
  }

  private textsOf({ texts }: Case): Set<number>[] {
    return texts.map((text, field) => this.ngramsOf(String.fromCharCode(field) + text));
  }

  private featuresOf(each: Case, rarity: Floats): Features {
    const features: Features = new Map([[this.bucketOf('bias'), SCALES.bias]]);
    const add = (variable: number, name: string | number, value: number): void => {
      if (value !== 0) features.set(this.bucketOf(`${variable} ${name}`), value);
    };
    each.values.forEach((value, at) => {
      if (value === null) add(at, 'missing', SCALES.missing);
      else if (!isNumeric(this.inputs.variables[at])) add(at, value, SCALES.category);
      else {
        const score = this.scoreOf(at, value);
        add(at, 'score', SCALES.score * score);
        add(at, 'high', SCALES.score * Math.max(score - 0.7, 0));
        add(at, 'low', SCALES.score * Math.max(-score - 0.7, 0));
      }
    });
    for (const text of this.textsOf(each)) addText(features, text, rarity);
    return features;
  }
}
