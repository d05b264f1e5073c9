// V8 rebuilds a vector literal from two integers at each use, which is slower than loading it.
const CONSTANTS = memory.data<f32>(
  [1, 0.5, -6.25, 6.25, 34459425, 4729725, 135135, 990, 16216200, 945945, 13860, 45],
  16,
);

/**
 * Arithmetic on four floats at once, in IEEE operations only, so that every machine gives the same bits.
 * These are methods because TypeScript's syntax allows `@inline` nowhere else.
 */
export class Simd {
  @inline private static constant(index: usize): v128 {
    return v128.load32_splat(CONSTANTS + index * 4);
  }

  @inline static one(): v128 {
    return Simd.constant(0);
  }

  /** a·b + sum */
  @inline static madd(a: v128, b: v128, sum: v128): v128 {
    return f32x4.add(f32x4.mul(a, b), sum);
  }

  /** from + share·(to − from) */
  @inline static mix(from: v128, to: v128, share: v128): v128 {
    return Simd.madd(share, f32x4.sub(to, from), from);
  }

  @inline static relu(x: v128): v128 {
    return f32x4.pmax(x, i32x4.splat(0));
  }

  /** Adds to the vector at `address`. */
  @inline static accumulate(address: usize, x: v128): void {
    v128.store(address, f32x4.add(v128.load(address), x));
  }

  /** The [9/8] Padé approximant, which is within 1e-5 everywhere and far closer where tanh is not flat. */
  @inline static tanh(value: v128): v128 {
    const x = f32x4.pmin(f32x4.pmax(value, Simd.constant(2)), Simd.constant(3));
    const s = f32x4.mul(x, x);
    let top = f32x4.add(s, Simd.constant(7));
    top = Simd.madd(top, s, Simd.constant(6));
    top = Simd.madd(top, s, Simd.constant(5));
    top = Simd.madd(top, s, Simd.constant(4));
    let bottom = Simd.madd(Simd.constant(11), s, Simd.constant(10));
    bottom = Simd.madd(bottom, s, Simd.constant(9));
    bottom = Simd.madd(bottom, s, Simd.constant(8));
    bottom = Simd.madd(bottom, s, Simd.constant(4));
    return f32x4.div(f32x4.mul(top, x), bottom);
  }

  @inline static sigmoid(x: v128): v128 {
    const half = Simd.constant(1);
    return Simd.madd(Simd.tanh(f32x4.mul(x, half)), half, half);
  }

  /** exp(−x), for x ≥ 0. */
  @inline static decay(x: v128): v128 {
    const t = Simd.tanh(f32x4.mul(x, Simd.constant(1)));
    return Simd.relu(f32x4.div(f32x4.sub(Simd.one(), t), f32x4.add(Simd.one(), t)));
  }

  /** Lane n is the sum of the lanes of the nth argument. */
  @inline static sums(a: v128, b: v128, c: v128, d: v128): v128 {
    const ab = f32x4.add(Simd.zipLow(a, b), Simd.zipHigh(a, b));
    const cd = f32x4.add(Simd.zipLow(c, d), Simd.zipHigh(c, d));
    return f32x4.add(Simd.joinLow(ab, cd), Simd.joinHigh(ab, cd));
  }

  /** Writes the transpose of four rows to `address`. */
  @inline static storeTransposed(address: usize, a: v128, b: v128, c: v128, d: v128): void {
    const abLow = Simd.zipLow(a, b);
    const cdLow = Simd.zipLow(c, d);
    const abHigh = Simd.zipHigh(a, b);
    const cdHigh = Simd.zipHigh(c, d);
    v128.store(address, Simd.joinLow(abLow, cdLow));
    v128.store(address, Simd.joinHigh(abLow, cdLow), 16);
    v128.store(address, Simd.joinLow(abHigh, cdHigh), 32);
    v128.store(address, Simd.joinHigh(abHigh, cdHigh), 48);
  }

  /** The floats at `base` + `stride`·n, for the four indices n at `indices`. */
  @inline static gather(base: usize, stride: usize, indices: usize): v128 {
    let x = v128.load32_splat(base + stride * load<usize>(indices));
    x = v128.load32_lane(base + stride * load<usize>(indices, 4), x, 1);
    x = v128.load32_lane(base + stride * load<usize>(indices, 8), x, 2);
    return v128.load32_lane(base + stride * load<usize>(indices, 12), x, 3);
  }

  @inline private static zipLow(a: v128, b: v128): v128 {
    return v128.shuffle<f32>(a, b, 0, 4, 1, 5);
  }

  @inline private static zipHigh(a: v128, b: v128): v128 {
    return v128.shuffle<f32>(a, b, 2, 6, 3, 7);
  }

  @inline private static joinLow(a: v128, b: v128): v128 {
    return v128.shuffle<f64>(a, b, 0, 2);
  }

  @inline private static joinHigh(a: v128, b: v128): v128 {
    return v128.shuffle<f64>(a, b, 1, 3);
  }
}
