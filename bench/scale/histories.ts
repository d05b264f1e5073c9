/** One synthetic ICU, written in each format that `replay` reads. */
import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { ClinicalEvent, ClinicalMessage } from '../../schemas/records';
import { clinicalEvent, DEATH, DISCHARGE } from '../../shared/events/event';
import { openScratch } from '../../shared/history/duckdb';
import { syntheticIcu } from '../../shared/synthetic/icu';
import { HOUR_MS, MINUTE_MS } from '../../shared/time';
import { iso, loincOf, measurements, observations, oru, PLAIN_COLUMNS, plainRows } from '../forms';

export const HOURS = 48;

// prettier-ignore
const NAMES: Partial<Record<string, [physionet2012: string, physionet2019: string, mimic: number]>> = {
  'heart-rate': ['HR', 'HR', 220045], 'systolic-bp': ['NISysABP', 'SBP', 220179], 'mean-bp': ['NIMAP', 'MAP', 220181],
  'diastolic-bp': ['NIDiasABP', 'DBP', 220180], 'respiratory-rate': ['RespRate', 'Resp', 220210],
  spo2: ['SaO2', 'O2Sat', 220277], temperature: ['Temp', 'Temp', 223762], 'urine-output': ['Urine', 'Urine', 226559],
  gcs: ['GCS', 'GCS', 198], potassium: ['K', 'Potassium', 227442], sodium: ['Na', 'Na', 220645],
  bicarbonate: ['HCO3', 'HCO3', 227443], bun: ['BUN', 'BUN', 225624], creatinine: ['Creatinine', 'Creatinine', 220615],
  glucose: ['Glucose', 'Glucose', 220621], lactate: ['Lactate', 'Lactate', 225668], wbc: ['WBC', 'WBC', 220546],
  hematocrit: ['HCT', 'Hct', 220545], platelets: ['Platelets', 'Platelets', 227457],
};
const TYPES = Object.keys(NAMES);

/** Two days of each patient, one in five of whom then dies. */
export function staysOf(patients: number, start = Date.UTC(2024, 0)): ClinicalMessage[][] {
  const stays = new Map<string, ClinicalMessage[]>();
  for (const message of syntheticIcu({ beds: patients, hours: HOURS, seed: 11, start })) {
    if (!stays.has(message.patient)) stays.set(message.patient, []);
    stays.get(message.patient)?.push(message);
  }
  return [...stays].map(([patient, messages], index) => {
    const known = messages[0].known + HOURS * HOUR_MS;
    return [...messages, { patient, known, events: [clinicalEvent(index % 5 === 0 ? DEATH : DISCHARGE, {}, known)] }];
  });
}

/** Adds lines to a file, under a header that is written once. */
type Append = (file: string, header: string, lines: string[]) => void;
type Writer = (stay: ClinicalMessage[], id: number, append: Append) => void;

const valuesOf = (stay: ClinicalMessage[]): ClinicalEvent[] =>
  stay.flatMap(measurements).filter(({ type }) => type in NAMES);
const minutesInto = ([{ known }]: ClinicalMessage[], time: number): number => (time - known) / MINUTE_MS;

const WRITERS: Record<string, Writer> = {
  table: (stay, _, append) => append('events.csv', PLAIN_COLUMNS, stay.flatMap(plainRows)),
  hl7: (stay, id, append) =>
    append(
      'messages.hl7',
      '',
      stay.slice(0, -1).map((message, at) => oru(message, 100 * id + at)),
    ),
  fhir(stay, id, append) {
    const resources = stay.flatMap((message, at) => observations(message, 100 * id + at));
    append(
      'Observation.ndjson',
      '',
      resources.map((each) => JSON.stringify(each)),
    );
  },
  physionet2012(stay, id, append) {
    const rows = valuesOf(stay).map(({ type, value, time }) => {
      const clock = `${String(minutesInto(stay, time) / 60).padStart(2, '0')}:00`;
      return [clock, NAMES[type]?.[0], value.number].join();
    });
    append(`${id}.txt`, 'Time,Parameter,Value', [`00:00,RecordID,${id}`, '00:00,Age,70', ...rows]);
  },
  physionet2019(stay, id, append) {
    const hours = Array.from({ length: HOURS }, (_, hour) => [...TYPES.map(() => NaN), 70, hour + 1]);
    for (const { type, value, time } of valuesOf(stay))
      hours[minutesInto(stay, time) / 60][TYPES.indexOf(type)] = value.number ?? NaN;
    const header = [...TYPES.map((type) => NAMES[type]?.[1]), 'Age', 'ICULOS'].join('|');
    append(
      `p${id}.psv`,
      header,
      hours.map((row) => row.join('|')),
    );
  },
  mimic4(stay, id, append) {
    const clock = (time: number): string => iso(time).slice(0, 19).replace('T', ' ');
    const span = [id, id, id, 'MICU', clock(stay[0].known), clock(stay[0].known + HOURS * HOUR_MS)].join();
    append('icustays.csv', 'subject_id,hadm_id,stay_id,first_careunit,intime,outtime', [span]);
    const rows = valuesOf(stay).map(({ type, value: { number }, time }) =>
      [id, NAMES[type]?.[2], clock(time), clock(time), number, number].join(),
    );
    append('chartevents.csv', 'subject_id,itemid,charttime,storetime,value,valuenum', rows);
  },
  eicu(stay, id, append) {
    const columns =
      'patientunitstayid,uniquepid,patienthealthsystemstayid,age,hospitaladmitoffset,hospitaldischargeoffset,' +
      'hospitaldischargestatus,unittype,unitdischargeoffset';
    append('patient.csv', columns, [[id, id, id, 70, 0, 60 * HOURS, 'Alive', 'MICU', 60 * HOURS].join()]);
    const values = valuesOf(stay).map(({ type, value, time }) => ({
      type,
      row: [id, minutesInto(stay, time), value.number].join(),
    }));
    const pulses = values.flatMap(({ type, row }) => (type === 'heart-rate' ? [row] : []));
    append('vitalPeriodic.csv', 'patientunitstayid,observationoffset,heartrate', pulses);
    const others = values.flatMap(({ type, row }) => (type === 'heart-rate' ? [] : [`${row},${type}`]));
    append('lab.csv', 'patientunitstayid,labresultoffset,labresult,labname', others);
  },
  meds(stay, id, append) {
    const rows = valuesOf(stay).map(({ type, value, time }) =>
      [id, iso(time).slice(0, 19), `LOINC/${loincOf(type)}`, value.number].join(),
    );
    append('.rows.csv', 'subject_id,time,code,numeric_value', rows);
  },
};

export const FORMATS = Object.keys(WRITERS);

export async function writeHistory(format: string, stays: ClinicalMessage[][], folder: string): Promise<void> {
  mkdirSync(folder, { recursive: true });
  const begun = new Set<string>();
  const append: Append = (file, header, lines) => {
    const all = begun.has(file) || header === '' ? lines : [header, ...lines];
    begun.add(file);
    appendFileSync(join(folder, file), `${all.join('\n')}\n`);
  };
  stays.forEach((stay, index) => WRITERS[format](stay, index + 1, append));
  if (format !== 'meds') return;
  const scratch = await openScratch();
  await scratch.connection.run(`COPY (FROM '${join(folder, '.rows.csv')}') TO '${join(folder, '0.parquet')}'`);
  scratch.close();
}
