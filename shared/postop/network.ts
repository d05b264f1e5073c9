import * as tf from '@tensorflow/tfjs';
import type { Attention } from '../../schemas/records';
import type { Case, Inputs, Labelled } from '../cases/case';
import type { Member, Mention, RiskNetwork } from '../cases/network';
import { isNumeric } from '../cases/variables';
import { clipped } from '../clip';
import { DIAGNOSIS } from '../events/narrative';
import type { Parameters } from '../model/safetensors';
import { chunked, fit, type Trainer } from '../tensorflow/fit';
import {
  attention,
  dense,
  type Dropout,
  filled,
  layerNorm,
  newDense,
  newLayerNorm,
  NO_DROPOUT,
  type Weights,
} from '../tensorflow/layers';
import { labelLoss } from '../tensorflow/loss';
import { rows, valuesOf } from '../tensorflow/ops';
import type { Encoder } from '../text/encoder';
import { cartCuts } from './bins';
import type { PostopRecipe } from './recipe';
import { type FindEntities, PostopTexts } from './texts';

/** However few the rows, an epoch takes about this many steps. */
const LEAST_STEPS = 24;
/** Far more than a list of diagnoses has. Each reason costs a pass over it, while other patients wait. */
const MAX_TEXT_LENGTH = 2000;

/** W: [cases, tokens, tokens] */
const sharesOf = (x: tf.Tensor, weights: Weights): tf.Tensor =>
  attention(dense(x, weights, 'query'), dense(x, weights, 'key'));

/** The paper's model: variables, texts and entities become vectors of one width, which self-attention fuses. */
export class PostopNetwork implements RiskNetwork {
  readonly dropsOutliers = false;
  private readonly texts: PostopTexts;
  /** Which text is the diagnosis, or −1. */
  private readonly diagnosis: number;
  /** Where each variable's tokens begin in the shared vocabulary. The first is for a missing value. */
  private readonly firstTokens = [0];
  private readonly coarse: number;
  private readonly fine: number;

  constructor(
    private readonly inputs: Inputs,
    private readonly recipe: PostopRecipe,
    private readonly encoder: Encoder,
    findEntities: FindEntities,
  ) {
    this.texts = new PostopTexts(encoder, findEntities, recipe.entities);
    this.diagnosis = inputs.texts.findIndex(({ type }) => type === DIAGNOSIS);
    this.coarse = recipe.coarse ? inputs.texts.length : 0;
    this.fine = this.diagnosis < 0 ? 0 : recipe.entities;
    inputs.variables.forEach((variable, at) => {
      this.firstTokens.push(this.firstTokens[at] + 1 + (variable.categories.length || recipe.bins));
    });
  }

  textsOf = (cells: string[], notes: string[]): string[] =>
    cells.map((cell, at) => {
      const [{ column }, text] = [this.inputs.texts[at], clipped(cell, MAX_TEXT_LENGTH)];
      if (text !== cell)
        notes.push(`${column}: only the first ${MAX_TEXT_LENGTH} of ${cell.length} characters were read`);
      notes.push(...this.encoder.cutNote(column, text));
      return text;
    });

  prepare(cases: readonly Case[]): void {
    const diagnoses = this.fine > 0 ? cases.map(({ texts }) => texts[this.diagnosis]) : [];
    this.texts.prepare(
      cases.flatMap(({ texts }) => texts.slice(0, this.coarse)),
      diagnoses,
    );
  }

  fit(cases: readonly Labelled[], perturb: (each: Labelled) => Labelled, trainer: Trainer): Parameters {
    const { recipe, inputs, encoder, coarse, fine } = this;
    const { width, hidden, bins } = recipe;
    const { random } = trainer;
    const cuts = filled([inputs.variables.length, bins - 1], () => Infinity);
    inputs.variables.forEach((variable, at) => {
      const points = cases.flatMap(({ values, labels }) => (values[at] === null ? [] : { value: values[at], labels }));
      if (isNumeric(variable)) cuts.values.set(cartCuts(points, bins), at * (bins - 1));
    });
    const tokens = inputs.variables.length + coarse + fine;
    const parameters = {
      vocabulary: filled([this.firstTokens[inputs.variables.length] + 1, width], () => 0.05 * random.normal()),
      places: filled([tokens, width], () => random.normal()),
      ...Object.fromEntries(
        [...this.projections(), 'query', 'key', 'value'].flatMap((name, at, { length }) =>
          Object.entries(newDense(name, at < length - 3 ? encoder.width : width, width, random, 0.5)),
        ),
      ),
      ...newLayerNorm('norm', width),
      ...newDense('hidden', tokens * width, hidden, random, 0.3),
      ...newDense('output', hidden, cases[0].labels.length, random, 0.3),
    };
    const batch = Math.min(recipe.batch, Math.ceil(cases.length / LEAST_STEPS));
    const fitted = fit<Labelled>(
      {
        ...recipe,
        title: 'network',
        parameters,
        batches: () => chunked(random.shuffled(cases).map(perturb), batch),
        rate: (name) => recipe.rate * (name === 'vocabulary' ? recipe.vocabularyPace : 1),
        loss: (weights, some, dropout) => labelLoss(this.forward(some, weights, cuts.values, dropout), some),
      },
      trainer,
    );
    return { ...fitted, cuts };
  }

