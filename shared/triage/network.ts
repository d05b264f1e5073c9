import * as tf from '@tensorflow/tfjs';
import type { Parameters } from '../model/safetensors';
import type { Random } from '../random';
import { dense, type Dropout, meanPool, newDense, type Padded, type Weights } from '../tensorflow/layers';
import { bidirectional, GRU, newBidirectional } from '../tensorflow/recurrent';
import { mapByLength } from '../text/batches';
import type { Encoder, Ids } from '../text/encoder';

/** From the encoder's states to a logit for each department. */
export interface Head {
  parameters: (width: number, units: number, departments: number, random: Random) => Parameters;
  logits: (tokens: Padded, weights: Weights, dropout: (x: tf.Tensor) => tf.Tensor) => tf.Tensor;
}

export const GRU_HEAD: Head = {
  parameters: (width, units, departments, random) => ({
    ...newBidirectional(GRU, 'gru', width, units, random),
    ...newDense('departments', 2 * units, departments, random),
  }),
  logits({ states, lengths }, weights, dropout) {
    const read = bidirectional(GRU, { states: dropout(states), lengths }, weights, 'gru');
    return dense(dropout(meanPool(read)), weights, 'departments');
  },
};

/** An encoder with a head. */
export class TriageNetwork {
  constructor(
    readonly encoder: Encoder,
    readonly head: Head = GRU_HEAD,
  ) {}

  /** [texts, departments] */
  forward(texts: readonly Ids[], weights: Weights, dropout?: Dropout, share = 0): tf.Tensor {
    return this.head.logits(this.encoder.encode(texts, weights, dropout), weights, (x) => dropout?.(x, share) ?? x);
  }

  logits(texts: readonly Ids[], weights: Weights): number[][] {
    return mapByLength(
      texts,
      ({ length }) => length,
      (batch) => tf.tidy(() => this.forward(batch, weights).arraySync() as number[][]),
    );
  }
}
