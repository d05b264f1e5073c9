import type { JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { Client } from '../../../shared/client/client';
import { shareUnit } from '../../../shared/client/units';
import { type Answering, AnswerDialog } from './answer-dialog';
import { unanswered, useAttention } from './attention';
import { Banners } from './banners';
import { SERVER, useLive } from './live';
import { PatientPage } from './patient-page';
import { SignIn } from './sign-in';
import { StatusPage } from './status-page';
import { WardPage } from './ward-page';
import { clockTime } from './words';

const CONNECTIONS = { connecting: '… Connecting', live: '● Live', lost: '✕ Not connected' };

/** Pages are told apart after the #, which keeps patients' identifiers out of proxies' logs. */
function useRoute(): URLSearchParams {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    addEventListener('hashchange', () => {
      setHash(location.hash);
      scrollTo(0, 0);
      document.querySelector('main')?.focus({ preventScroll: true });
    });
  }, []);
  return new URLSearchParams(hash.slice(1));
}

export function App(): JSX.Element {
  const [token, setToken] = useState(sessionStorage.getItem('token') ?? undefined);
  const [unit, setUnit] = useState(localStorage.getItem('unit') ?? '');
  const [answering, setAnswering] = useState<Answering>();
  const route = useRoute();
  const live = useLive(token);
  const client = useMemo(() => new Client(SERVER, { token }), [token]);
  const { status, connection, now } = live;

  // An alert for a patient whose unit is not known shows on every unit's board, or it might show on none.
  const patients = useMemo(
    () =>
      [...live.patients.values()].filter(
        (row) => unit === '' || shareUnit(row.units, [unit]) || (row.unit === null && row.alerts.length > 0),
      ),
    [live.patients, unit],
  );
  const { announcement, hasSound, toggleSound } = useAttention(live, patients);
  const waiting = patients.reduce((sum, row) => sum + unanswered(row).length, 0);
  const problems = status?.problems.length ?? 0;
  useEffect(() => {
    const fault = connection === 'lost' ? 'NOT CONNECTED · ' : problems > 0 ? 'FAULT · ' : '';
    document.title = `${fault}${waiting > 0 ? `(${waiting}) ` : ''}Vitalgate`;
  }, [connection, problems, waiting]);

  function signIn(given: string): void {
    sessionStorage.setItem('token', given);
    setToken(given);
  }
  function signOut(): void {
    sessionStorage.removeItem('token');
    location.reload();
  }
  function chooseUnit(chosen: string): void {
    localStorage.setItem('unit', chosen);
    setUnit(chosen);
  }

  if (live.refusal)
    return <SignIn fault={token || live.refusal.status === 403 ? live.refusal : undefined} onToken={signIn} />;
  const patient = route.get('patient');
  const isStatus = route.has('status');
  return (
    <>
      <div class="top">
        <header>
          <span class="brand">
            <img src="icon.svg" alt="" /> Vitalgate
          </span>
          <nav aria-label="Pages">
            <a href="#" aria-current={patient === null && !isStatus ? 'page' : undefined}>
              Ward {waiting > 0 && <span class="count">{waiting} unanswered</span>}
            </a>
            <a href="#status" aria-current={isStatus ? 'page' : undefined}>
              Status
            </a>
          </nav>
          {status?.mode !== 'shadow' && (
            <button onClick={toggleSound}>{hasSound ? 'Turn sound off' : 'Turn sound on'}</button>
          )}
          {token && <button onClick={signOut}>Sign out</button>}
          <span class={`connection ${connection}`}>
            {CONNECTIONS[connection]} {connection === 'live' && clockTime(now)}
          </span>
        </header>
        <Banners live={live} />
      </div>
      <main tabIndex={-1} class={connection}>
        {status &&
          (patient !== null ? (
            <PatientPage
              key={patient}
              id={patient}
              live={live}
              status={status}
              client={client}
              onAnswer={setAnswering}
            />
          ) : isStatus ? (
            <StatusPage live={live} status={status} />
          ) : (
            <WardPage {...{ live, status, patients, unit }} onUnit={chooseUnit} onAnswer={setAnswering} />
          ))}
      </main>
      <footer>
        Research software, and no approved medical device. A predicted risk does not replace clinical judgement.
      </footer>
      <p class="unseen" aria-live="assertive">
        {announcement}
      </p>
      {answering && <AnswerDialog {...answering} client={client} onClose={() => setAnswering(undefined)} />}
    </>
  );
}
