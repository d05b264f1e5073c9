// The backward pass, over the neurons that were open. A closed neuron hands its gradients back unchanged.
import { knotShare, projectionsOf, recur, tapeEnd } from './cell';
import { CANDIDATE, FORGET, FRAME_BYTES, GATE, INPUT, NEURON, NEW_C, NEW_H, OLD_C, OLD_H, OUTPUT } from './frame';
import {
  dc,
  dh,
  events,
  filter,
  h,
  leak,
  neurons,
  openCounts,
  openGates,
  peepholes,
  phases,
  recurrent,
  toGradient,
} from './memory';
import { Simd } from './simd';

/**
 * Takes the state before the queued events and the gradient after them. Leaves the gradient before them, and adds to
 * the weights' gradients. It repeats the forward pass, so that the tape is never longer than the queue.
 */
export function backward(count: usize): void {
  recur(count, true);
  let frames = tapeEnd;
  for (let index = <isize>count - 1; index >= 0; index--) {
    const event = events + index * 16;
    const open = load<usize>(openCounts + index * 4);
    frames -= ((open + 3) >> 2) * FRAME_BYTES;
    throughActivations(open, frames);
    throughGates(event, open, frames);
    throughSums(projectionsOf(event) + toGradient, open, frames);
  }
}

/** Turns each frame's activations into gradients by their sums, a row a neuron. dj goes to `openGates`. */
function throughActivations(open: usize, frames: usize): void {
  const one = Simd.one();
  let frame = frames;
  for (let index: usize = 0; index < open; index += 4, frame += FRAME_BYTES) {
    const n = frame + NEURON;
    const i = v128.load(frame, INPUT);
    const f = v128.load(frame, FORGET);
    const g = v128.load(frame, CANDIDATE);
    const o = v128.load(frame, OUTPUT);
    const j = v128.load(frame, GATE);
    const oldC = v128.load(frame, OLD_C);
    const nextC = Simd.madd(f, oldC, f32x4.mul(i, g));
    const squashed = Simd.tanh(nextC);
    const dNewH = Simd.gather(dh, 4, n);
    const dNewC = Simd.gather(dc, 4, n);

    const stepH = f32x4.sub(f32x4.mul(o, squashed), v128.load(frame, OLD_H));
    v128.store(openGates + index * 4, Simd.madd(dNewH, stepH, f32x4.mul(dNewC, f32x4.sub(nextC, oldC))));

    const dNextH = f32x4.mul(f32x4.mul(dNewH, j), o);
    const dO = f32x4.mul(f32x4.mul(dNextH, squashed), f32x4.sub(one, o));
    let dNextC = Simd.madd(dNextH, f32x4.sub(one, f32x4.mul(squashed, squashed)), f32x4.mul(dNewC, j));
    dNextC = Simd.madd(dO, Simd.gather(peepholes + 12, 16, n), dNextC);
    const dI = f32x4.mul(f32x4.mul(dNextC, g), f32x4.mul(i, f32x4.sub(one, i)));
    const dF = f32x4.mul(f32x4.mul(dNextC, oldC), f32x4.mul(f, f32x4.sub(one, f)));
    const dG = f32x4.mul(f32x4.mul(dNextC, i), f32x4.sub(one, f32x4.mul(g, g)));

    const kept = f32x4.sub(one, j);
    let dOldC = Simd.madd(dNextC, f, f32x4.mul(dNewC, kept));
    dOldC = Simd.madd(dI, Simd.gather(peepholes, 16, n), dOldC);
    dOldC = Simd.madd(dF, Simd.gather(peepholes + 4, 16, n), dOldC);

    Simd.storeTransposed(frame, dI, dF, dG, dO);
    v128.store(frame, nextC, GATE);
    v128.store(frame, dOldC, NEW_C);
    v128.store(frame, f32x4.mul(dNewH, kept), NEW_H);
  }
}

/** Passes dj to the filter and the phases, and takes h, dh and dc back to before the event. */
function throughGates(event: usize, open: usize, frames: usize): void {
  const follows = filter + <usize>load<f32>(event) * neurons * 4;
  const hours = load<f32>(event, 8);
  const weight = load<f32>(event, 12);
  for (let index: usize = 0; index < open; index++) {
    const frame = frames + (index >> 2) * FRAME_BYTES;
    const lane = frame + (index & 3) * 4;
    const n = load<usize>(lane, NEURON);
    store<f32>(h + n * 4, load<f32>(lane, OLD_H));
    store<f32>(dc + n * 4, load<f32>(lane, NEW_C));
    store<f32>(dh + n * 4, load<f32>(lane, NEW_H));

    const oldC = load<f32>(lane, OLD_C);
    const seen = f32x4(oldC, oldC, 0, load<f32>(lane, GATE));
    Simd.accumulate(peepholes + toGradient + n * 16, f32x4.mul(v128.load(frame + (index & 3) * 16), seen));

    const dj = load<f32>(openGates + index * 4) * weight;
    const timing = phases + n * 16;
    const turns = hours * load<f32>(timing) + load<f32>(timing, 4);
    const phase = turns - floor(turns);
    const steepness = load<f32>(timing, 8);
    const rise = phase * steepness - 1;
    const leaking = rise >= 1;
    const slope: f32 = leaking ? 0 : -copysign<f32>(1, rise);
    const k: f32 = leaking ? leak * phase : 1 - abs(rise);
    const dk = dj * load<f32>(follows + n * 4);
    const dPhase = dk * (leaking ? leak : slope * steepness);
    Simd.accumulate(timing + toGradient, f32x4(dPhase * hours, dPhase, dk * slope * phase, 0));
    const dFilter = follows + toGradient + n * 4;
    store<f32>(dFilter, load<f32>(dFilter) + dj * k);
  }
}

/** Passes the sums' gradients to the projections, to Wh and to dh. */
function throughSums(dLower: usize, open: usize, frames: usize): void {
  const rowBytes = neurons * 4;
  const share = f32x4.splat(knotShare);
  const state = h;
  const dState = dh;
  for (let index: usize = 0; index < open; index++) {
    const frame = frames + (index >> 2) * FRAME_BYTES;
    const row = frame + (index & 3) * 16;
    const n = load<usize>(frame + (index & 3) * 4, NEURON);
    const upper = f32x4.mul(v128.load(row), share);
    Simd.accumulate(dLower + n * 16, f32x4.sub(v128.load(row), upper));
    Simd.accumulate(dLower + n * 16 + rowBytes * 4, upper);

    const dI = v128.load32_splat(row);
    const dF = v128.load32_splat(row, 4);
    const dG = v128.load32_splat(row, 8);
    const dO = v128.load32_splat(row, 12);
    let w = recurrent + n * rowBytes * 4;
    let dw = w + toGradient;
    for (let at: usize = 0; at < rowBytes; at += 16, w += 64, dw += 64) {
      const x = v128.load(state + at);
      v128.store(dw, Simd.madd(dI, x, v128.load(dw)));
      v128.store(dw, Simd.madd(dF, x, v128.load(dw, 16)), 16);
      v128.store(dw, Simd.madd(dG, x, v128.load(dw, 32)), 32);
      v128.store(dw, Simd.madd(dO, x, v128.load(dw, 48)), 48);
      const left = Simd.madd(dI, v128.load(w), f32x4.mul(dF, v128.load(w, 16)));
      const right = Simd.madd(dG, v128.load(w, 32), f32x4.mul(dO, v128.load(w, 48)));
      Simd.accumulate(dState + at, f32x4.add(left, right));
    }
  }
}
