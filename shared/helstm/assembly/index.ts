// The HE-LSTM in WebAssembly SIMD. ../kernel.ts is its typed face.
export { backward } from './backward';
export { recur } from './cell';
export { planGates } from './gate';
export { addressOf, configure } from './memory';
export { readOut } from './readout';
export { describe, summarise } from './summaries';
