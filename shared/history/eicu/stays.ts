import type { ClinicalEvent, Value } from '../../../schemas/records';
import {
  ADMISSION,
  AGE,
  clinicalEvent,
  DEATH,
  DISCHARGE,
  ICU_ADMISSION,
  ICU_DISCHARGE,
  LOCATION,
  SEX,
} from '../../events/event';
import { detached } from '../../memoize';
import { DAY_MS, MINUTE_MS } from '../../time';
import { readTable, type TableReader } from '../csv/table';
import type { Outcome } from '../history';
import type { Intake } from '../intake';
import type { Ledger } from '../ledger';
import { icuTypeOf } from '../mimic/items';
import { BASE_TIME } from '../times';

/** eICU has no dates. A patient's hospital stays are laid this far apart, so that none runs into the next. */
const BETWEEN_VISITS_MS = 1000 * DAY_MS;
const COLUMNS = ['patientunitstayid', 'uniquepid', 'patienthealthsystemstayid', 'hospitaladmitoffset'];

export interface EicuStays {
  /** By `patientunitstayid`: whose stay it is, and the time from which its offsets count. */
  units: Map<number, { patient: string; zero: number }>;
  outcomes: Map<string, Outcome[]>;
}

/** Reads the patient table, which has one row for each stay in a unit. */
export async function readStays(file: string, intake: Intake, uncounted: Ledger): Promise<EicuStays> {
  const visits = await orderVisits(file, uncounted);
  const stays: EicuStays = { units: new Map(), outcomes: new Map() };
  const rows: TableReader['rows'] = (column) => (row) => {
    const text = (name: string): string => row.text(column(name));
    const number = (name: string): number => row.number(column(name));
    const patient = detached(text('uniquepid'));
    const stay = detached(text('patienthealthsystemstayid'));
    const admitted = visits.get(stay) ?? NaN;
    const zero = admitted - number('hospitaladmitoffset') * MINUTE_MS;
    stays.units.set(number('patientunitstayid'), { patient, zero });

    const events: ClinicalEvent[] = [];
    const add = (type: string, value: Partial<Value>, time = zero): void => {
      events.push(clinicalEvent(type, value, time, { stay }));
    };
    // The rows of one hospital stay repeat its admission and discharge, which then are the same events.
    add(ADMISSION, {}, admitted);
    const age = text('age').startsWith('>') ? 90 : number('age');
    if (!Number.isNaN(age)) add(AGE, { number: age }, admitted);
    if (/^(fe)?male$/i.test(text('gender'))) add(SEX, { category: text('gender') }, admitted);
    if (number('admissionheight') > 0) add('height', { number: number('admissionheight') });
    if (number('admissionweight') > 0) add('weight', { number: number('admissionweight') });

    const left = zero + number('unitdischargeoffset') * MINUTE_MS;
    if (text('unitstaytype').startsWith('stepdown')) add(LOCATION, { category: 'step-down' });
    else {
      const category = icuTypeOf(text('unittype'));
      add(LOCATION, { category: text('unittype') || null });
      add(ICU_ADMISSION, {});
      if (category !== null) add('icu-type', { category });
      if (!Number.isNaN(left)) add(ICU_DISCHARGE, {}, left);
    }

    const ended = zero + number('hospitaldischargeoffset') * MINUTE_MS;
    const status = text('hospitaldischargestatus').toLowerCase();
    const deathTime = status === 'expired' && ended >= zero ? ended : null;
    if (!Number.isNaN(ended)) add(deathTime === null ? DISCHARGE : DEATH, {}, Math.max(ended, admitted));
    const others = (stays.outcomes.get(patient) ?? []).filter((outcome) => outcome.stay !== stay);
    stays.outcomes.set(patient, [...others, { stay, died: status === '' ? null : status === 'expired', deathTime }]);
    intake.addAll(row, patient, events);
  };
  await readTable(file, { required: COLUMNS, rows }, intake.ledger, intake.sorter.pause);
  return stays;
}

/** Gives each hospital stay its time of admission: by year of discharge, with a fatal one last. */
async function orderVisits(file: string, ledger: Ledger): Promise<Map<string, number>> {
  const byPatient = new Map<string, Map<string, number>>();
  const rows: TableReader['rows'] = (column) => (row) => {
    const patient = detached(row.text(column('uniquepid')));
    const died = row.text(column('hospitaldischargestatus')).toLowerCase() === 'expired';
    const rank = died ? 1e4 : row.number(column('hospitaldischargeyear')) || 0;
    const ranks = byPatient.get(patient) ?? new Map<string, number>();
    byPatient.set(patient, ranks.set(detached(row.text(column('patienthealthsystemstayid'))), rank));
  };
  await readTable(file, { required: COLUMNS, rows }, ledger);
  return new Map(
    [...byPatient.values()].flatMap((ranks) =>
      [...ranks]
        .sort(([a, rankA], [b, rankB]) => rankA - rankB || Number(a) - Number(b))
        .map(([visit], index) => [visit, BASE_TIME + index * BETWEEN_VISITS_MS] as const),
    ),
  );
}
