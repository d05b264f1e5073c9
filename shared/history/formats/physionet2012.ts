import { readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import type { ClinicalEvent, ClinicalMessage } from '../../../schemas/records';
import { UserError } from '../../errors';
import { quoted } from '../../events/check-value';
import { clinicalEvent, ICU_ADMISSION } from '../../events/event';
import { parseResult } from '../../events/result';
import { memoize } from '../../memoize';
import { MINUTE_MS } from '../../time';
import type { Row } from '../csv/scanner';
import { parseTable, type TableReader } from '../csv/table';
import { refuseLongRecord } from '../files';
import type { Reading } from '../format';
import type { Outcome, PatientHistory } from '../history';
import type { Ledger } from '../ledger';
import { outcomeFolders, outcomeTables } from './outcome-tables';
import { BASE_TIME } from '../times';

// prettier-ignore
const PARAMETERS = new Map(Object.entries({
  recordid: 'RecordID', age: 'age', gender: 'sex', height: 'height', icutype: 'icu-type', weight: 'weight',
  albumin: 'albumin', alp: 'alp', alt: 'alt', ast: 'ast', bilirubin: 'bilirubin', bun: 'bun',
  cholesterol: 'cholesterol', creatinine: 'creatinine', diasabp: 'arterial-diastolic-bp', fio2: 'fio2', gcs: 'gcs',
  glucose: 'glucose', hco3: 'bicarbonate', hct: 'hematocrit', hr: 'heart-rate', k: 'potassium', lactate: 'lactate',
  mg: 'magnesium', map: 'arterial-mean-bp', mechvent: 'ventilation', na: 'sodium', nidiasabp: 'diastolic-bp',
  nimap: 'mean-bp', nisysabp: 'systolic-bp', paco2: 'paco2', pao2: 'pao2', ph: 'ph', platelets: 'platelets',
  resprate: 'respiratory-rate', sao2: 'sao2', sysabp: 'arterial-systolic-bp', temp: 'temperature',
  troponini: 'troponin-i', tropi: 'troponin-i', troponint: 'troponin-t', tropt: 'troponin-t',
  urine: 'urine-output', wbc: 'wbc',
}));
const typeOf = memoize((parameter) => PARAMETERS.get(parameter.toLowerCase()) ?? parameter);
const SEXES = ['female', 'male'];

const timeOf = memoize((text) => {
  const [, hours, minutes] = /^(\d{1,4}):([0-5]\d)(?::00)?$/.exec(text) ?? [];
  return BASE_TIME + (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
});

export function* readPhysionet2012({ files, ledger }: Reading): Generator<PatientHistory> {
  const outcomes = new Outcomes(ledger);
  const seen = new Map<string, string>();
  for (const file of files) {
    const { patient, messages } = readRecord(file, ledger);
    const twin = seen.get(patient);
    if (twin !== undefined) throw new UserError(`${file} and ${twin} both hold record ${patient}; remove one`);
    seen.set(patient, file);
    // Few commands ask for outcomes, and one stay is replayed in less time than their tables take to read.
    yield {
      patient,
      messages,
      get outcomes() {
        return outcomes.of(patient, file);
      },
    };
  }
}

function readRecord(file: string, ledger: Ledger): Omit<PatientHistory, 'outcomes'> {
  let patient = basename(file).replace(/\.\w+$/, '');
  const events: ClinicalEvent[] = [];
  let latest = BASE_TIME;

  const take = (row: Row, time: number, type: string, result: string): void => {
    if (type === 'RecordID') {
      const id = /^(\d+)(\.0)?$/.exec(result)?.[1];
      if (id === undefined)
        ledger.reject(row, `RecordID: ${quoted(result)} is no whole number; the file's name is used`);
      else ledger.use();
      patient = id ?? patient;
      return;
    }
    const value = parseResult(result, null, row.delimiter !== ',');
    if (value.number === -1) {
      ledger.skip('-1 stands for unknown');
      return;
    }
    if (type === '') {
      ledger.reject(row, 'Parameter: it has no name');
      return;
    }
    if (type === 'sex' && value.number !== null) value.category = SEXES[value.number] ?? null;
    const event: ClinicalEvent = { type, value, time, stay: null, id: null, status: 'final', issued: null };
    const kept = ledger.admit(row, event, time);
    if (kept !== null) events.push(kept);
    if (time > latest) latest = time;
  };

  const reader: TableReader = {
    required: ['time', 'parameter', 'value'],
    takesFaults: true,
    rows(column) {
      const [TIME, PARAMETER, VALUE] = reader.required.map(column);
      return (row) => {
        const time = timeOf(row.text(TIME));
        const type = typeOf(row.text(PARAMETER));
        if (row.fault === null && !Number.isNaN(time)) {
          take(row, time, type, row.text(VALUE));
          return;
        }
        const reason =
          row.fault === null ? `Time: ${quoted(row.text(TIME))} is not hours:minutes` : `row: ${row.fault}`;
        const replacement = ledger.refuse(row, clinicalEvent(type, {}, time), time || latest, reason);
        if (replacement !== null) events.push(replacement);
      };
    },
  };
  refuseLongRecord(file, statSync(file).size);
  parseTable(file, readFileSync(file, 'utf8'), reader, ledger);

  if (events.some((event, index) => index > 0 && event.time < events[index - 1].time)) {
    events.sort((a, b) => a.time - b.time);
  }
  const admission = clinicalEvent(ICU_ADMISSION, {}, BASE_TIME, { stay: patient });
  let message: ClinicalMessage = { patient, known: BASE_TIME, events: [admission] };
  const messages = [message];
  for (const event of events) {
    if (event.time === message.known) message.events.push(event);
    else messages.push((message = { patient, known: event.time, events: [event] }));
  }
  return { patient, messages };
}

/** The `Outcomes-*.txt` tables that lie in a record's folder or beside it. */
class Outcomes {
  private readonly searched = new Set<string>();
  private readonly byRecord = new Map<string, Outcome>();

  constructor(private readonly ledger: Ledger) {}

  of(patient: string, file: string): Outcome[] {
    for (const folder of outcomeFolders(file)) this.search(folder);
    const outcome = this.byRecord.get(patient);
    return outcome ? [outcome] : [];
  }

  private search(folder: string): void {
    if (this.searched.has(folder)) return;
    this.searched.add(folder);
    const reader: TableReader = {
      required: ['recordid', 'in-hospital_death'],
      rows: (column) => (row) => {
        const stay = row.key(column('recordid'));
        const flag = row.number(column('in-hospital_death'));
        if (flag !== 0 && flag !== 1) throw new UserError(`${row.file}:${row.line}: In-hospital_death must be 0 or 1`);
        // Survival is in whole days, which is too coarse for a time of death.
        this.byRecord.set(stay, { stay, died: flag === 1, deathTime: null });
      },
    };
    for (const table of outcomeTables(folder)) parseTable(table, readFileSync(table, 'utf8'), reader, this.ledger);
  }
}
