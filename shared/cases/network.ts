import type { Attention } from '../../schemas/records';
import type { Parameters } from '../model/safetensors';
import type { Trainer } from '../tensorflow/fit';
import { type Weights, weightsOf } from '../tensorflow/layers';
import type { Case, Labelled, Reading } from './case';

/** One trained network of an ensemble. */
export interface Member {
  parameters: Parameters;
  weights: Weights;
}

export const memberOf = (parameters: Parameters): Member => ({ parameters, weights: weightsOf(parameters) });

/** Something that a text says, and the case as it would be without it. */
export interface Mention {
  /** Which of the model's text columns it is from. */
  field: number;
  text: string;
  without: Case;
}

/** What sets one kind of risk model apart: how it reads a case, and its network. */
export interface RiskNetwork extends Reading {
  /** Encodes the cases' texts ahead of need, in batches of like length. */
  prepare(cases: readonly Case[]): void;
  /** `perturb` hides values at random, anew at each call. */
  fit(cases: readonly Labelled[], perturb: (each: Labelled) => Labelled, trainer: Trainer): Parameters;
  /** [cases, outcomes] */
  logits(cases: readonly Case[], member: Member): Float32Array;
  mentionsOf(each: Case): Mention[];
  attentionOf?(each: Case, members: readonly Member[]): Attention;
}
