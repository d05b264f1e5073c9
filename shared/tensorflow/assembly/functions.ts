// Functions that the backend works out one number at a time, four at a time. `bytes` is a multiple of 16.

/** e^x = 2^n · e^r with |r| ≤ ln 2 / 2, to within about two units in the last place. */
export function exp(from: usize, to: usize, bytes: usize): void {
  for (let at: usize = 0; at < bytes; at += 16) {
    const x = f32x4.pmin(f32x4.pmax(v128.load(from + at), f32x4.splat(-88)), f32x4.splat(89));
    const n = f32x4.nearest(f32x4.mul(x, f32x4.splat(Mathf.LOG2E)));
    // ln 2 in two parts, of which the first multiplies exactly.
    const r = f32x4.add(f32x4.sub(x, f32x4.mul(n, f32x4.splat(0.693359375))), f32x4.mul(n, f32x4.splat(2.1219444e-4)));
    let sum = f32x4.add(f32x4.mul(r, f32x4.splat(1.0 / 5040)), f32x4.splat(1.0 / 720));
    sum = f32x4.add(f32x4.mul(sum, r), f32x4.splat(1.0 / 120));
    sum = f32x4.add(f32x4.mul(sum, r), f32x4.splat(1.0 / 24));
    sum = f32x4.add(f32x4.mul(sum, r), f32x4.splat(1.0 / 6));
    sum = f32x4.add(f32x4.mul(sum, r), f32x4.splat(0.5));
    sum = f32x4.add(f32x4.mul(sum, r), f32x4.splat(1));
    sum = f32x4.add(f32x4.mul(sum, r), f32x4.splat(1));
    const power = i32x4.shl(i32x4.add(i32x4.trunc_sat_f32x4_s(n), i32x4.splat(127)), 23);
    v128.store(to + at, f32x4.mul(sum, power));
  }
}

/** Abramowitz and Stegun's formula 7.1.26, which is within 1.5e-7 before rounding. */
export function erf(from: usize, to: usize, bytes: usize): void {
  for (let at: usize = 0; at < bytes; at += 16) {
    const x = v128.load(from + at);
    v128.store(to + at, f32x4.neg(f32x4.mul(x, x)));
  }
  exp(to, to, bytes);
  const one = f32x4.splat(1);
  for (let at: usize = 0; at < bytes; at += 16) {
    const x = v128.load(from + at);
    const t = f32x4.div(one, f32x4.add(one, f32x4.mul(f32x4.abs(x), f32x4.splat(0.3275911))));
    let sum = f32x4.add(f32x4.mul(t, f32x4.splat(1.061405429)), f32x4.splat(-1.453152027));
    sum = f32x4.add(f32x4.mul(sum, t), f32x4.splat(1.421413741));
    sum = f32x4.add(f32x4.mul(sum, t), f32x4.splat(-0.284496736));
    sum = f32x4.add(f32x4.mul(sum, t), f32x4.splat(0.254829592));
    const size = f32x4.sub(one, f32x4.mul(f32x4.mul(sum, t), v128.load(to + at)));
    v128.store(to + at, v128.bitselect(x, size, i32x4.splat(0x80000000)));
  }
}
