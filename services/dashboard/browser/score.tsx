import type { JSX } from 'preact';
import type { Patient, Status } from '../../../shared/client';
import { MINUTE_MS } from '../../../shared/time';
import { ago, percent, whyNotScored } from './words';

/** A smaller change of risk over the trend's hours counts as steady. */
const STEADY = 0.03;
const [WIDTH, HEIGHT] = [72, 26];

export function Risk({ patient }: { patient: Patient }): JSX.Element {
  const { score } = patient;
  const why = whyNotScored(patient);
  return (
    <>
      {why ? (
        <span class="unscored">
          <strong>Not scored:</strong> {why}
        </span>
      ) : (
        <span class={`risk ${score?.bands?.mortality ?? ''}`}>{percent(score?.mortality ?? 0)}</span>
      )}
      {score?.historyLost && <span class="flag">Part of the history is lost</span>}
    </>
  );
}

/** All trends share one scale, from 0 to 100%, so that a flat line means a steady risk. */
export function Trend({ trend }: Pick<Patient, 'trend'>): JSX.Element | null {
  const known = trend.flatMap((risk, hour) => (risk === null ? [] : [{ risk, hour }]));
  const last = trend.at(-1) ?? null;
  if (known.length < 2 || last === null) return null;
  const change = last - known[0].risk;
  const points = known.map(({ risk, hour }) => `${(hour * WIDTH) / (trend.length - 1)},${(1 - risk) * HEIGHT}`);
  return (
    <span class="trend">
      <svg viewBox={`-2 -2 ${WIDTH + 4} ${HEIGHT + 4}`} aria-hidden="true">
        <polyline points={points.join(' ')} />
      </svg>
      {change > STEADY ? '↑ Rising' : change < -STEADY ? '↓ Falling' : <span class="quiet">Steady</span>}
    </span>
  );
}

export interface Age {
  age: string;
  isStale: boolean;
}

export function ageOf({ score, alerts }: Patient, now: number, { staleMinutes }: Status): Age {
  const time = score?.time ?? alerts.at(-1)?.alert.time;
  if (time === undefined) return { age: '', isStale: false };
  return { age: ago(time, now), isStale: now - Date.parse(time) > staleMinutes * MINUTE_MS };
}

export function DataAge({ age, isStale }: Age): JSX.Element {
  return isStale ? <span class="flag">Stale: {age}</span> : <span>{age}</span>;
}

export function linkTo(patient: string): string {
  return `#${new URLSearchParams({ patient }).toString()}`;
}
