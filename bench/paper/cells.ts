// The models that are the product's own cell with other gates, or on other sequences.
import * as tf from '@tensorflow/tfjs';
import type { Form } from '../../shared/helstm/form';
import type { Dimensions } from '../../shared/helstm/kernel';
import { fusedRecurrence } from '../../shared/helstm/network/fused';
import { Network } from '../../shared/helstm/network/network';
import { initialWeights } from '../../shared/helstm/network/weights';
import { DEFAULT_RECIPE, type Recipe } from '../../shared/helstm/training/recipe';
import type { Encoder, EncoderMaker, Widths } from './encoder';
import { eventsOf } from './sequences';

const LEAK = 0.001;
/** The paper gives 25 types an LSTM each. At the kernel's least width they have 400 neurons in all. */
const SEPARATE = { types: 25, neurons: 16 };

export type Gates = Pick<Recipe, 'filter' | 'phase' | 'openShare' | 'logPeriods'>;

export const EVENT_GATE: Gates = { filter: 'sigmoid', phase: 'fixed', openShare: 0.3, logPeriods: [2, 3] };
export const NO_GATE: Gates = { ...EVENT_GATE, filter: 'none', phase: 'none' };

/** The paper's form: a linear value embedding, no summaries, and every event at full weight. */
export function plainForm(widths: Widths): Form & Dimensions {
  return { ...DEFAULT_RECIPE, ...widths, knots: 2, summarised: 0, summaryUnits: 0, paceHours: 0 };
}

export function gatedLstm(gates: Gates): EncoderMaker {
  return (widths, random) => {
    const form = { ...plainForm(widths), ...gates };
    const network = new Network(form, form, initialWeights(form, form, random));
    const [leaking, exact] = [fusedRecurrence(network, LEAK), fusedRecurrence(network, 0)];
    return {
      weights: Object.values(network.weights),
      width: widths.neurons,
      encode: (sequences, training) => (training ? leaking : exact)(network.filter(), sequences),
    };
  };
}

/** One LSTM, run over each type's events apart. */
export const tiedLstms: EncoderMaker = (widths, random) => {
  const lstm = gatedLstm(NO_GATE)(widths, random);
  const inputs = [...Array(widths.inputs).keys()];
  const encode: Encoder['encode'] = (sequences, training) => {
    const apart = inputs.flatMap((input) => sequences.map((sequence) => eventsOf(sequence, input, input)));
    return pooled(tf.reshape(lstm.encode(apart, training), [inputs.length, -1, lstm.width]));
  };
  return { ...lstm, encode };
};

/** An LSTM of its own for each of the types that most stays have. */
export const separateLstms: EncoderMaker = ({ inputs, embedding }, random) => {
  const lstms = Array.from({ length: Math.min(inputs, SEPARATE.types) }, () =>
    gatedLstm(NO_GATE)({ inputs: 1, embedding, neurons: SEPARATE.neurons }, random),
  );
  const encode: Encoder['encode'] = (sequences, training) => {
    const states = lstms.map((lstm, input) => {
      const own = sequences.map((sequence) => eventsOf(sequence, input, 0));
      return lstm.encode(own, training);
    });
    return pooled(tf.stack(states));
  };
  return { weights: lstms.flatMap(({ weights }) => weights), width: SEPARATE.neurons, encode };
};

/**
 * The mean of `states` [types, queries, width] over the types, times √types. The regression absorbs a constant factor,
 * and without this one it would spend most of a short run growing its weights.
 */
function pooled(states: tf.Tensor): tf.Tensor {
  return tf.div(tf.sum(states, 0), Math.sqrt(states.shape[0]));
}
