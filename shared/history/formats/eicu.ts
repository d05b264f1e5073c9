import type { ClinicalEvent } from '../../../schemas/records';
import { UserError } from '../../errors';
import { MAX_NAME_LENGTH } from '../../events/check';
import { quoted } from '../../events/check-value';
import { memoize } from '../../memoize';
import type { Mappings } from '../../terminology/mappings';
import { MINUTE_MS } from '../../time';
import type { Row } from '../csv/scanner';
import { readTable, type TableReader } from '../csv/table';
import { type EicuStays, readStays } from '../eicu/stays';
import { type LongTable, TABLES, type WideTable } from '../eicu/tables';
import { tablesByName } from '../files';
import type { Reading } from '../format';
import { addGcsTotals } from '../gcs';
import type { PatientHistory } from '../history';
import { Intake, numberValue, plainEvent } from '../intake';
import { Ledger, NO_VALUE } from '../ledger';
import { type Code, codeValue, CONVERTED_TWIN, plainCode } from '../mimic/codes';
import { sortByPatient } from '../sort/sorter';

const UNIT_STAY = 'patientunitstayid';

export async function* readEicu({ files, ledger, mappings }: Reading): AsyncGenerator<PatientHistory> {
  const tables = tablesByName(files);
  const patientTable = tables.get('patient');
  if (patientTable === undefined)
    throw new UserError(`${files[0]} needs eICU's patient.csv; name the folder with both`);
  let stays: EicuStays | undefined;

  const patients = sortByPatient(async (sorter) => {
    const intake = new Intake(ledger, sorter);
    stays = await readStays(patientTable, intake, new Ledger(mappings));
    for (const [name, table] of Object.entries(TABLES)) {
      const file = tables.get(name);
      const reader = 'columns' in table ? wideRows(table, stays, intake) : longRows(table, stays, intake, mappings);
      if (file !== undefined) await readTable(file, reader, ledger, sorter.pause);
    }
  });
  for await (const { patient, messages } of patients) {
    addGcsTotals(messages);
    yield { patient, messages, outcomes: stays?.outcomes.get(patient) ?? [] };
  }
}

const stranger = (row: Row, column: number): string =>
  `${UNIT_STAY}: ${quoted(row.text(column))} is not in patient.csv`;

function wideRows({ offset, columns }: WideTable, { units }: EicuStays, intake: Intake): TableReader {
  return {
    required: [UNIT_STAY, offset],
    rows(column) {
      const [STAY, OFFSET] = [UNIT_STAY, offset].map(column);
      const types = Object.entries(columns).map(([name, type]) => [column(name), type] as const);
      return (row) => {
        const unit = units.get(row.number(STAY));
        if (unit === undefined) {
          intake.ledger.reject(row, stranger(row, STAY));
          return;
        }
        const time = unit.zero + row.number(OFFSET) * MINUTE_MS;
        const events: ClinicalEvent[] = [];
        for (const [at, type] of types)
          if (!row.isEmpty(at)) events.push(plainEvent(type, numberValue(row.number(at)), time));
        intake.addAll(row, unit.patient, events);
      };
    },
  };
}

function longRows(table: LongTable, { units }: EicuStays, intake: Intake, mappings: Mappings): TableReader {
  const { ledger } = intake;
  const required = [UNIT_STAY, table.offset, table.name];
  const codeOf = memoize((name) => nameCode(name.toLowerCase(), table, mappings));
  return {
    required,
    takesFaults: true,
    rows(column) {
      const [STAY, OFFSET, NAME] = required.map(column);
      const optional = [table.entered, table.number, table.text, table.unit, table.cancelled];
      const [ENTERED, NUMBER, TEXT, UNIT, CANCELLED] = optional.map((name) => (name === undefined ? -1 : column(name)));
      const hasValues = table.number !== undefined || table.text !== undefined;
      return (row) => {
        const unit = units.get(row.number(STAY));
        if (unit === undefined) {
          ledger.reject(row, stranger(row, STAY));
          return;
        }
        const code = codeOf(row.text(NAME));
        if (code.rule !== null) {
          ledger.skip(code.rule);
          return;
        }
        if (row.text(CANCELLED) === 'Yes') {
          ledger.skip('cancelled');
          return;
        }
        const value = hasValues
          ? codeValue(code, row.number(NUMBER), row.text(TEXT), row.textOrNull(UNIT))
          : numberValue(code.constant);
        if (value === null) {
          ledger.skip(NO_VALUE);
          return;
        }
        const time = unit.zero + row.number(OFFSET) * MINUTE_MS;
        const entered = row.isEmpty(ENTERED) ? time : unit.zero + row.number(ENTERED) * MINUTE_MS;
        const fault = row.fault === null ? null : `row: ${row.fault}`;
        intake.add(row, unit.patient, Math.max(time, entered), plainEvent(code.type, value, time), fault);
      };
    },
  };
}

function nameCode(name: string, { prefix, concepts = {}, patterns = [] }: LongTable, mappings: Mappings): Code {
  const own = plainCode(`${prefix ?? ''}/${name}`.slice(0, MAX_NAME_LENGTH), mappings);
  if (name === '') return { ...own, rule: 'no name' };
  if (own.isConcept) return own;
  const [pattern, patterned] = patterns.find(([candidate]) => candidate.test(name)) ?? [];
  const target = Object.hasOwn(concepts, name) ? concepts[name] : patterned;
  if (target === null) return { ...own, rule: CONVERTED_TWIN };
  if (target === undefined)
    return prefix === null ? { ...own, rule: 'an examination finding other than the GCS' } : own;
  const [type, unit = null] = typeof target === 'string' ? [target] : target;
  const stated = pattern?.exec(name)?.at(1);
  const constant = type === 'ventilation' ? 1 : stated === undefined ? null : Number(stated);
  return { ...own, type, isConcept: true, unit, constant };
}
