import { basename, dirname } from 'node:path';
import { checkEvent, isTime, Refusal } from '../../events/check';
import { BIRTH, clinicalEvent, ICU_ADMISSION, SEX } from '../../events/event';
import { detached, memoize } from '../../memoize';
import { termOf } from '../../terminology/lookup';
import { openScratch } from '../duckdb';
import type { Reading } from '../format';
import type { PatientHistory } from '../history';
import { Intake, numberValue, plainEvent } from '../intake';
import { NO_VALUE, type Place } from '../ledger';
import { type MedsCode, medsCode, RECORDED_DEATH } from '../meds/codes';
import { applyFacts, type Facts } from '../meds/facts';
import { parquetRows } from '../meds/parquet';
import { codeValue } from '../mimic/codes';
import { icuTypeOf } from '../mimic/items';
import { reconcile } from '../mimic/reconcile';
import { sortByPatient } from '../sort/sorter';

type MedsRow = [
  patient: string,
  time: number | null,
  code: string,
  number: number | null,
  text: string,
  unit: string | null,
];

const isMetadata = (file: string): boolean => basename(dirname(file)) === 'metadata';

/** Reads the official layout (`data/**.parquet` and `metadata/codes.parquet`), or any Parquet file of MEDS rows. */
export async function* readMeds({ files, ledger, mappings }: Reading): AsyncGenerator<PatientHistory> {
  const facts = new Map<string, Facts>();
  const codeOf = memoize((text) => medsCode(text, mappings, ledger));
  ledger.notes.add('MEDS has one time an event, so results count as known when they were sampled, which is too early');

  const patients = sortByPatient(async (sorter) => {
    const intake = new Intake(ledger, sorter);
    const scratch = await openScratch();
    try {
      for (const file of files.filter((path) => isMetadata(path) && basename(path) === 'codes.parquet')) {
        const select = (columns: ReadonlyMap<string, string>): string =>
          `code, ${columns.has('description') ? 'description' : 'NULL'}`;
        for await (const rows of parquetRows(scratch.connection, file, select)) {
          for (const [code, label] of rows) if (label !== null) ledger.labels.set(String(code), String(label));
        }
      }
      for (const file of files.filter((path) => !isMetadata(path))) {
        let current: MedsRow | undefined;
        const place = { file, line: 0, raw: () => JSON.stringify(current) };
        for await (const rows of parquetRows(scratch.connection, file, selectEvents)) {
          for (current of rows as MedsRow[]) {
            place.line++;
            take(place, current, codeOf(current[2]), intake, facts);
          }
          await sorter.pause();
        }
      }
    } finally {
      scratch.close();
    }
  });
  for await (const { patient, messages } of patients) {
    applyFacts(patient, messages, facts.get(patient) ?? {}, ledger);
    yield { patient, messages: reconcile(messages, ledger), outcomes: [] };
  }
}

function selectEvents(columns: ReadonlyMap<string, string>): string {
  const first = (...names: string[]): string => names.find((name) => columns.has(name)) ?? 'NULL';
  const patient = first('subject_id', 'patient_id');
  if (patient === 'NULL' || !columns.has('code') || !/^(TIMESTAMP|DATE)/.test(columns.get('time') ?? '')) {
    throw new Error('a MEDS file has the columns subject_id, time (a timestamp), code and numeric_value');
  }
  return [
    `coalesce(${patient}::VARCHAR, '')`,
    'epoch_ms("time")::DOUBLE',
    "coalesce(code::VARCHAR, '')",
    // By way of its shortest text, the float nearest 6.1 becomes 6.1 and not 6.0999999.
    `try_cast(${first('numeric_value', 'value')}::VARCHAR AS DOUBLE)`,
    `coalesce(${first('text_value')}::VARCHAR, '')`,
    `${first('unit')}::VARCHAR`,
  ].join(', ');
}

function take(place: Place, row: MedsRow, code: MedsCode, intake: Intake, all: Map<string, Facts>): void {
  const [patient, time, , number, text, unit] = row;
  const { ledger } = intake;
  if (code.rule !== null) {
    ledger.skip(code.rule);
    return;
  }
  const { type, category } = code;

  if (type === SEX || type === BIRTH || type === RECORDED_DEATH) {
    const facts = all.get(patient) ?? {};
    all.set(detached(patient), facts);
    if (type === SEX) {
      const checked = checkEvent(clinicalEvent(SEX, { category: category ?? text }, 0), 0);
      if (checked instanceof Refusal) {
        ledger.reject(place, checked.reason);
        return;
      }
      facts.sex = checked.value.category ?? undefined;
    } else if (time === null || !isTime(time)) {
      ledger.reject(place, 'time: it is missing, or not between the years 1900 and 3000');
      return;
    } else facts[type === BIRTH ? 'birth' : 'death'] = time;
    ledger.use();
    return;
  }
  if (time === null && !code.isConcept) {
    ledger.skip('a fact with no time');
    return;
  }

  const icuType = type === ICU_ADMISSION ? icuTypeOf(category ?? '') : null;
  if (icuType !== null && time !== null) {
    intake.addAll(place, patient, [
      clinicalEvent(type, {}, time),
      clinicalEvent('icu-type', { category: icuType }, time),
    ]);
    return;
  }
  const value = codeValue(code, number ?? NaN, text, unit);
  if (value === null && termOf(type)?.kind === 'quantity') {
    ledger.skip(NO_VALUE);
    return;
  }
  intake.add(place, patient, time ?? NaN, plainEvent(type, value ?? { ...numberValue(null), category }, time ?? NaN));
}
