import type { JSX } from 'preact';
import type { Live } from './live';
import { clockTime } from './words';

const MODES = {
  demo: ['Demo.', 'Every patient is synthetic, and time runs fast.'],
  shadow: ['Shadow mode.', 'Alerts are recorded, and nobody is notified. Not for patient care.'],
};

/** What must be plain on every page. */
export function Banners({ live: { connection, status } }: { live: Live }): JSX.Element {
  const mode = status && status.mode !== 'live' && MODES[status.mode];
  return (
    <>
      {mode && (
        <p class="banner mode">
          <strong>{mode[0]}</strong> {mode[1]}
        </p>
      )}
      <div role="alert">
        {connection === 'lost' && (
          <p class="banner lost">
            <strong>✕ Connection lost.</strong> New alerts are not shown.
            {status && ` This page was last current at ${clockTime(status.now)}.`} Trying again…
          </p>
        )}
        {connection === 'live' && status && status.problems.length > 0 && (
          <p class="banner fault">
            <strong>▲ Alerts may be missing.</strong> {status.problems.join(' ')} <a href="#status">See status</a>
          </p>
        )}
      </div>
    </>
  );
}
