import type { JSX } from 'preact';
import type { Reason, TrackedAlert } from '../../../shared/client';
import { describeAction } from './alert-line';
import { dayAndTime, labelOf, valueOf } from './words';

function effectOf({ effect }: Reason): string {
  return effect === null ? '' : `${(100 * Math.abs(effect)).toFixed(1)} points ${effect < 0 ? 'higher' : 'lower'}`;
}

/** What an alert rests on, and what has happened to it. */
export function AlertDetails({ alert, revisions, actions }: TrackedAlert): JSX.Element {
  const isPredicted = alert.basis === 'predicted';
  return (
    <div class="details">
      {alert.reasons.length > 0 && (
        <table>
          <thead>
            <tr>
              <th>{isPredicted ? 'Reason' : 'Result'}</th>
              <th>Value</th>
              <th>Taken</th>
              {isPredicted && <th>Risk without it</th>}
            </tr>
          </thead>
          <tbody>
            {alert.reasons.map((reason, index) => (
              <tr key={index}>
                <td>{labelOf(reason.type)}</td>
                <td>
                  <strong>{valueOf(reason)}</strong>
                </td>
                <td>{dayAndTime(reason.time)}</td>
                {isPredicted && <td>{effectOf(reason)}</td>}
              </tr>
            ))}
          </tbody>
        </table>
      )}
      <ul aria-label="History">
        {revisions.length > 1 &&
          revisions.map(({ status, time, summary }, index) => (
            <li key={index}>
              <span class="quiet">{dayAndTime(time)}</span> {labelOf(status)}. {summary}
            </li>
          ))}
        {actions.map((action, index) => (
          <li key={`action ${index}`}>
            <span class="quiet">{dayAndTime(action.time)}</span> {describeAction(action)}
            {action.comment !== null && (
              <>
                : <q>{action.comment}</q>
              </>
            )}
          </li>
        ))}
      </ul>
    </div>
  );
}
