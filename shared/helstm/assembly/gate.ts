// The event gate j = e⊙k. The filter e depends on the input alone, so each input has a plan: the number of neurons
// with e > 0 and then, for each four of them, vectors of their indices, e, 1/τ, −shift/τ and 2/r.
import { filter, inputs, leak, neurons, openGates, openNeurons, phases, planBytes, plans } from './memory';
import { Simd } from './simd';

const GROUP_BYTES: usize = 80;

/** Call this after the filter or the phases change. */
export function planGates(): void {
  memory.fill(plans, 0, inputs * planBytes);
  for (let input: usize = 0; input < inputs; input++) {
    const plan = plans + input * planBytes;
    let count: usize = 0;
    for (let n: usize = 0; n < neurons; n++) {
      const e = load<f32>(filter + (input * neurons + n) * 4);
      if (e <= 0) continue;
      const lane = plan + 16 + (count >> 2) * GROUP_BYTES + (count & 3) * 4;
      store<usize>(lane, n);
      store<f32>(lane, e, 16);
      store<f32>(lane, load<f32>(phases + n * 16), 32);
      store<f32>(lane, load<f32>(phases + n * 16, 4), 48);
      store<f32>(lane, load<f32>(phases + n * 16, 8), 64);
      count++;
    }
    store<usize>(plan, count);
  }
}

/** Lists the neurons that an event opens in `openNeurons`, with their gates in `openGates`. Returns how many. */
export function openGatesFor(event: usize): usize {
  const plan = plans + <usize>load<f32>(event) * planBytes;
  const end = plan + 16 + ((load<usize>(plan) + 3) >> 2) * GROUP_BYTES;
  const hours = v128.load32_splat(event, 8);
  const weight = v128.load32_splat(event, 12);
  const one = Simd.one();
  const alpha = f32x4.splat(leak);
  const indices = openNeurons;
  const gates = openGates;
  let at: usize = 0;
  for (let group = plan + 16; group < end; group += GROUP_BYTES) {
    const turns = Simd.madd(hours, v128.load(group, 32), v128.load(group, 48));
    const phase = f32x4.sub(turns, f32x4.floor(turns));
    const rise = f32x4.sub(f32x4.mul(phase, v128.load(group, 64)), one);
    const k = v128.bitselect(f32x4.sub(one, f32x4.abs(rise)), f32x4.mul(alpha, phase), f32x4.lt(rise, one));
    const j = f32x4.mul(f32x4.mul(k, v128.load(group, 16)), weight);
    // Every lane is written and only an open one is kept, as a branch here could not be predicted.
    const open = <usize>i32x4.bitmask(f32x4.gt(j, i32x4.splat(0)));
    store<usize>(indices + at, load<usize>(group));
    v128.store32_lane(gates + at, j, 0);
    at += (open & 1) << 2;
    store<usize>(indices + at, load<usize>(group, 4));
    v128.store32_lane(gates + at, j, 1);
    at += (open & 2) << 1;
    store<usize>(indices + at, load<usize>(group, 8));
    v128.store32_lane(gates + at, j, 2);
    at += open & 4;
    store<usize>(indices + at, load<usize>(group, 12));
    v128.store32_lane(gates + at, j, 3);
    at += (open & 8) >> 1;
  }
  return at >> 2;
}