  logits(cases: readonly Case[], { weights, parameters }: Member): Float32Array {
    return valuesOf(() => this.forward(cases, weights, parameters.cuts.values));
  }

  mentionsOf(each: Case): Mention[] {
    return each.texts.flatMap((text, field) => {
      const entities = field === this.diagnosis ? this.entitiesOf(each) : [];
      const parts = entities.length > 0 || text === '' ? entities : [{ text, start: 0 }];
      return parts.map(({ text: part, start }) => {
        const rest = text.slice(0, start) + text.slice(start + part.length);
        return {
          field,
          text: part,
          without: { ...each, texts: each.texts.with(field, /[\p{L}\p{N}]/u.test(rest) ? rest.trim() : '') },
        };
      });
    });
  }

  /** The members' mean of W, among the variables, texts and entities that the case has. */
  attentionOf(each: Case, members: readonly Member[]): Attention {
    const { variables, texts } = this.inputs;
    const entities = this.entitiesOf(each);
    const labels = [
      ...variables.map(({ type }, at) => (each.values[at] === null ? undefined : type)),
      ...texts.slice(0, this.coarse).map(({ type }, at) => (each.texts[at] === '' ? undefined : type)),
      ...Array.from({ length: this.fine }, (_, at) => entities.at(at)?.text),
    ];
    const all = valuesOf(() => {
      const maps = members.map(({ weights, parameters }) =>
        sharesOf(this.tokens([each], weights, parameters.cuts.values), weights),
      );
      return tf.mean(tf.concat(maps), 0);
    });
    const kept = [...labels.keys()].filter((at) => labels[at] !== undefined);
    return {
      labels: kept.map((at) => labels[at] ?? ''),
      weights: kept.flatMap((row) => kept.map((column) => all[row * labels.length + column])),
    };
  }

  private entitiesOf({ texts }: Case): ReturnType<PostopTexts['entitiesOf']> {
    return this.fine > 0 ? this.texts.entitiesOf(texts[this.diagnosis]) : [];
  }

  private projections(): string[] {
    return [...Array.from({ length: this.coarse }, (_, at) => `coarse.${at}`), ...(this.fine > 0 ? ['fine'] : [])];
  }

  /** X: [cases, tokens, width] */
  private tokens(
    cases: readonly Case[],
    weights: Weights,
    cuts: Float32Array,
    dropout: Dropout = NO_DROPOUT,
  ): tf.Tensor {
    const { recipe, inputs, firstTokens } = this;
    const tokenOf = (value: number | null, at: number): number => {
      if (value === null || !isNumeric(inputs.variables[at])) return firstTokens[at] + 1 + (value ?? -1);
      let bin = 0;
      while (bin < recipe.bins - 1 && value > cuts[at * (recipe.bins - 1) + bin]) bin++;
      return firstTokens[at] + 1 + bin;
    };
    const project = (name: string, slots: number, textsOf: (each: Case) => string[]): tf.Tensor => {
      const { width } = this.encoder;
      const vectors = new Float32Array(cases.length * slots * width);
      cases.forEach((each, row) =>
        textsOf(each).forEach((text, slot) =>
          vectors.set(this.texts.vectorOf(text) ?? [], (row * slots + slot) * width),
        ),
      );
      return dense(dropout(tf.tensor(vectors, [cases.length, slots, width]), recipe.textDropout), weights, name);
    };

    const tokens = Int32Array.from(cases.flatMap(({ values }) => values.map(tokenOf)));
    const table =
      tokens.length > 0 ? [tf.reshape(rows(weights.vocabulary, tokens), [cases.length, -1, recipe.width])] : [];
    const texts = this.projections().map((name, at) =>
      at < this.coarse
        ? project(name, 1, (each) => [each.texts[at]])
        : project(name, this.fine, (each) => this.entitiesOf(each).map(({ text }) => text)),
    );
    return tf.add(tf.concat([...table, ...texts], 1), weights.places);
  }

  private forward(
    cases: readonly Case[],
    weights: Weights,
    cuts: Float32Array,
    dropout: Dropout = NO_DROPOUT,
  ): tf.Tensor {
    const x = this.tokens(cases, weights, cuts, dropout);
    const fused = layerNorm(tf.add(x, tf.matMul(sharesOf(x, weights), dense(x, weights, 'value'))), weights, 'norm');
    // Less what each token is whatever its value, which dropout would otherwise turn into noise.
    const centred = tf.reshape(tf.sub(fused, layerNorm(weights.places, weights, 'norm')), [cases.length, -1]);
    const hidden = tf.relu(dense(dropout(centred, this.recipe.dropout), weights, 'hidden'));
    return dense(hidden, weights, 'output');
  }
}
