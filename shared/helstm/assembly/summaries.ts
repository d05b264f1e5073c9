// Running summaries of each frequent input. They have no weights, so training and serving share this code.
// All of them forget, so that a stay of weeks looks like the two days that the model learned from.
import { SUMMARY_FEATURES, SUMMARY_FLOATS, SUMMARY_LAST, SUMMARY_SLOW_WEIGHT } from '../layout';
import { clock, events, fading, features, paceHours, steady, summaries, summarised, summaryUnits } from './memory';
import { project } from './readout';
import { Simd } from './simd';

// Byte offsets within a summary.
const LAST: usize = SUMMARY_LAST * 4;
const FAST_MEAN: usize = 4;
const SLOW_MEAN: usize = 8;
const FIRST: usize = 12;
const LEAST: usize = 16;
const GREATEST: usize = 20;
const STEP: usize = 24;
const FAST_WEIGHT: usize = 32;
const SLOW_WEIGHT: usize = SUMMARY_SLOW_WEIGHT * 4;
const HOURS: usize = 40;

/** Per hour: the fast mean, the slow mean, the extremes and the first value, and the fading features. */
const RATES = memory.data<f32>([1.0 / 8, 1.0 / 48, 1.0 / 96, 1.0 / 6], 16);
/** An event that repeats its input at once still counts this much. */
const LEAST_WEIGHT: f32 = 0.02;
const STEADY_FEATURES: u32 = SUMMARY_FEATURES - 4;
const SUMMARY_BYTES: usize = SUMMARY_FLOATS * 4;

function decays(hours: f32): v128 {
  return Simd.decay(f32x4.mul(f32x4.splat(max<f32>(hours, 0)), v128.load(RATES)));
}

/**
 * Applies the queued events to the summaries, and gives each event its weight: dense charting shares out what an
 * ordinary rate would weigh. With `projected`, it keeps the readout's projection of the summaries up to date.
 */
export function summarise(count: usize, projected: bool): void {
  const before = features + summarised * SUMMARY_FEATURES * 4;
  const change = before + SUMMARY_FEATURES * 4;
  for (let event = events; event < events + count * 16; event += 16) {
    const input = <usize>load<f32>(event);
    const hours = load<f32>(event, 8);
    if (hours != load<f32>(clock)) passTime(hours);
    store<f32>(event, 1, 12);
    if (input >= summarised) continue;

    const summary = summaries + input * SUMMARY_BYTES;
    const kept = decays(hours - load<f32>(summary, HOURS));
    if (projected) writeFeatures(summary, f32x4.extract_lane(kept, 3), before);
    store<f32>(event, update(summary, load<f32>(event, 4), hours, kept), 12);
    if (!projected) continue;

    writeFeatures(summary, 1, change);
    let changed: u32 = 0;
    for (let at: usize = 0; at < <usize>SUMMARY_FEATURES * 4; at += 16) {
      const difference = f32x4.sub(v128.load(change + at), v128.load(before + at));
      v128.store(change + at, difference);
      const lanes = i32x4.bitmask(f32x4.ne(difference, i32x4.splat(0)));
      changed |= lanes << i32(at >> 2);
    }
    const steadyBits: u32 = (1 << STEADY_FEATURES) - 1;
    project(input, change, changed & steadyBits, steady);
    project(input, change, changed & ~steadyBits, fading);
  }
}

/** Writes the features of every summary, as of the last event. */
export function describe(): void {
  for (let input: usize = 0; input < summarised; input++) {
    const summary = summaries + input * SUMMARY_BYTES;
    const fade = f32x4.extract_lane(decays(load<f32>(clock) - load<f32>(summary, HOURS)), 3);
    writeFeatures(summary, fade, features + input * SUMMARY_FEATURES * 4);
  }
}

function passTime(hours: f32): void {
  const fade = f32x4.splat(f32x4.extract_lane(decays(hours - load<f32>(clock)), 3));
  for (let at = fading; at < fading + summaryUnits * 4; at += 16) v128.store(at, f32x4.mul(v128.load(at), fade));
  store<f32>(clock, hours);
}

/** Returns the event's weight. */
function update(summary: usize, score: f32, hours: f32, kept: v128): f32 {
  let weight: f32 = 1;
  if (load<f32>(summary, SLOW_WEIGHT) == 0) {
    v128.store(summary, f32x4.splat(score));
    v128.store(summary, f32x4(score, score, 0, 0), LEAST);
  } else {
    const gap = hours - load<f32>(summary, HOURS);
    if (gap < paceHours) weight = max(gap / paceHours, LEAST_WEIGHT);
  }
  const fastWeight = load<f32>(summary, FAST_WEIGHT) * f32x4.extract_lane(kept, 0) + weight;
  const slowWeight = load<f32>(summary, SLOW_WEIGHT) * f32x4.extract_lane(kept, 1) + weight;
  const fast = load<f32>(summary, FAST_MEAN);
  const slow = load<f32>(summary, SLOW_MEAN);
  const remembered = f32x4.extract_lane(kept, 2);
  const first = slow + (load<f32>(summary, FIRST) - slow) * remembered;
  const least = slow + (load<f32>(summary, LEAST) - slow) * remembered;
  const greatest = slow + (load<f32>(summary, GREATEST) - slow) * remembered;

  store<f32>(summary, score - load<f32>(summary, LAST), STEP);
  store<f32>(summary, score, LAST);
  store<f32>(summary, fast + ((score - fast) * weight) / fastWeight, FAST_MEAN);
  store<f32>(summary, slow + ((score - slow) * weight) / slowWeight, SLOW_MEAN);
  store<f32>(summary, first, FIRST);
  store<f32>(summary, least + min<f32>(score - least, 0) * weight, LEAST);
  store<f32>(summary, greatest + max<f32>(score - greatest, 0) * weight, GREATEST);
  store<f32>(summary, fastWeight, FAST_WEIGHT);
  store<f32>(summary, slowWeight, SLOW_WEIGHT);
  store<f32>(summary, hours, HOURS);
  return weight;
}

/** Each value as it is and through hinges at ±1; then how much was seen; then the last value, fading with its age. */
function writeFeatures(summary: usize, fade: f32, to: usize): void {
  const one = Simd.one();
  for (let part: usize = 0; part < 2; part++) {
    const values = v128.load(summary + part * 16);
    v128.store(to + part * 48, values);
    v128.store(to + part * 48, Simd.relu(f32x4.sub(values, one)), 16);
    v128.store(to + part * 48, Simd.relu(f32x4.sub(f32x4.neg(values), one)), 32);
  }
  const slow = load<f32>(summary, SLOW_WEIGHT);
  const weights = f32x4(slow, slow, slow, load<f32>(summary, FAST_WEIGHT));
  const seen = f32x4.div(weights, f32x4.add(weights, f32x4(1e-20, 2, 16, 4)));
  v128.store(to, seen, 96);
  const last = f32x4(f32x4.extract_lane(seen, 0), load<f32>(to), load<f32>(to, 16), load<f32>(to, 32));
  v128.store(to, f32x4.mul(last, f32x4.splat(fade)), 112);
}
