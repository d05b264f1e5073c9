import * as tf from '@tensorflow/tfjs';
import type { Case, Inputs, Labelled } from '../cases/case';
import type { Member, Mention, RiskNetwork } from '../cases/network';
import { memoize } from '../memoize';
import type { Parameters } from '../model/safetensors';
import { chunked, fit, type Fitting, type Trainer } from '../tensorflow/fit';
import { dense, type Dropout, meanPool, newDense, NO_DROPOUT, type Weights, weightsOf } from '../tensorflow/layers';
import { labelLoss } from '../tensorflow/loss';
import { valuesOf } from '../tensorflow/ops';
import { byLength, mapByLength } from '../text/batches';
import { type Encoder, type Ids, isEncoderWeight } from '../text/encoder';
import { Autoencoder } from './autoencoder';
import type { ScreeningRecipe } from './recipe';
import { paperSchedule, undersampling } from './schedule';
import { complaintAndHistory } from './sections';

/** The paper's model: the autoencoder's z and the note's vector T, through three dense layers. */
export class ScreeningNetwork implements RiskNetwork {
  readonly dropsOutliers = true;
  private readonly autoencoder: Autoencoder;
  private readonly hasText: boolean;
  private readonly idsOf: (text: string) => Ids;

  constructor(
    private readonly inputs: Inputs,
    private readonly recipe: ScreeningRecipe,
    private readonly encoder: Encoder,
  ) {
    this.autoencoder = new Autoencoder(inputs, recipe);
    this.hasText = inputs.texts.length > 0;
    this.idsOf = memoize((text) => encoder.idsOf(text));
  }

  /** A table may keep the complaint and the history in columns of their own. The network reads them as one text. */
  textsOf = (cells: string[], notes: string[]): string[] => {
    if (!this.hasText) return [];
    const text = cells
      .map((cell) => complaintAndHistory(cell, notes))
      .join('\n')
      .trim();
    notes.push(...this.encoder.cutNote(this.inputs.texts[0].column, text));
    return [text];
  };

  prepare(cases: readonly Case[]): void {
    if (!this.hasText) return;
    for (const some of chunked(cases, 1024)) this.encoder.frozenStates(some.map(({ texts }) => this.idsOf(texts[0])));
  }

  fit(cases: readonly Labelled[], perturb: (each: Labelled) => Labelled, trainer: Trainer): Parameters {
    const { recipe, encoder, hasText } = this;
    const { random } = trainer;
    const outcomes = cases[0].labels.length;
    const { draw, correction } = undersampling(cases, recipe.undersample, random);
    const stage = (
      title: string,
      epochs: number,
      rest: Pick<Fitting<Labelled>, 'parameters' | 'rate' | 'loss' | 'schedule'>,
    ): Parameters => {
      const lengthOf = ({ texts }: Case): number =>
        Object.keys(rest.parameters).some(isEncoderWeight) ? this.idsOf(texts[0]).length : 1;
      const batches = (): Labelled[][] => byLength(draw().map(perturb), lengthOf, recipe.batch, random);
      return fit({ title, epochs, batches, weightDecay: recipe.weightDecay, ...rest }, trainer);
    };

    const code = this.autoencoder.fit(cases, trainer);
    const tunable = hasText ? encoder.tunable() : {};
    const alone = stage('encoder', Object.keys(tunable).length > 0 ? recipe.encoderEpochs : 0, {
      parameters: { ...tunable, ...newDense('alone', encoder.width, outcomes, random) },
      rate: (name) => (isEncoderWeight(name) ? recipe.encoderRate : recipe.rate),
      loss: (weights, batch, dropout) =>
        labelLoss(dense(this.pooled(batch, weights, dropout), weights, 'alone'), batch),
    });
    const pretrained = { ...code, ...Object.fromEntries(Object.keys(tunable).map((name) => [name, alone[name]])) };

    // At the last stage's low rate, new layers would take hundreds of epochs. So they first learn on z and T as these stand.
    const fixed = weightsOf(pretrained);
    const vectors = this.vectorsOf(cases, fixed);
    const head = stage('dense layers', recipe.epochs, {
      parameters: {
        ...newDense('first', this.autoencoder.width + (hasText ? encoder.width : 0), recipe.hidden, random),
        ...newDense('second', recipe.hidden, recipe.hidden >> 1, random),
        ...newDense('third', recipe.hidden >> 1, outcomes, random),
      },
      rate: () => recipe.rate,
      schedule: paperSchedule,
      loss: (weights, batch, dropout) => labelLoss(this.fuse(batch, vectors, { ...fixed, ...weights }, dropout), batch),
    });
    tf.dispose(fixed);

    const whole = stage('everything', recipe.jointEpochs, {
      parameters: { ...pretrained, ...head },
      rate: () => recipe.jointRate,
      schedule: paperSchedule,
      loss: (weights, batch, dropout) =>
        labelLoss(
          this.fuse(batch, (some) => this.pooled(some, weights, dropout), weights, dropout),
          batch,
        ),
    });
    const { shape, values } = whole['third.bias'];
    return { ...whole, 'third.bias': { shape, values: values.map((bias) => bias + correction) } };
  }

  logits(cases: readonly Case[], { weights }: Member): Float32Array {
    const vectors = this.vectorsOf(cases, weights);
    return valuesOf(() => this.fuse(cases, vectors, weights, NO_DROPOUT));
  }

  mentionsOf(each: Case): Mention[] {
    const [text = ''] = each.texts;
    return text === '' ? [] : [{ field: 0, text: text.replaceAll('\n', ' '), without: { ...each, texts: [''] } }];
  }

  /** T: [cases, the encoder's width] */
  private pooled(cases: readonly Pick<Case, 'texts'>[], weights: Weights, dropout?: Dropout): tf.Tensor {
    return meanPool(
      this.encoder.encode(
        cases.map(({ texts }) => this.idsOf(texts[0])),
        weights,
        dropout,
      ),
    );
  }

  /** Works out T once for each different text, and returns the function that looks it up. */
  private vectorsOf(cases: readonly Case[], weights: Weights): (some: readonly Case[]) => tf.Tensor {
    const texts = [...new Set(cases.flatMap((each) => each.texts))];
    const vectors = mapByLength(
      texts,
      (text) => this.idsOf(text).length,
      (batch) =>
        tf.tidy(
          () =>
            this.pooled(
              batch.map((text) => ({ texts: [text] })),
              weights,
            ).arraySync() as number[][],
        ),
    );
    const byText = new Map(texts.map((text, at) => [text, vectors[at]]));
    return (some) => tf.tensor2d(some.map((each) => byText.get(each.texts[0]) ?? []));
  }

  private fuse(
    cases: readonly Case[],
    vectors: (some: readonly Case[]) => tf.Tensor,
    weights: Weights,
    dropout: Dropout,
  ): tf.Tensor {
    const { autoencoder, recipe } = this;
    const halves = [
      ...(autoencoder.width > 0 ? [autoencoder.encode(cases, weights)] : []),
      ...(this.hasText ? [vectors(cases)] : []),
    ];
    const first = tf.relu(dense(dropout(tf.concat(halves, 1), recipe.dropout), weights, 'first'));
    return dense(tf.relu(dense(dropout(first, recipe.dropout), weights, 'second')), weights, 'third');
  }
}
