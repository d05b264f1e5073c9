// The wide model beside a risk network: a regression and forests, on hashed values and n-grams.
import { hash } from '../hash';
import { memoize } from '../memoize';
import { fitForest, forestLogit } from '../model/forest';
import { type Features, fitLinear, linearLogits } from '../model/linear';
import { type Floats, type Parameters, underPrefix, withPrefix } from '../model/safetensors';
import type { Random } from '../random';
import { addText, bucketsOf, rarityOf } from '../text/ngrams';
import { type Case, type Inputs, type Labelled, scorerOf } from './case';
import { isNumeric } from './variables';

const BUCKETS = 2 ** 16;
/** Beside a text's vector of length one. The smaller a feature, the more its weight is held back. */
const SCALES = { bias: 3, category: 0.4, score: 0.2, missing: 0.2 };
/** The normal scores at which a tree may split a number. */
const CUTS = [-1.6, -0.9, -0.3, 0.3, 0.9, 1.6];
const FOREST_SHARE = 0.6;

export class Wide {
  private readonly scoreOf: ReturnType<typeof scorerOf>;
  private readonly bucketOf = memoize((name) => hash(name) % BUCKETS);
  private readonly ngramsOf = memoize((key) => bucketsOf(key.slice(1), key[0], BUCKETS));
  /** The variants of a case that explain it share its texts, which may be too long to remember by their words. */
  private readonly byTexts = new WeakMap<string[], Set<number>[]>();
  private readonly has = new Uint8Array(BUCKETS);

  constructor(private readonly inputs: Inputs) {
    this.scoreOf = scorerOf(inputs);
  }

  fit(cases: readonly Labelled[], freedom: number, trees: number, random: Random): Parameters {
    const rarity = rarityOf(
      cases.flatMap((each) => this.textsOf(each)),
      BUCKETS,
    );
    const regression = { buckets: BUCKETS, targets: cases.map(({ labels }) => labels), exclusive: false, freedom };
    const sets = trees > 0 ? cases.map((each) => [...this.setOf(each)]) : [];
    const forests = (trees > 0 ? cases[0].labels : []).flatMap((_, k) => {
      const samples = cases.flatMap(({ labels }, at) =>
        Number.isNaN(labels[k]) ? [] : { has: sets[at], label: labels[k] },
      );
      return samples.length > 0
        ? Object.entries(withPrefix(`forest.${k}.`, fitForest(samples, BUCKETS, trees, random)))
        : [];
    });
    return {
      ...Object.fromEntries(forests),
      rarity,
      weights: fitLinear(
        cases.map((each) => this.featuresOf(each, rarity)),
        regression,
      ),
    };
  }

  logits(each: Case, parameters: Parameters): number[] {
    const linear = linearLogits(this.featuresOf(each, parameters.rarity), parameters.weights);
    const forests = linear.map((_, k) => underPrefix(`forest.${k}.`, parameters));
    if (!forests.some((forest) => 'roots' in forest)) return linear;
    const has = this.has.fill(0);
    for (const bucket of this.setOf(each)) has[bucket] = 1;
    return linear.map((logit, k) =>
      'roots' in forests[k] ? logit + FOREST_SHARE * (forestLogit(has, forests[k]) - logit) : logit,
    );
  }

  private setOf(each: Case): Set<number> {
    const has = new Set(this.textsOf(each).flatMap((text) => [...text]));
    each.values.forEach((value, at) => {
      if (value === null || !isNumeric(this.inputs.variables[at]))
        has.add(this.bucketOf(`${at} ${value ?? 'missing'}`));
      else {
        const score = this.scoreOf(at, value);
        for (const cut of CUTS) if (score / cut > 1) has.add(this.bucketOf(`${at} past ${cut}`));
      }
    });
    return has;
  }

  private textsOf({ texts }: Case): Set<number>[] {
    const ngrams =
      this.byTexts.get(texts) ?? texts.map((text, field) => this.ngramsOf(String.fromCharCode(field) + text));
    this.byTexts.set(texts, ngrams);
    return ngrams;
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
