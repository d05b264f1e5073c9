// The forward pass. A closed neuron keeps its state, so only open ones are computed.
import { SCORE_LIMIT } from '../layout';
import { CANDIDATE, FORGET, FRAME_BYTES, GATE, INPUT, NEURON, NEW_C, NEW_H, OLD_C, OLD_H, OUTPUT } from './frame';
import { openGatesFor } from './gate';
import {
  c,
  events,
  h,
  knots,
  neurons,
  openCounts,
  openGates,
  openNeurons,
  peepholes,
  projections,
  recurrent,
  tape,
} from './memory';
import { Simd } from './simd';

/** Where the last taped pass stopped writing. */
export let tapeEnd: usize = 0;
/** How far the last event that `projectionsOf` saw lies from its lower knot to the next. */
export let knotShare: f32 = 0;

/** The projections at the knot below an event's score. Those of the knot above follow them. */
export function projectionsOf(event: usize): usize {
  const position = ((load<f32>(event, 4) + <f32>SCORE_LIMIT) * <f32>(knots - 1)) / (2 * <f32>SCORE_LIMIT);
  const knot = min(<usize>position, knots - 2);
  knotShare = position - <f32>knot;
  return projections + (<usize>load<f32>(event) * knots + knot) * neurons * 16;
}

/** Applies the queued events to h and c, and returns how many gates opened. With `taped`, it keeps every frame. */
export function recur(count: usize, taped: bool): usize {
  let frames = tape;
  let opened: usize = 0;
  for (let index: usize = 0; index < count; index++) {
    const event = events + index * 16;
    const open = openGatesFor(event);
    sumGates(projectionsOf(event), open, frames);
    activate(open, frames);
    opened += open;
    store<usize>(openCounts + index * 4, open);
    if (taped) frames += ((open + 3) >> 2) * FRAME_BYTES;
  }
  tapeEnd = frames;
  return opened;
}

/** Wx·x + Wh·h + b. Each open neuron's four sums go to one row of its frame, which `activate` transposes. */
function sumGates(lower: usize, open: usize, frames: usize): void {
  const rowBytes = neurons * 4;
  const share = f32x4.splat(knotShare);
  const first = h;
  const end = first + rowBytes;
  const weights = recurrent;
  for (let index: usize = 0; index < open; index++) {
    const n = load<usize>(openNeurons + index * 4);
    let w = weights + n * rowBytes * 4;
    let i = i32x4.splat(0);
    let f = i;
    let g = i;
    let o = i;
    for (let at = first; at < end; at += 64, w += 256) {
      const h0 = v128.load(at);
      const h1 = v128.load(at, 16);
      i = f32x4.add(i, Simd.madd(h0, v128.load(w), f32x4.mul(h1, v128.load(w, 64))));
      f = f32x4.add(f, Simd.madd(h0, v128.load(w, 16), f32x4.mul(h1, v128.load(w, 80))));
      g = f32x4.add(g, Simd.madd(h0, v128.load(w, 32), f32x4.mul(h1, v128.load(w, 96))));
      o = f32x4.add(o, Simd.madd(h0, v128.load(w, 48), f32x4.mul(h1, v128.load(w, 112))));
      const h2 = v128.load(at, 32);
      const h3 = v128.load(at, 48);
      i = f32x4.add(i, Simd.madd(h2, v128.load(w, 128), f32x4.mul(h3, v128.load(w, 192))));
      f = f32x4.add(f, Simd.madd(h2, v128.load(w, 144), f32x4.mul(h3, v128.load(w, 208))));
      g = f32x4.add(g, Simd.madd(h2, v128.load(w, 160), f32x4.mul(h3, v128.load(w, 224))));
      o = f32x4.add(o, Simd.madd(h2, v128.load(w, 176), f32x4.mul(h3, v128.load(w, 240))));
    }
    const x = Simd.mix(v128.load(lower + n * 16), v128.load(lower + n * 16 + rowBytes * 4), share);
    v128.store(frames + (index >> 2) * FRAME_BYTES + (index & 3) * 16, f32x4.add(x, Simd.sums(i, f, g, o)));
  }
}

/** The rest of the cell, four neurons at a time. Lanes past `open` hold stale numbers and are never written back. */
function activate(open: usize, frames: usize): void {
  let frame = frames;
  for (let index: usize = 0; index < open; index += 4, frame += FRAME_BYTES) {
    const n = openNeurons + index * 4;
    const j = v128.load(openGates + index * 4);
    const oldC = Simd.gather(c, 4, n);
    const oldH = Simd.gather(h, 4, n);
    Simd.storeTransposed(frame, v128.load(frame), v128.load(frame, 16), v128.load(frame, 32), v128.load(frame, 48));

    const i = Simd.sigmoid(Simd.madd(Simd.gather(peepholes, 16, n), oldC, v128.load(frame, INPUT)));
    const f = Simd.sigmoid(Simd.madd(Simd.gather(peepholes + 4, 16, n), oldC, v128.load(frame, FORGET)));
    const g = Simd.tanh(v128.load(frame, CANDIDATE));
    const nextC = Simd.madd(f, oldC, f32x4.mul(i, g));
    const o = Simd.sigmoid(Simd.madd(Simd.gather(peepholes + 12, 16, n), nextC, v128.load(frame, OUTPUT)));
    const nextH = f32x4.mul(o, Simd.tanh(nextC));

    v128.store(frame, i, INPUT);
    v128.store(frame, f, FORGET);
    v128.store(frame, g, CANDIDATE);
    v128.store(frame, o, OUTPUT);
    v128.store(frame, v128.load(n), NEURON);
    v128.store(frame, j, GATE);
    v128.store(frame, oldC, OLD_C);
    v128.store(frame, oldH, OLD_H);
    v128.store(frame, Simd.mix(oldC, nextC, j), NEW_C);
    v128.store(frame, Simd.mix(oldH, nextH, j), NEW_H);
  }
  for (let index: usize = 0; index < open; index++) {
    const lane = frames + (index >> 2) * FRAME_BYTES + (index & 3) * 4;
    const at = load<usize>(openNeurons + index * 4) * 4;
    store<f32>(c + at, load<f32>(lane, NEW_C));
    store<f32>(h + at, load<f32>(lane, NEW_H));
  }
}
