import { basename, join } from 'node:path';
import { Readable } from 'node:stream';
import { extract } from 'tar-stream';
import type { ClinicalEvent, ClinicalMessage } from '../../../schemas/records';
import { messageOf, UserError } from '../../errors';
import { isTime } from '../../events/check';
import { AGE, clinicalEvent, ICU_ADMISSION, POTASSIUM, SEX } from '../../events/event';
import { parseResult } from '../../events/result';
import { HOUR_MS } from '../../time';
import type { Row } from '../csv/scanner';
import { parseTable, type TableReader } from '../csv/table';
import { bytesOf, recordText } from '../files';
import type { Reading } from '../format';
import type { PatientHistory } from '../history';
import { plainEvent } from '../intake';
import type { Ledger } from '../ledger';
import { BASE_TIME } from '../times';

/** SepsisLabel is set six hours ahead of the onset, and so is no input. The pressures mix cuff and line. */
// prettier-ignore
const COLUMNS = Object.entries({
  hr: 'heart-rate', o2sat: 'spo2', temp: 'temperature', sbp: 'systolic-bp', map: 'mean-bp', dbp: 'diastolic-bp',
  resp: 'respiratory-rate', etco2: 'etco2', baseexcess: 'base-excess', hco3: 'bicarbonate', fio2: 'fio2', ph: 'ph',
  paco2: 'paco2', sao2: 'sao2', ast: 'ast', bun: 'bun', alkalinephos: 'alp', chloride: 'chloride',
  creatinine: 'creatinine', bilirubin_direct: 'direct-bilirubin', glucose: 'glucose', lactate: 'lactate',
  magnesium: 'magnesium', phosphate: 'phosphate', potassium: POTASSIUM, bilirubin_total: 'bilirubin',
  troponini: 'troponin-i', hct: 'hematocrit', hgb: 'hemoglobin', ptt: 'ptt', wbc: 'wbc', fibrinogen: 'fibrinogen',
  platelets: 'platelets',
  // It mixes total and ionized calcium, so it is neither concept.
  calcium: 'physionet2019/calcium',
});

export async function* readPhysionet2019({ files, ledger }: Reading): AsyncGenerator<PatientHistory> {
  const seen = new Map<string, string>();
  for (const source of files) {
    for await (const [file, text] of recordsIn(source)) {
      const patient = basename(file).replace(/\.\w+(\.gz)?$/i, '');
      const twin = seen.get(patient);
      if (twin !== undefined) throw new UserError(`${file} and ${twin} both hold record ${patient}; name one of them`);
      seen.set(patient, file);
      yield { patient, messages: readRecord(patient, file, text, ledger), outcomes: [] };
    }
  }
}

/** A record's own file, or the records in an archive as it was downloaded. */
async function* recordsIn(file: string): AsyncGenerator<[file: string, text: string]> {
  if (!/\.(tar|tar\.gz|tgz)$/i.test(file)) {
    yield [file, await recordText(file)];
    return;
  }
  const archive = extract();
  const bytes = Readable.from(bytesOf(file)).on('error', (error) => archive.destroy(error));
  bytes.pipe(archive as unknown as NodeJS.WritableStream);
  try {
    for await (const entry of archive) {
      const { name, type } = entry.header;
      if (type !== 'file' || !/^[^.].*\.psv$/i.test(basename(name))) entry.resume();
      else yield [join(file, name), await recordText(join(file, name), entry as AsyncIterable<Buffer>)];
    }
  } catch (error) {
    throw error instanceof UserError ? error : new UserError(`cannot read ${file}: ${messageOf(error)}`);
  } finally {
    bytes.destroy();
  }
}

function readRecord(patient: string, file: string, text: string, ledger: Ledger): ClinicalMessage[] {
  const first = { patient, known: BASE_TIME, events: [clinicalEvent(ICU_ADMISSION, {}, BASE_TIME, { stay: patient })] };
  const messages: ClinicalMessage[] = [];
  let described = false;

  const rows: TableReader['rows'] = (column) => {
    const [HOUR, YEARS, GENDER, MICU, SICU] = ['iculos', 'age', 'gender', 'unit1', 'unit2'].map(column);
    const types = COLUMNS.map(([name, type]) => [column(name), type] as const);
    const isMissing = (row: Row, at: number): boolean => row.isEmpty(at) || row.source.startsWith('NaN', row.start(at));
    const descriptors = (row: Row): ClinicalEvent[] => {
      const sex = ['female', 'male'][row.number(GENDER)] as string | undefined;
      const unit = row.number(MICU) === 1 ? 'medical' : row.number(SICU) === 1 ? 'surgical' : undefined;
      return [
        ...(isMissing(row, YEARS) ? [] : [plainEvent(AGE, parseResult(row.text(YEARS)), BASE_TIME)]),
        ...(sex === undefined ? [] : [clinicalEvent(SEX, { category: sex }, BASE_TIME)]),
        ...(unit === undefined ? [] : [clinicalEvent('icu-type', { category: unit }, BASE_TIME)]),
      ];
    };

    return (row) => {
      // A row sums up the hour that ends at ICULOS.
      const time = BASE_TIME + row.number(HOUR) * HOUR_MS;
      const events = described ? [] : descriptors(row);
      described = true;
      for (const [at, type] of types)
        if (!isMissing(row, at)) events.push(plainEvent(type, parseResult(row.text(at)), time));
      const known = isTime(time) ? time : (messages.at(-1)?.known ?? BASE_TIME);
      const kept = ledger.admitAll(row, events, known);
      first.events.push(...kept.filter((event) => event.time === BASE_TIME));
      const later = kept.filter((event) => event.time !== BASE_TIME);
      if (later.length > 0) messages.push({ patient, known, events: later });
    };
  };
  parseTable(file, text, { required: ['iculos'], rows }, ledger);
  return [first, ...messages].sort((a, b) => a.known - b.known);
}
