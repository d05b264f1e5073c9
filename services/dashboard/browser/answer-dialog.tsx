import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { ActionRequest, Alert, Client, Patient } from '../../../shared/client';
import { RequestError } from '../../../shared/client/request';
import { placeOf, titleOf } from './words';

const SILENCES = { 15: '15 minutes', 30: '30 minutes', 60: '1 hour', 120: '2 hours', 240: '4 hours' };

/** The alert as the person saw it. If it changes meanwhile, the server refuses the answer. */
export interface Answering {
  patient: Patient;
  alert: Alert;
  action: ActionRequest['action'];
}

export function AnswerDialog({
  patient,
  alert,
  action,
  client,
  onClose,
}: Answering & { client: Client; onClose: () => void }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const [fault, setFault] = useState<string>();
  const [isSending, setSending] = useState(false);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const verb = action === 'acknowledge' ? 'Acknowledge' : 'Silence';

  async function send(form: FormData): Promise<void> {
    const answer = {
      revision: alert.revision,
      comment: form.get('comment') as string,
      name: form.get('name') as string,
    };
    setSending(true);
    try {
      await client.answer(
        alert.id,
        action === 'silence' ? { action, minutes: Number(form.get('minutes')), ...answer } : { action, ...answer },
      );
      dialog.current?.close();
    } catch (error) {
      setFault(`Not recorded. ${error instanceof RequestError ? error.message : 'The server cannot be reached.'}`);
      setSending(false);
    }
  }

  return (
    <dialog ref={dialog} onClose={onClose} aria-labelledby="answer-title">
      <form
        onSubmit={(event) => {
          event.preventDefault();
          void send(new FormData(event.currentTarget));
        }}
      >
        <h2 id="answer-title">
          {verb}: {titleOf(alert)}
        </h2>
        <p>
          <strong>{patient.patient}</strong> · {placeOf(patient)}
        </p>
        <p class={`alert ${alert.severity} unanswered`}>{alert.summary}</p>
        {action === 'silence' && (
          <label>
            Silence for
            <select name="minutes">
              {Object.entries(SILENCES).map(([minutes, label]) => (
                <option key={minutes} value={minutes}>
                  {label}
                </option>
              ))}
            </select>
          </label>
        )}
        <label>
          Comment
          <input name="comment" maxLength={2000} autocomplete="off" />
        </label>
        <label>
          Your name, on a shared screen
          <input name="name" maxLength={100} autocomplete="off" />
        </label>
        <p class="quiet">The alert stays open. If it gets worse, or a new critical result comes, it calls again.</p>
        {fault && (
          <p class="error" role="alert">
            {fault}
          </p>
        )}
        <div class="buttons">
          <button type="button" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
          <button class="primary" disabled={isSending}>
            {verb}
          </button>
        </div>
      </form>
    </dialog>
  );
}
