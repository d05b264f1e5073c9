import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { RequestError } from '../../../shared/client';

export function SignIn({ fault, onToken }: { fault?: RequestError; onToken: (token: string) => void }): JSX.Element {
  const [token, setToken] = useState('');
  function submit(event: Event): void {
    event.preventDefault();
    onToken(token.trim());
  }
  return (
    <main>
      <form class="card sign-in" onSubmit={submit}>
        <h1>Sign in to Vitalgate</h1>
        <p class="quiet">No alerts are shown until you do.</p>
        <label>
          Access token
          <input
            type="password"
            required
            autofocus
            pattern="\s*[!-~]+\s*"
            onInput={(event) => setToken(event.currentTarget.value)}
          />
        </label>
        {fault && (
          <p class="error" role="alert">
            {fault.status === 401 ? 'This token is not known.' : fault.message}
          </p>
        )}
        <button class="primary">Sign in</button>
      </form>
    </main>
  );
}
