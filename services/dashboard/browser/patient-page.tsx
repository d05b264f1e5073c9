import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Client, PatientChart, Status } from '../../../shared/client';
import { HOUR_MS, SECOND_MS } from '../../../shared/time';
import { AlertDetails } from './alert-details';
import { AlertLine, type OnAnswer } from './alert-line';
import { Assessments } from './assessments';
import { urgencyOf } from './attention';
import type { Live } from './live';
import { Plot } from './plot';
import { ageOf, DataAge, Risk } from './score';
import { labelOf, percent, placeOf, quantity } from './words';

const REFRESH_MS = 3 * SECOND_MS;

/** In the order of an observation chart. Everything else is a laboratory result, with potassium first. */
const BEDSIDE = [
  /^heart/,
  /systolic/,
  /diastolic/,
  /mean-bp/,
  /^respiratory/,
  /^spo2/,
  /^temp/,
  /^gcs/,
  /^urine-output/,
  /^(fio2|etco2|oxygen|vent|weight)/,
];
const bedsideRank = (type: string): number => BEDSIDE.findIndex((pattern) => pattern.test(type));

function useChart(client: Client, id: string): { chart?: PatientChart; fault?: string } {
  const [state, setState] = useState<ReturnType<typeof useChart>>({});
  useEffect(() => {
    let timer: number | undefined;
    let isOpen = true;
    async function refresh(): Promise<void> {
      await client.chart(id).then(
        (chart) => setState({ chart }),
        (error: unknown) => setState(({ chart }) => ({ chart, fault: (error as Error).message })),
      );
      if (isOpen) timer = window.setTimeout(() => void refresh(), REFRESH_MS);
    }
    void refresh();
    return () => {
      isOpen = false;
      clearTimeout(timer);
    };
  }, [client, id]);
  return state;
}

function Plots({ chart: { risks, measurements, patient } }: { chart: PatientChart }): JSX.Element {
  const all = [...risks, ...measurements].filter(({ times }) => times.length > 0);
  const to = Math.max(...all.map(({ times }) => times[times.length - 1]));
  const span: [number, number] = [Math.min(to - HOUR_MS, ...all.map(({ times }) => times[0])), to];
  const marks = patient.alerts.flatMap(({ alert, revisions }) =>
    revisions
      .filter(({ status }) => alert.status !== 'retracted' && status !== 'resolved')
      .map(({ time }) => Date.parse(time)),
  );
  const scored = risks.filter(({ values }) => values.some((value) => value !== null));
  const sections = {
    'Vital signs': measurements
      .filter(({ type }) => bedsideRank(type) >= 0)
      .sort((a, b) => bedsideRank(a.type) - bedsideRank(b.type)),
    'Laboratory results': measurements
      .filter(({ type }) => bedsideRank(type) < 0)
      .sort((a, b) => Number(b.type === 'potassium') - Number(a.type === 'potassium') || a.type.localeCompare(b.type)),
  };
  return (
    <>
      {scored.length > 0 && (
        <section>
          <h2>Predicted risks {marks.length > 0 && <span class="quiet">Dashed lines mark alerts.</span>}</h2>
          <div class="plots">
            {scored.map(({ type, times, values }) => (
              <Plot key={type} label={labelOf(type)} {...{ times, values, span, marks }} print={percent} isRisk />
            ))}
          </div>
        </section>
      )}
      {Object.entries(sections).map(
        ([title, series]) =>
          series.length > 0 && (
            <section key={title}>
              <h2>{title}</h2>
              <div class="plots">
                {series.map(({ type, unit, bound, times, values }) => (
                  <Plot
                    key={type}
                    label={labelOf(type)}
                    {...{ times, values, span, marks }}
                    print={(value, isNewest) => quantity(value, unit, isNewest ? bound : undefined)}
                  />
                ))}
              </div>
            </section>
          ),
      )}
    </>
  );
}

interface Props {
  id: string;
  live: Live;
  status: Status;
  client: Client;
  onAnswer: OnAnswer;
}

export function PatientPage({ id, live, status, client, onAnswer }: Props): JSX.Element {
  const { chart, fault } = useChart(client, id);
  const row = live.patients.get(id);
  const patient = row ?? chart?.patient;
  if (!patient)
    return (
      <>
        <h1>{id}</h1>
        <p class={fault ? 'error' : 'quiet'}>{fault ?? 'Loading…'}</p>
      </>
    );

  // The row is always current. The chart adds the alerts that have left the board.
  const current = (row?.alerts ?? []).toSorted((a, b) => urgencyOf(b) - urgencyOf(a));
  const past = (chart?.patient.alerts ?? []).filter(
    ({ alert, state }) => state === 'closed' && !current.some((each) => each.alert.id === alert.id),
  );
  const list = (alerts: typeof current): JSX.Element[] =>
    alerts.map((tracked) => (
      <AlertLine key={tracked.alert.id} {...{ patient, tracked, onAnswer }}>
        <AlertDetails {...tracked} />
      </AlertLine>
    ));
  return (
    <>
      <div class="heading">
        <div>
          <h1>{id}</h1>
          <p class="quiet">{placeOf(patient)}</p>
        </div>
        <dl>
          <div>
            <dt>Risk of death</dt>
            <dd>
              <Risk patient={patient} />
            </dd>
          </div>
          <div>
            <dt>Newest data</dt>
            <dd>
              <DataAge {...ageOf(patient, live.now, status)} />
            </dd>
          </div>
        </dl>
      </div>
      <section class="alert-list">
        <h2>Alerts</h2>
        {current.length > 0 ? list(current) : <p class="quiet">No alert is open.</p>}
      </section>
      {fault && <p class="error">The plots are not current. {fault}</p>}
      {chart && <Assessments {...chart} />}
      {chart && <Plots chart={chart} />}
      {past.length > 0 && (
        <section class="alert-list">
          <h2>Earlier alerts</h2>
          {list(past.toReversed())}
        </section>
      )}
      {patient.score && (
        <p class="more quiet">
          Stay {patient.score.stay} · Model {patient.score.model}
        </p>
      )}
    </>
  );
}
