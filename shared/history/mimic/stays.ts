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
import { DAY_MS } from '../../time';
import type { TableReader } from '../csv/table';
import type { Outcome } from '../history';
import type { Intake } from '../intake';
import { icuTypeOf } from './items';
import { timeAt } from './time';

const YEAR_MS = 365.25 * DAY_MS;

interface Person {
  sex: string | null;
  /** NaN where unknown. MIMIC-IV gives an age in a year, which makes this that year's first day less the age. */
  birth: number;
}

/** Reads the tables that say who the patients are and where they lay. `patients` must come first. */
export class MimicStays {
  readonly outcomes = new Map<string, Outcome[]>();
  private readonly people = new Map<string, Person>();

  constructor(private readonly intake: Intake) {}

  readonly patients: TableReader = {
    required: ['subject_id'],
    rows: (column) => {
      const [SUBJECT, GENDER, DOB, ANCHOR_AGE, YEAR] = ['subject_id', 'gender', 'dob', 'anchor_age', 'anchor_year'].map(
        column,
      );
      return (row) => {
        const birth = DOB >= 0 ? timeAt(row, DOB) : Date.UTC(row.number(YEAR), 0) - row.number(ANCHOR_AGE) * YEAR_MS;
        this.people.set(detached(row.key(SUBJECT)), { sex: row.textOrNull(GENDER), birth });
        this.intake.ledger.use();
      };
    },
  };

  readonly admissions: TableReader = {
    required: ['subject_id', 'hadm_id', 'admittime'],
    rows: (column) => {
      const [SUBJECT, VISIT, ADMITTED] = this.admissions.required.map(column);
      const [DISCHARGED, DIED, FLAG] = ['dischtime', 'deathtime', 'hospital_expire_flag'].map(column);
      return (row) => {
        const patient = detached(row.key(SUBJECT));
        const stay = detached(row.key(VISIT));
        const admitted = timeAt(row, ADMITTED);
        const recordedDeath = timeAt(row, DIED);
        const died = row.isEmpty(FLAG) ? !Number.isNaN(recordedDeath) : row.number(FLAG) === 1;
        const deathTime = died && recordedDeath >= admitted ? recordedDeath : null;
        this.outcomes.set(patient, [...(this.outcomes.get(patient) ?? []), { stay, died, deathTime }]);

        const events = [clinicalEvent(ADMISSION, {}, admitted, { stay })];
        const { sex = null, birth = NaN } = this.people.get(patient) ?? {};
        const age = Math.floor((admitted - birth) / YEAR_MS);
        if (sex !== null) events.push(clinicalEvent(SEX, { category: sex }, admitted, { stay }));
        if (!Number.isNaN(age)) events.push(clinicalEvent(AGE, { number: Math.max(age, 0) }, admitted, { stay }));
        if (deathTime !== null) events.push(clinicalEvent(DEATH, {}, deathTime, { stay }));
        else if (!row.isEmpty(DISCHARGED)) {
          events.push(clinicalEvent(DISCHARGE, {}, Math.max(timeAt(row, DISCHARGED), admitted), { stay }));
        }
        this.intake.addAll(row, patient, events);
      };
    },
  };

  readonly icustays: TableReader = {
    required: ['subject_id', 'hadm_id', 'intime'],
    rows: (column) => {
      const [SUBJECT, VISIT, IN, OUT, UNIT] = [...this.icustays.required, 'outtime', 'first_careunit'].map(column);
      return (row) => {
        const details = { stay: row.key(VISIT) || null };
        const entered = timeAt(row, IN);
        const category = icuTypeOf(row.text(UNIT));
        const events = [clinicalEvent(ICU_ADMISSION, {}, entered, details)];
        if (category !== null) events.push(clinicalEvent('icu-type', { category }, entered, details));
        if (!row.isEmpty(OUT)) events.push(clinicalEvent(ICU_DISCHARGE, {}, timeAt(row, OUT), details));
        this.intake.addAll(row, row.key(SUBJECT), events);
      };
    },
  };

  readonly transfers: TableReader = {
    required: ['subject_id', 'hadm_id', 'intime'],
    rows: (column) => {
      const [SUBJECT, VISIT, IN, KIND] = [...this.transfers.required, 'eventtype'].map(column);
      const UNIT = Math.max(column('careunit'), column('curr_careunit'));
      return (row) => {
        const { ledger } = this.intake;
        if (row.key(VISIT) === '') {
          ledger.skip('an emergency visit with no admission');
          return;
        }
        if (row.text(KIND) === 'discharge') {
          ledger.skip('a discharge that the admission also gives');
          return;
        }
        // MIMIC-III names only intensive care units.
        const value = { category: row.textOrNull(UNIT) ?? 'ward' };
        this.intake.addAll(row, row.key(SUBJECT), [
          clinicalEvent(LOCATION, value, timeAt(row, IN), { stay: row.key(VISIT) }),
        ]);
      };
    },
  };
}
