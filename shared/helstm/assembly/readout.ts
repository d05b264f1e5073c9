// One hidden layer over h, the summaries and the stay's age.
import { AGE_LIMIT_HOURS, SUMMARY_FEATURES } from '../layout';
import {
  clock,
  fading,
  h,
  hidden,
  hiddenBias,
  hiddenFloor,
  logits,
  neurons,
  outputWeights,
  stateWeights,
  steady,
  summaryWeights,
} from './memory';
import { Simd } from './simd';

const units = memory.data(64, 16);

/** Adds to `sums` the projection of those of an input's `changes` whose bit is set in `which`. */
export function project(input: usize, changes: usize, which: u32, sums: usize): void {
  const rowBytes = hidden * 4;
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
  const rowBytes = hidden * 4;
  const first = h;
  const end = first + neurons * 4;
  const age = f32x4.splat(min<f32>(load<f32>(clock) / <f32>AGE_LIMIT_HOURS, 1));
  const floor = f32x4.splat(hiddenFloor);
  let outputs = v128.load(outputWeights + hidden * 16);
  for (let at: usize = 0; at < rowBytes; at += 64) {
    let a = i32x4.splat(0);
    let b = a;
    let c = a;
    let d = a;
    let w = stateWeights + at;
    for (let state = first; state < end; state += 4, w += rowBytes) {
      const x = v128.load32_splat(state);
      a = Simd.madd(x, v128.load(w), a);
      b = Simd.madd(x, v128.load(w, 16), b);
      c = Simd.madd(x, v128.load(w, 32), c);
      d = Simd.madd(x, v128.load(w, 48), d);
    }
    v128.store(units, a);
    v128.store(units, b, 16);
    v128.store(units, c, 32);
    v128.store(units, d, 48);
    for (let part: usize = 0; part < 64; part += 16) {
      const summaries = f32x4.add(v128.load(steady + at + part), v128.load(fading + at + part));
      const rest = Simd.madd(age, v128.load(w + part), v128.load(hiddenBias + at + part));
      v128.store(units + part, f32x4.pmax(f32x4.add(f32x4.add(v128.load(units + part), summaries), rest), floor));
    }
    for (let unit: usize = 0; unit < 64; unit += 4) {
      outputs = Simd.madd(v128.load32_splat(units + unit), v128.load(outputWeights + (at + unit) * 4), outputs);
    }
  }
  v128.store(logits, outputs);
}
