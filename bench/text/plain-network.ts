import type * as tf from '@tensorflow/tfjs';
import type { Case, Labelled } from '../../shared/cases/case';
import type { RiskNetwork } from '../../shared/cases/network';
import type { Parameters } from '../../shared/model/safetensors';
import type { Random } from '../../shared/random';
import { chunked, fit } from '../../shared/tensorflow/fit';
import { type Dropout, NO_DROPOUT, type Weights } from '../../shared/tensorflow/layers';
import { labelLoss } from '../../shared/tensorflow/loss';
import { valuesOf } from '../../shared/tensorflow/ops';

/** A comparison model with one output. */
export interface Design {
  epochs: number;
  parameters: (random: Random) => Parameters;
  logits: (cases: readonly Case[], weights: Weights, dropout: Dropout) => tf.Tensor;
}

export function plainNetwork({ epochs, parameters, logits }: Design): RiskNetwork {
  return {
    dropsOutliers: false,
    textsOf: (cells) => cells,
    prepare: () => undefined,
    mentionsOf: () => [],
    fit: (cases, _, trainer) =>
      fit<Labelled>(
        {
          title: 'comparison',
          parameters: parameters(trainer.random),
          epochs,
          batches: () => chunked(trainer.random.shuffled(cases), 64),
          rate: () => 0.003,
          weightDecay: 0.1,
          loss: (weights, batch, dropout) => labelLoss(logits(batch, weights, dropout), batch),
        },
        trainer,
      ),
    logits: (cases, { weights }) => valuesOf(() => logits(cases, weights, NO_DROPOUT)),
  };
}
