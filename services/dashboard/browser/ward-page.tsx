import { Component, type JSX } from 'preact';
import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import type { Patient, Status } from '../../../shared/client';
import { AlertLine, type OnAnswer } from './alert-line';
import { unanswered, urgencyOf } from './attention';
import type { Live } from './live';
import { type Age, ageOf, DataAge, linkTo, Risk, Trend } from './score';
import { counted, whyNotScored } from './words';

/** More than a unit holds. Laying out a whole hospital at each change would make the page stutter. */
const PAGE_ROWS = 60;

const byName = new Intl.Collator(undefined, { numeric: true }).compare;

/** Alerts first, and then by risk as it is shown, so that rows do not trade places over a hidden decimal. */
function ordered(patients: Patient[]): Patient[] {
  const keyed = patients.map((patient) => ({
    patient,
    urgency: Math.max(0, ...patient.alerts.map(urgencyOf)),
    risk: Math.round(100 * (patient.score?.mortality ?? -1)),
    name: patient.bed ?? patient.patient,
  }));
  return keyed
    .sort((a, b) => b.urgency - a.urgency || b.risk - a.risk || byName(a.name, b.name))
    .map(({ patient }) => patient);
}

type RowProps = Age & { patient: Patient; onAnswer: OnAnswer };

class Row extends Component<RowProps> {
  override shouldComponentUpdate({ patient, age, isStale }: RowProps): boolean {
    return patient !== this.props.patient || age !== this.props.age || isStale !== this.props.isStale;
  }

  render(): JSX.Element {
    const { patient, age, isStale, onAnswer } = this.props;
    return (
      <div role="row">
        <div role="cell">
          <strong class="bed">{patient.bed ?? '–'}</strong>
        </div>
        <div role="rowheader">
          <a href={linkTo(patient.patient)}>{patient.patient}</a>
          <p class="quiet">{patient.unit ?? 'Unit not known'}</p>
        </div>
        <div role="cell">
          <Risk patient={patient} />
        </div>
        <div role="cell">
          <Trend trend={patient.trend} />
        </div>
        <div role="cell" class="alerts">
          {patient.alerts
            .toSorted((a, b) => urgencyOf(b) - urgencyOf(a))
            .map((tracked) => (
              <AlertLine key={tracked.alert.id} {...{ patient, tracked, onAnswer }} />
            ))}
        </div>
        <div role="cell">
          <DataAge age={age} isStale={isStale} />
        </div>
      </div>
    );
  }
}

interface Props {
  live: Live;
  status: Status;
  /** Those of the chosen unit. */
  patients: Patient[];
  unit: string;
  onUnit: (unit: string) => void;
  onAnswer: OnAnswer;
}

export function WardPage({ live, status, patients, unit, onUnit, onAnswer }: Props): JSX.Element {
  const [search, setSearch] = useState('');
  const [wantedPage, setPage] = useState(0);
  const units = [...new Set([unit, ...[...live.patients.values()].flatMap((row) => row.units)])].filter(Boolean);
  const sought = search.trim().toLowerCase();
  const found = useMemo(
    () =>
      ordered(
        patients.filter((row) => [row.patient, row.bed ?? ''].some((text) => text.toLowerCase().includes(sought))),
      ),
    [patients, sought],
  );
  const pages = Math.ceil(found.length / PAGE_ROWS);
  const page = Math.max(0, Math.min(wantedPage, pages - 1));
  const listed = found.slice(page * PAGE_ROWS, (page + 1) * PAGE_ROWS);
  const elsewhere = found.flatMap(unanswered).length - listed.flatMap(unanswered).length;
  const unscored = patients.filter(whyNotScored).length;
  const stale = patients.filter((row) => ageOf(row, live.now, status).isStale).length;

  // A row that moves loses the keyboard's focus.
  const focused = document.activeElement;
  useLayoutEffect(() => {
    if (focused instanceof HTMLElement && document.activeElement === document.body)
      focused.focus({ preventScroll: true });
  });

  return (
    <>
      <div class="heading">
        <div>
          <h1>{unit || 'All units'}</h1>
          <p class="quiet">
            {counted(patients.length, 'patient')} · {unscored} not scored · {stale} with stale data
          </p>
        </div>
        <label>
          Unit
          <select value={unit} onChange={(event) => onUnit(event.currentTarget.value)}>
            <option value="">All units</option>
            {units.sort(byName).map((name) => (
              <option key={name} value={name}>
                {name}
              </option>
            ))}
          </select>
        </label>
        <label>
          Find a patient or bed
          <input type="search" onInput={(event) => setSearch(event.currentTarget.value)} />
        </label>
      </div>
      {sought && (
        <p class="flag">The search hides {counted(patients.length - found.length, 'patient')}, with any alerts.</p>
      )}
      {pages > 1 && (
        <div class="pager">
          <button disabled={page === 0} onClick={() => setPage(page - 1)}>
            Previous
          </button>
          Page {page + 1} of {pages}
          <button disabled={page === pages - 1} onClick={() => setPage(page + 1)}>
            Next
          </button>
          {elsewhere > 0 && <span class="flag">{counted(elsewhere, 'unanswered alert')} on other pages</span>}
        </div>
      )}
      <div class="card ward" role="table" aria-label="Patients: alerts first, then by risk">
        <div role="row">
          {['Bed', 'Patient', 'Risk of death', 'Last 12 hours', 'Alerts', 'Newest data'].map((name) => (
            <div key={name} role="columnheader">
              {name}
            </div>
          ))}
        </div>
        {listed.map((patient) => (
          <Row key={patient.patient} patient={patient} onAnswer={onAnswer} {...ageOf(patient, live.now, status)} />
        ))}
      </div>
      {found.length === 0 && <p class="more quiet">No patients to show.</p>}
    </>
  );
}
