import { useEffect, useState } from 'preact/hooks';
import type { BoardUpdate, Patient, Status } from '../../../shared/client/api';
import { readStream, RequestError } from '../../../shared/client/request';
import { SECOND_MS } from '../../../shared/time';

/** The server sends something every second. */
const SILENCE_LIMIT_MS = 6 * SECOND_MS;
const RECONNECT_MS = SECOND_MS;

export const SERVER = new URL('.', location.href).href;

export interface Live {
  connection: 'connecting' | 'live' | 'lost';
  /** Why the server will not show the board to this user. */
  refusal?: RequestError;
  status?: Status;
  patients: ReadonlyMap<string, Patient>;
  /** The server's time. It runs on while the connection is lost, so that data is seen to age. */
  now: number;
}

/** The board, kept current for as long as the page is open. */
export function useLive(token: string | undefined): Live {
  const [live, setLive] = useState<Live>({ connection: 'connecting', patients: new Map(), now: Date.now() });
  useEffect(() => {
    const leaving = new AbortController();
    void follow(token, leaving.signal, setLive);
    return () => leaving.abort();
  }, [token]);
  return live;
}

async function follow(
  token: string | undefined,
  signal: AbortSignal,
  set: (change: (live: Live) => Live) => void,
): Promise<void> {
  let skew = 0;
  for (;;) {
    try {
      for await (const item of readStream({ url: new URL('api/board', SERVER), token }, SILENCE_LIMIT_MS, signal)) {
        if (!('data' in item)) continue;
        const update = JSON.parse(item.data) as BoardUpdate;
        const now = Date.parse(update.status.now);
        skew = now - Date.now();
        set(({ patients }) => ({ connection: 'live', status: update.status, patients: apply(update, patients), now }));
      }
    } catch (error) {
      if (signal.aborted) return;
      const refusal = error instanceof RequestError && [401, 403].includes(error.status) ? error : undefined;
      set((live) => ({ ...live, connection: 'lost', refusal, now: Date.now() + skew }));
      await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
    }
  }
}

function apply({ whole, changed, removed }: BoardUpdate, before: Live['patients']): Live['patients'] {
  if (!whole && changed.length + removed.length === 0) return before;
  const patients = new Map(whole ? [] : before);
  for (const row of changed) patients.set(row.patient, row);
  for (const patient of removed) patients.delete(patient);
  return patients;
}
