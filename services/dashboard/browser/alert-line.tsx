import type { ComponentChildren, JSX } from 'preact';
import type { AlertAction, Patient, TrackedAlert } from '../../../shared/client';
import type { Answering } from './answer-dialog';
import { clockTime, dayAndTime, labelOf, percent, titleOf, valueOf } from './words';

export type OnAnswer = (answering: Answering) => void;

export function describeAction({ action, by, name, until }: AlertAction): string {
  const who = by === 'local' ? name : name === null ? by : `${name} (${by})`;
  const what = action === 'silence' && until !== null ? `Silenced until ${clockTime(until)}` : 'Acknowledged';
  return who === null ? what : `${what} by ${who}`;
}

/** What fits one line of the board: the result, or the risk with its first reason. */
function gistOf({ alert: { basis, risk, reasons, summary }, state }: TrackedAlert): string {
  const first = reasons.at(0);
  if (state === 'closed' || !first) return summary;
  if (basis === 'measured' || risk === null) return valueOf(first);
  return `Risk ${percent(risk)} · ${labelOf(first.type)} ${valueOf(first)}`;
}

interface Props {
  patient: Patient;
  tracked: TrackedAlert;
  onAnswer: OnAnswer;
  /** The details, on a page that has room for them. */
  children?: ComponentChildren;
}

/** An alert, with its state in words and shapes as well as colour, and the means to answer it. */
export function AlertLine({ patient, tracked, onAnswer, children }: Props): JSX.Element {
  const { alert, state, delayed, actions } = tracked;
  const answer = actions.findLast(({ action }) => action === (state === 'silenced' ? 'silence' : 'acknowledge'));
  const button = (action: Answering['action']): JSX.Element => (
    <button
      aria-label={`${labelOf(action)}: ${titleOf(alert)}, ${patient.patient}`}
      onClick={() => onAnswer({ patient, alert, action })}
    >
      {labelOf(action)}
    </button>
  );
  return (
    <div class={`alert ${alert.severity} ${state}`}>
      <div class="what">
        <p>
          <span class="badge">
            {state === 'closed' ? labelOf(alert.status) : alert.severity === 'critical' ? '◆ Critical' : '▲ Warning'}
          </span>{' '}
          <strong>{titleOf(alert)}</strong> {delayed && state !== 'closed' && <span class="flag">Delayed</span>}
        </p>
        <p class="summary">
          <span class="quiet">{dayAndTime(alert.time)}</span> {children ? alert.summary : gistOf(tracked)}
        </p>
        {answer && (state === 'acknowledged' || state === 'silenced') && (
          <p class="answer">✓ {describeAction(answer)}</p>
        )}
      </div>
      <div class="buttons">
        {(state === 'unanswered' || state === 'silenced') && button('acknowledge')}
        {state === 'unanswered' && button('silence')}
      </div>
      {children}
    </div>
  );
}
