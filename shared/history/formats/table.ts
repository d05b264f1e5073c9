import type { ClinicalEvent, EventStatus } from '../../../schemas/records';
import { UserError } from '../../errors';
import { isTime, patientFault } from '../../events/check';
import { quoted } from '../../events/check-value';
import { STATUSES } from '../../events/event';
import { writtenValue } from '../../feeds/written-value';
import { memoize } from '../../memoize';
import { termOf } from '../../terminology/lookup';
import type { Row } from '../csv/scanner';
import { type Columns, readTable } from '../csv/table';
import { headOf } from '../files';
import type { Reader, Reading } from '../format';
import { type Sorter, sortByPatient } from '../sort/sorter';
import { TABLE_COLUMNS } from '../table-names';
import { HAS_OFFSET, type TimeReader, timeReader } from '../table-times';

const OPTIONAL = ['unit', 'stay', 'id', 'status', 'recorded'];
/** Columns that a user surely meant us to read. Ignoring one would misread values or leak the future. */
const NEAR_MISSES = new Map(Object.entries({ units: 'unit', uom: 'unit', valueuom: 'unit', known: 'recorded' }));

export const readEventTable: Reader = (reading) =>
  sortByPatient(async (sorter) => {
    const readTime = clockOf(reading);
    for (const file of reading.files) {
      const rows = (column: Columns, names: readonly string[]): ((row: Row) => void) => {
        checkColumns(file, names, reading);
        return rowReader(column, readTime, sorter, reading);
      };
      await readTable(file, { required: TABLE_COLUMNS, takesFaults: true, rows }, reading.ledger, sorter.pause);
    }
  });

/**
 * Where no time has an offset, all are on one clock, and reading it as UTC keeps their order and spacing. Only beside
 * times that have one would that be a guess.
 */
function clockOf({ files, timeZone, ledger }: Reading): TimeReader {
  if (timeZone !== undefined || files.some((file) => HAS_OFFSET.test(headOf(file)))) {
    return timeReader(timeZone, () => undefined);
  }
  ledger.notes.add('times have no offset and were read as UTC; --time-zone allows for daylight saving');
  return timeReader('UTC', ({ file, line }) => {
    throw new UserError(`${file}:${line}: this time has an offset, and earlier ones have none; give --time-zone`);
  });
}

function checkColumns(file: string, names: readonly string[], { ledger }: Reading): void {
  const others = names.filter((name) => name !== '' && !TABLE_COLUMNS.includes(name) && !OPTIONAL.includes(name));
  for (const name of others) {
    const meant = NEAR_MISSES.get(name);
    if (meant !== undefined && !names.includes(meant)) {
      throw new UserError(`${file}: the column "${name}" would be ignored; name it "${meant}"`);
    }
  }
  if (others.length > 0) ledger.notes.add(`columns not read: ${others.slice(0, 20).map(quoted).join(', ')}`);
}

function rowReader(column: Columns, readTime: TimeReader, sorter: Sorter, reading: Reading): (row: Row) => void {
  const { ledger, mappings } = reading;
  const [PATIENT, TIME, TYPE, VALUE, UNIT, STAY, ID, STATUS, RECORDED] = [...TABLE_COLUMNS, ...OPTIONAL].map(column);

  // Later lookups of the type then find one and the same string, which is far faster than comparing equal ones.
  const typeOf = memoize((text) => {
    const local = mappings.code(text);
    const term = termOf(local?.concept ?? text);
    return { type: local === null && term !== null ? term.name : text, term };
  });

  return (row) => {
    const patient = row.text(PATIENT);
    const { type, term } = typeOf(row.text(TYPE));
    const time = readTime(row, TIME);
    const known = row.isEmpty(RECORDED) ? time : readTime(row, RECORDED);
    const status = row.isEmpty(STATUS) ? 'final' : statusOf(row.text(STATUS));
    const event: ClinicalEvent = {
      type,
      value: writtenValue(row.text(VALUE), row.textOrNull(UNIT), term, row.delimiter === ';'),
      time: typeof time === 'number' ? time : NaN,
      stay: row.textOrNull(STAY),
      id: row.textOrNull(ID),
      status: status ?? 'final',
      issued: null,
    };

    // Bytes that are not UTF-8 all read as one character, which could make one patient of two.
    const nobody = patientFault(patient) ?? (patient.includes('\uFFFD') ? 'patient: it is not UTF-8' : null);
    if (nobody !== null) {
      ledger.reject(row, nobody);
      return;
    }
    let fault: string;
    if (row.fault !== null) fault = `row: ${row.fault}`;
    else if (typeof time === 'string') fault = `time: ${time}`;
    else if (typeof known === 'string') fault = `recorded: ${known}`;
    else if (!isTime(known))
      fault = `${known === time ? 'time' : 'recorded'}: it is not between the years 1900 and 3000`;
    else if (status === undefined) fault = `status: ${quoted(row.text(STATUS))} is none of ${STATUSES.join(', ')}`;
    else {
      const kept = ledger.admit(row, event, known);
      if (kept !== null) sorter.add(patient, known, kept);
      return;
    }

    if (row.text(TIME).toLowerCase() === 'time' && type.toLowerCase() === 'type') {
      ledger.skip('a repeated header');
      return;
    }
    const bestKnown = [known, time].find((at): at is number => typeof at === 'number' && isTime(at)) ?? NaN;
    const replacement = ledger.refuse(row, event, bestKnown, fault);
    if (replacement !== null) sorter.add(patient, bestKnown, replacement);
  };
}

function statusOf(text: string): EventStatus | undefined {
  const lower = text.toLowerCase();
  return STATUSES.find((status) => status === lower);
}
