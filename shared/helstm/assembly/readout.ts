// One hidden layer. Some of its units read h, and the others the summaries. All read the stay's age.
import { AGE_LIMIT_HOURS, SUMMARY_FEATURES } from '../layout';
import {
  clock,
  fading,
  h,
  hiddenBias,
  hiddenFloor,
  logits,
  neurons,
  outputWeights,
  stateWeights,
  stateUnits,
  steady,
  summaryUnits,
  summaryWeights,
} from './memory';
import { Simd } from './simd';

/** Adds to `sums` the projection of those of an input's `changes` whose bit is set in `which`. */
export function project(input: usize, changes: usize, which: u32, sums: usize): void {
  const rowBytes = summaryUnits * 4;
  const weights = summaryWeights + input * SUMMARY_FEATURES * rowBytes;
  for (let at: usize = 0; at < rowBytes; at += 64) {
    let a = i32x4.splat(0);
    let b = a;
    let c = a;
    let d = a;
    for (let bits = which; bits != 0; bits &= bits - 1) {
      const feature = <usize>ctz(bits);
      const x = v128.load32_splat(changes + feature * 4);
      const w = weights + feature * rowBytes + at;
      a = Simd.madd(x, v128.load(w), a);
      b = Simd.madd(x, v128.load(w, 16), b);
      c = Simd.madd(x, v128.load(w, 32), c);
      d = Simd.madd(x, v128.load(w, 48), d);
    }
    Simd.accumulate(sums + at, a);
    Simd.accumulate(sums + at + 16, b);
    Simd.accumulate(sums + at + 32, c);
    Simd.accumulate(sums + at + 48, d);
  }
}

export function readOut(): void {
  const rowBytes = stateUnits * 4;
  const first = h;
  const end = first + neurons * 4;
  let outputs = v128.load(outputWeights + (stateUnits + summaryUnits) * 16);
  for (let at: usize = 0; at < rowBytes; at += 64) {
    let a = i32x4.splat(0);
    let b = a;
    let c = a;
    let d = a;
    for (let state = first, w = stateWeights + at; state < end; state += 4, w += rowBytes) {
      const x = v128.load32_splat(state);
      a = Simd.madd(x, v128.load(w), a);
      b = Simd.madd(x, v128.load(w, 16), b);
      c = Simd.madd(x, v128.load(w, 32), c);
      d = Simd.madd(x, v128.load(w, 48), d);
    }
    outputs = f32x4.add(outputs, f32x4.add(through(a, at), through(b, at + 16)));
    outputs = f32x4.add(outputs, f32x4.add(through(c, at + 32), through(d, at + 48)));
  }
  for (let at: usize = 0; at < summaryUnits * 4; at += 16) {
    outputs = f32x4.add(outputs, through(f32x4.add(v128.load(steady + at), v128.load(fading + at)), rowBytes + at));
  }
  v128.store(logits, outputs);
}

/** What four hidden units, at the byte offset `at` among all, add to the outputs. */
function through(sums: v128, at: usize): v128 {
  const age = f32x4.splat(min<f32>(load<f32>(clock) * (1 / <f32>AGE_LIMIT_HOURS), 1));
  const bias = Simd.madd(age, v128.load(hiddenBias + at), v128.load(hiddenBias + (stateUnits + summaryUnits) * 4 + at));
  const units = f32x4.pmax(f32x4.add(sums, bias), f32x4.splat(hiddenFloor));
  const w = outputWeights + at * 4;
  const a = f32x4.mul(v128.shuffle<f32>(units, units, 0, 0, 0, 0), v128.load(w));
  const b = f32x4.mul(v128.shuffle<f32>(units, units, 1, 1, 1, 1), v128.load(w, 16));
  const c = f32x4.mul(v128.shuffle<f32>(units, units, 2, 2, 2, 2), v128.load(w, 32));
  const d = f32x4.mul(v128.shuffle<f32>(units, units, 3, 3, 3, 3), v128.load(w, 48));
  return f32x4.add(f32x4.add(a, b), f32x4.add(c, d));
}
