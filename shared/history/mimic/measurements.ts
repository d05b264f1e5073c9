import type { Value } from '../../../schemas/records';
import { quoted } from '../../events/check-value';
import { POTASSIUM } from '../../events/event';
import { parseResult } from '../../events/result';
import { detached, interned, memoize } from '../../memoize';
import type { Mappings } from '../../terminology/mappings';
import { DAY_MS } from '../../time';
import type { Row } from '../csv/scanner';
import type { Columns, TableReader } from '../csv/table';
import { type Intake, numberValue, plainEvent } from '../intake';
import { NO_VALUE } from '../ledger';
import { type Code, codeValue, itemCode } from './codes';
import { timeAt } from './time';

/** Reads the tables of things measured, given and done. Their events join stays by time. `dictionary` comes first. */
export class MimicMeasurements {
  private readonly codes = new Map<number, Code>();

  constructor(
    private readonly intake: Intake,
    private readonly mappings: Mappings,
  ) {}

  readonly dictionary: TableReader = {
    required: ['itemid', 'label'],
    rows: (column) => {
      const [ITEM, LABEL, FLUID] = ['itemid', 'label', 'fluid'].map(column);
      const { ledger } = this.intake;
      return (row) => {
        const label = row.isEmpty(FLUID) ? row.text(LABEL) : `${row.text(LABEL)} (${row.text(FLUID)})`;
        ledger.labels.set(detached(`mimic/${row.text(ITEM)}`), detached(label));
        ledger.use();
      };
    },
  };

  /** Laboratory results, chart events and outputs. */
  readonly observations = this.table('charttime', (column) => {
    const [NUMBER, TEXT, UNIT, COMMENTS] = ['valuenum', 'value', 'valueuom', 'comments'].map(column);
    return (row, code) => {
      const number = row.number(NUMBER);
      // A number that is spelled oddly must be read or refused as written, and not pass for no value.
      const isOdd = Number.isNaN(number) && /\d/.test(row.text(NUMBER));
      const value = codeValue(code, number, row.text(isOdd ? NUMBER : TEXT), row.textOrNull(UNIT));
      return code.type === POTASSIUM ? withComment(value, row.text(COMMENTS)) : value;
    };
  });

  /** An amount is true, and known, only once all of it is in. */
  readonly inputs = this.table('endtime', amounts);
  readonly careVueInputs = this.table('charttime', amounts);

  /** A procedure's value is its duration, which nobody knows at its start. */
  readonly procedures = this.table('starttime', () => (_, code) => numberValue(code.constant));

  readonly prescriptions: TableReader = {
    required: ['subject_id', 'drug'],
    rows: (column) => {
      const [SUBJECT, DRUG, START, DATE] = ['subject_id', 'drug', 'starttime', 'startdate'].map(column);
      const typeOf = memoize((drug) => interned(`drug/${drug.toLowerCase().replace(/\s+/g, ' ')}`));
      return (row) => {
        if (row.isEmpty(DRUG) || row.isEmpty(Math.max(START, DATE))) {
          this.intake.ledger.skip('a prescription with no drug or no start');
          return;
        }
        // MIMIC-III gives only the day, so the order is certain only by its end.
        const time = START >= 0 ? timeAt(row, START) : Date.parse(row.text(DATE).slice(0, 10)) + DAY_MS;
        this.intake.add(row, row.key(SUBJECT), time, plainEvent(typeOf(row.text(DRUG)), numberValue(null), time));
      };
    },
  };

  private table(timeColumn: string, values: (column: Columns) => (row: Row, code: Code) => Value | null): TableReader {
    const required = ['subject_id', 'itemid', timeColumn];
    const rows = (column: Columns): ((row: Row) => void) => {
      const [SUBJECT, ITEM, TIME, STORED] = [...required, 'storetime'].map(column);
      const [CANCELLED, STATUS] = ['cancelreason', 'statusdescription'].map(column);
      const ERROR = Math.max(column('error'), column('iserror'));
      const valueOf = values(column);
      const { intake } = this;
      const { ledger } = intake;
      const unreadable = (row: Row, name: string, at: number): string =>
        `${name}: ${quoted(row.text(at))} is not a time`;
      if (STORED < 0)
        ledger.notes.add('results with no storetime count as known at their charttime, which is too early');

      return (row) => {
        const code = this.codeOf(row.number(ITEM));
        if (code === null) {
          ledger.reject(row, `itemid: ${quoted(row.text(ITEM))} is not a number`);
          return;
        }
        if (code.rule !== null) {
          ledger.skip(code.rule);
          return;
        }
        const value = valueOf(row, code);
        if (row.fault === null) {
          if (row.number(ERROR) === 1) {
            ledger.skip('marked as an error');
            return;
          }
          if (row.number(CANCELLED) > 0 || (STATUS >= 0 && /^(rewritten|cancel)/i.test(row.text(STATUS)))) {
            ledger.skip('cancelled or rewritten');
            return;
          }
          if (value === null) {
            ledger.skip(NO_VALUE);
            return;
          }
        }
        const time = timeAt(row, TIME);
        const stored = row.isEmpty(STORED) ? time : timeAt(row, STORED);
        let fault = row.fault === null ? null : `row: ${row.fault}`;
        if (Number.isNaN(time)) fault ??= unreadable(row, timeColumn, TIME);
        if (Number.isNaN(stored)) fault ??= unreadable(row, 'storetime', STORED);
        const event = plainEvent(code.type, value ?? numberValue(null), time);
        intake.add(row, row.key(SUBJECT), time > stored ? time : stored, event, fault);
      };
    };
    return { required, rows, takesFaults: true };
  }

  private codeOf(id: number): Code | null {
    let code = this.codes.get(id);
    if (code !== undefined) return code;
    if (!Number.isInteger(id)) return null;
    code = itemCode(String(id), interned(`mimic/${id}`), this.mappings, this.intake.ledger);
    this.codes.set(id, code);
    return code;
  }
}

/** Each unit in which MIMIC gives an amount, in the unit that we keep, so that one item has one scale. */
const AMOUNT_UNITS = new Map<string, readonly [factor: number, unit: string]>([
  ['mcg', [0.001, 'mg']],
  ['grams', [1000, 'mg']],
  ['gm', [1000, 'mg']],
  ['l', [1000, 'ml']],
  ['ul', [0.001, 'ml']],
]);

function amounts(column: Columns): (row: Row) => Value | null {
  const [AMOUNT, UNIT, RATE] = ['amount', 'amountuom', 'rate'].map(column);
  return (row) => {
    const amount = row.number(AMOUNT);
    // CareVue charts a running infusion as rows with a rate alone. They show that it runs.
    if (Number.isNaN(amount)) return row.number(RATE) > 0 ? numberValue(null) : null;
    const [factor, unit] = AMOUNT_UNITS.get(row.text(UNIT).toLowerCase()) ?? [1, row.textOrNull(UNIT)];
    return numberValue(amount * factor, unit);
  };
}

/** MIMIC-IV puts a result that is off the scale, such as `GREATER THAN 10`, in the comment alone. */
function withComment(value: Value | null, comment: string): Value | null {
  if (comment === '' || comment === '___') return value;
  if (value !== null) return { ...value, text: value.text === null ? comment : `${value.text}; ${comment}` };
  const stated = parseResult(/^(?:[<>]=?|(?:greater|less) than)\s*\d+(?:\.\d+)?/i.exec(comment)?.[0] ?? '');
  return { ...stated, text: comment };
}
