import type { ClinicalMessage, RiskScore } from '../../schemas/records';
import type { PatientChart } from '../../shared/client/api';
import { checkMessage } from '../../shared/events/check';
import { DESCRIPTORS } from '../../shared/events/event';
import { RISKS } from '../../shared/helstm/model';
import { Chart } from '../../shared/stays/chart';
import { termOf } from '../../shared/terminology/lookup';
import { HOUR_MS } from '../../shared/time';

const WINDOW_MS = 72 * HOUR_MS;
const BUCKETS = 300;

type Point<Value> = [time: number, value: Value];

/** Keeps the least, the greatest and the last of each stretch, so that no peak is thinned away. */
function thin<Value extends number | null>(points: Point<Value>[]): { times: number[]; values: Value[] } {
  const size = Math.ceil(points.length / BUCKETS);
  const kept: Point<Value>[] = [];
  for (let start = 0; start < points.length; start += size) {
    const stretch = points.slice(start, start + size);
    const byValue = stretch.toSorted((a, b) => (a[1] ?? -Infinity) - (b[1] ?? -Infinity));
    kept.push(...stretch.filter((point) => [byValue[0], byValue.at(-1), stretch.at(-1)].includes(point)));
  }
  return { times: kept.map(([time]) => time), values: kept.map(([, value]) => value) };
}

/** The last three days of a patient's risks and measurements, as they stand after corrections and withdrawals. */
export function seriesOf(
  scores: RiskScore[],
  messages: ClinicalMessage[],
): Pick<PatientChart, 'risks' | 'measurements'> {
  const chart = new Chart();
  for (const message of messages) {
    for (const event of checkMessage(message, () => undefined).events) chart.add(event, message.known);
  }
  const standing = chart.timeline.events();
  const latest = [...new Map(scores.map((score) => [score.time, score])).values()].sort((a, b) => a.time - b.time);
  const from = Math.max(standing.at(-1)?.time ?? -Infinity, latest.at(-1)?.time ?? -Infinity) - WINDOW_MS;

  const byType = new Map<string, { unit: string | null; bound: string; points: Point<number>[] }>();
  for (const { type, time, value } of standing) {
    const term = termOf(type);
    if (time < from || value.number === null || !term || DESCRIPTORS.has(type)) continue;
    const points = byType.get(type)?.points ?? [];
    points.push([time, value.number]);
    byType.set(type, { unit: term.unit, bound: value.bound, points });
  }
  const recent = latest.filter(({ time }) => time >= from);
  return {
    risks: RISKS.map((type) => ({ type, ...thin(recent.map((score) => [score.time, score[type]])) })),
    measurements: [...byType].map(([type, { points, ...facts }]) => ({ type, ...facts, ...thin(points) })),
  };
}
