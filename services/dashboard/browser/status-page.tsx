import type { ComponentChildren, JSX } from 'preact';
import type { Status } from '../../../shared/client';
import type { Live } from './live';
import { ageOf, DataAge } from './score';
import { counted, dayAndTime, labelOf } from './words';

interface ListProps {
  title: string;
  columns: string[];
  rows: ComponentChildren[][];
  note?: string;
}

function List({ title, columns, rows, note }: ListProps): JSX.Element {
  return (
    <section class="card">
      <h2>{title}</h2>
      {note && <p class="quiet">{note}</p>}
      {rows.length > 0 && (
        <table>
          <thead>
            <tr>
              {columns.map((name) => (
                <th key={name}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((cells, row) => (
              <tr key={row}>
                {cells.map((cell, column) => (
                  <td key={column}>{cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </section>
  );
}

export function StatusPage({ live, status }: { live: Live; status: Status }): JSX.Element {
  const { workers, feeds, webhooks, deadLetters, problems } = status;
  const state = (isWell: boolean, text: string): JSX.Element =>
    live.connection !== 'live' ? (
      <span>Not known</span>
    ) : isWell ? (
      <span class="well">✓ {text}</span>
    ) : (
      <span class="flag">▲ {text}</span>
    );
  const patients = [...live.patients.values()].sort((a, b) => (b.score?.time ?? '').localeCompare(a.score?.time ?? ''));
  const units = [...new Set(patients.map(({ unit }) => unit))].sort();
  const noWebhooks =
    status.mode === 'shadow' ? 'None is called in shadow mode.' : 'None is set up, so only this board notifies.';

  return (
    <>
      <div class="heading">
        <div>
          <h1>Status</h1>
          <p>
            {state(
              problems.length === 0,
              problems.length === 0
                ? 'Data is coming in, and every worker keeps up.'
                : counted(problems.length, 'problem'),
            )}
          </p>
        </div>
      </div>
      <div class="status">
        <List
          title="Workers"
          columns={['Worker', 'State', 'Waiting', 'Lag']}
          rows={workers.map((worker) => [
            worker.name,
            worker.state === 'off' ? 'Has not run' : state(worker.state === 'working', labelOf(worker.state)),
            worker.lag,
            `${worker.waitSeconds.toFixed(0)} s`,
          ])}
        />
        <List
          title="Feeds"
          columns={['Data', 'State', 'Last received']}
          rows={feeds.map(({ name, last, quiet }) => [
            name,
            last === null && !quiet ? 'Awaited' : state(!quiet, quiet ? 'Quiet' : 'Coming in'),
            last === null ? 'Never' : dayAndTime(last),
          ])}
        />
        <List
          title="Units"
          columns={['Unit', 'Patients', 'Newest data']}
          note={units.length === 0 ? 'No patient is on the board.' : undefined}
          rows={units.map((unit) => {
            const here = patients.filter((patient) => patient.unit === unit);
            return [unit ?? 'Not known', here.length, <DataAge key="age" {...ageOf(here[0], live.now, status)} />];
          })}
        />
        <List
          title="Webhooks"
          columns={['Receiver', 'State', 'Waiting']}
          note={webhooks.length === 0 ? noWebhooks : undefined}
          rows={webhooks.map(({ name, waiting, failure }) => [
            name,
            state(failure === null, failure === null ? 'No failure' : `Failing: ${failure}`),
            waiting,
          ])}
        />
        <List
          title="Dead letters"
          columns={['Refused', 'Source', 'Patient', 'Why']}
          note={`Messages refused, whole or in part, in the last 24 hours: ${deadLetters.lastDay}`}
          rows={deadLetters.newest.map(({ time, source, patient, reason }) => [
            dayAndTime(time),
            source,
            patient ?? '–',
            reason,
          ])}
        />
      </div>
    </>
  );
}
