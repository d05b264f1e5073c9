import type { Source } from '../../cases/cohort';
import { CaseRecord, written } from '../../cases/record';
import { rowOf } from '../../cases/sheet';
import { readMimic } from '../../history/formats/mimic';
import { Ledger } from '../../history/ledger';
import { loadMappings } from '../../terminology/mappings';
import { DAY_MS } from '../../time';
import { eachRow, flag, type Tables } from './tables';

const SURGICAL_SERVICE = /SURG$|^(ORTHO|ENT|GU|GYN|TRAUM)$/;
const FOLLOWED_MS = 30 * DAY_MS;

/** By the version of ICD and the code. */
const OUTCOMES = {
  pulmonary: /^9 (518[045]|5188[124]|9973|48[1-6]|5070|4151|5121)|^10 (J95[1-38]|J96[02]|J1[3-8]|J690|J80|J981|I26)/,
  cardiovascular: /^9 (410|4275|42741|9971|78551|428[2-4][13])|^10 (I2[12]|I46|I4901|I97[17]|R570|I50[2-4][13])/,
};

// prettier-ignore
const VALUES = [
  'age', 'sex', 'hemoglobin', 'platelets', 'wbc', 'sodium', 'potassium', 'bicarbonate', 'glucose', 'bun', 'creatinine',
  'albumin', 'ast', 'alt', 'inr', 'ptt',
];

interface Visit {
  place: string;
  /** When it came to the surgical service, which is as near to the operation as MIMIC tells. */
  time: number;
  cells: Partial<Record<string, string>>;
}

const timeOf = (text: string): number => Date.parse(`${text.replace(' ', 'T')}Z`);

/** One row for each admission, of MIMIC-III or MIMIC-IV, that came to a surgical service and had a procedure. */
export async function mimicOperations(table: Tables): Promise<Source> {
  const visits = new Map<string, Visit>();
  await eachRow(table('services'), ['subject_id', 'hadm_id', 'transfertime', 'curr_service'], (cell, place) => {
    const [service, time] = [cell('curr_service'), timeOf(cell('transfertime'))];
    if (!SURGICAL_SERVICE.test(service) || time >= (visits.get(cell('hadm_id'))?.time ?? Infinity)) return;
    const cells = { patient: cell('subject_id'), service, icuadmission: '0', pulmonary: '0', cardiovascular: '0' };
    visits.set(cell('hadm_id'), { place, time, cells });
  });
  const eachVisit = (
    name: string,
    take: (cell: (column: string) => string, cells: Visit['cells'], time: number) => void,
  ): Promise<void> =>
    eachRow(table(name), ['hadm_id'], (cell) => {
      const visit = visits.get(cell('hadm_id'));
      if (visit) take(cell, visit.cells, visit.time);
    });
  const codeIn = (cell: (column: string) => string): string =>
    `${cell('icd_version') || 9} ${cell('icd_code') || cell('icd9_code')}`;

  const titles = new Map<string, string>();
  await eachRow(table('d_icd_procedures'), ['long_title'], (cell) => titles.set(codeIn(cell), cell('long_title')));
  await eachVisit('procedures_icd', (cell, cells) => {
    if (cell('seq_num') === '1') cells.operation = titles.get(codeIn(cell));
  });
  await eachVisit('admissions', (cell, cells) =>
    Object.assign(cells, { urgency: cell('admission_type'), diagnosis: cell('diagnosis') }),
  );
  await eachVisit('diagnoses_icd', (cell, cells) => {
    // The first diagnosis is why the patient came, and so is no complication.
    for (const [name, pattern] of Object.entries(OUTCOMES))
      if (cell('seq_num') !== '1' && pattern.test(codeIn(cell))) cells[name] = '1';
  });
  await eachVisit('icustays', (cell, cells, time) => {
    const [entered, left] = [timeOf(cell('intime')), timeOf(cell('outtime'))];
    if (entered < time && left > time) cells.icuadmission = '';
    else if (cells.icuadmission === '0') cells.icuadmission = flag(entered >= time && entered <= time + FOLLOWED_MS);
  });

  const byPatient = new Map<string | undefined, Visit[]>();
  const operations = [...visits.values()].filter(({ cells }) => cells.operation !== undefined);
  for (const visit of operations)
    byPatient.set(visit.cells.patient, [...(byPatient.get(visit.cells.patient) ?? []), visit]);
  const mappings = loadMappings();
  const files = ['patients', 'admissions', 'labevents'].map(table);
  for await (const { patient, messages } of readMimic({
    files,
    mappings,
    timeZone: undefined,
    ledger: new Ledger(mappings),
  })) {
    for (const { time, cells } of byPatient.get(patient) ?? []) {
      const record = new CaseRecord();
      for (const { events, known } of messages.filter((message) => message.known <= time)) {
        for (const event of events) if (VALUES.includes(event.type)) record.add(event.type, event, known);
      }
      for (const event of VALUES.flatMap((type) => record.valueAt(type, time) ?? []))
        cells[event.type] = written(event);
    }
  }

  const text = ['diagnosis', 'operation'].filter((column) => operations.some(({ cells }) => cells[column]));
  const label = ['icuAdmission', ...Object.keys(OUTCOMES)];
  return {
    sheet: {
      columns: [...label.map((name) => name.toLowerCase()), ...text, 'patient', 'service', 'urgency', ...VALUES],
      rows: operations.map(({ place, cells }) => rowOf(place, cells)),
    },
    roles: { label, text, ignore: [], group: 'patient' },
    about: [
      'It was trained on the surgical admissions of MIMIC (Johnson et al., Scientific Data 2016 and 2023). Its complications ' +
        'come from billing codes, which do not say when a condition began. docs/postop.md defines the outcomes.',
    ],
  };
}
