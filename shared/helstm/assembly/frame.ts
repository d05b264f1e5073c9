// A frame holds what one event did to four open neurons, a vector for each quantity. The forward pass works in
// frames, and the backward pass reads them back. These are byte offsets within one.

/** The gates: first their sums, then their activations, then the gradients by their sums. */
export const INPUT: usize = 0;
export const FORGET: usize = 16;
export const CANDIDATE: usize = 32;
export const OUTPUT: usize = 48;
export const NEURON: usize = 64;
/** The event gate j, and in the backward pass the proposed cell state. */
export const GATE: usize = 80;
export const OLD_C: usize = 96;
export const OLD_H: usize = 112;
/** The state after the event, and in the backward pass the gradients by the state before it. */
export const NEW_C: usize = 128;
export const NEW_H: usize = 144;

export const FRAME_BYTES: usize = 160;
