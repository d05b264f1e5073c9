import type { Reason, Risk } from '../../schemas/records';
import { modelHours } from '../../shared/helstm/feed';
import { calibratedRisk, type Model, type Output, RISKS } from '../../shared/helstm/model';
import type { PatientRecord } from '../../shared/stays/patient-record';
import { unitOf } from '../../shared/terminology/lookup';
import { HOUR_MS } from '../../shared/time';
import type { Track } from './track';

/** Reasons are sought among the measurements of this long before the stay's newest event. */
export const REASON_WINDOW_MS = 24 * HOUR_MS;

const MOST_REASONS = 3;
/** At most this many candidates are replayed. Those past `MOST_REASONS` are tried only while none has had an effect. */
const MOST_CANDIDATES = 12;

/** An input's newest measurement, with the score of the one before it. */
interface Candidate {
  row: number;
  input: number;
  score: number;
  previous: number;
}

/**
 * Finds the measurements that raise a risk most. A reason's effect is exact: it is the fall in the risk when the stay
 * is replayed without that one measurement.
 */
export function findReasons(risk: Risk, output: Output, model: Model, record: PatientRecord, track: Track): Reason[] {
  const { kernel } = model;
  const riskNow = (): number => {
    kernel.flush();
    return calibratedRisk(model, output, kernel.readOut()[RISKS.indexOf(risk)]);
  };
  const head = track.advance(record);
  const whole = riskNow();

  // A cheap guess ranks the candidates: the risk if the input's previous value, or else its median, came back now.
  const guess = ({ input, score, previous }: Candidate): number => {
    if (score === previous) return 1;
    kernel.state.set(head.state);
    kernel.push(input, previous, modelHours(track.stay, head.through));
    return riskNow();
  };
  const ranked = candidates(model, record, track)
    .map((candidate) => ({ row: candidate.row, risk: guess(candidate) }))
    .sort((a, b) => a.risk - b.risk || b.row - a.row);

  const reasons: (Reason & { effect: number })[] = [];
  for (const { row } of ranked.slice(0, MOST_CANDIDATES)) {
    if (reasons.length >= MOST_REASONS && reasons.some(({ effect }) => effect > 0)) break;
    track.replayWithout(record, row);
    const { type, time, value } = record.measurements.timeline.eventAt(row);
    const { number, unit, bound, category, text } = value;
    const effect = whole - riskNow();
    reasons.push({ type, time, value: number, unit: unit ?? unitOf(type), bound, text: category ?? text, effect });
  }
  return reasons.sort((a, b) => b.effect - a.effect).filter(({ effect }, rank) => effect > 0 || rank === 0);
}

function candidates({ vocabulary }: Model, record: PatientRecord, track: Track): Candidate[] {
  const { timeline } = record.measurements;
  const found = new Map<number, Candidate & { paired: boolean }>();
  const first = timeline.after(Math.max(track.stay.newest - REASON_WINDOW_MS, track.start));
  for (let row = timeline.length - 1; row >= first; row--) {
    const input = track.inputAt(record, row);
    const newer = found.get(input);
    if (input < 0 || newer?.paired) continue;
    const score = vocabulary.scoreOf(input, timeline.numbers[row]);
    found.set(
      input,
      newer ? { ...newer, previous: score, paired: true } : { row, input, score, previous: 0, paired: false },
    );
  }
  return [...found.values()];
}
