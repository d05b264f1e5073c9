import { folderOf, readAll } from './reading';

const at = (clock) => `2150-01-02 ${clock}:00`;
const on = (clock) => `2150-01-02T${clock}`;
const LABS = 'subject_id,hadm_id,itemid,charttime,storetime,value,valuenum,valueuom,comments';
const CHART = 'subject_id,itemid,charttime,storetime,value,valuenum,valueuom,error';
const ADMISSIONS = 'subject_id,hadm_id,admittime,dischtime,deathtime,hospital_expire_flag';
const lab = (item, time, stored, value, number = value, comment = '') =>
  `1,,${item},${at(time)},${at(stored)},${value},${number},mEq/L,${comment}`;
const chart = (item, time, stored, value, error = 0) =>
  `1,${item},${at(time)},${at(stored)},${value},${value},,${error}`;
const read = (tables) => readAll(folderOf(tables));

test('a result is true when sampled and known when stored, or at the later of the two', async () => {
  const { format, of } = await read({
    'hosp/labevents.csv.gz': [LABS, lab(50971, '06:00', '07:10', 4.1)],
    'icu/chartevents.csv': [CHART, chart(220045, '08:00', '07:40', 80)],
  });
  expect(format).toBe('mimic4');
  expect(of('potassium')).toEqual([[4.1, on('06:00'), on('07:10')]]);
  expect(of('heart-rate')).toEqual([[80, on('08:00'), on('08:00')]]);
});

test('potassium is read from valuenum, a bound or a comment, with no hadm_id, and never from urine', async () => {
  const { events, values } = await read({
    'labevents.csv': [
      LABS,
      lab(50971, '01:00', '01:00', '___', 6.9, 'HEMOLYZED'),
      lab(50822, '01:00', '01:00', 6.4),
      lab(50971, '02:00', '02:00', 'GREATER THAN 10', ''),
      lab(50971, '03:00', '03:00', '', '', '>9.5*. Verified.'),
      lab(51097, '04:00', '04:00', 20),
      `1,,50971,yesterday,${at('05:00')},7,7,mEq/L,`,
    ],
  });
  expect(values('potassium')).toEqual([6.9, 6.4, 10, 9.5]);
  expect(events.slice(0, 4).map(({ value }) => value.bound)).toEqual(['exact', 'exact', 'above', 'above']);
  expect(events[0].value.text).toBe('HEMOLYZED');
  expect(values('unreadable-potassium')).toHaveLength(1);
});

test('copies, twins, errors and outcome codes are left out, and every row is accounted for', async () => {
  const { values, tally, events } = await read({
    'D_ITEMS.csv': ['ROW_ID,ITEMID,LABEL', '1,900,"Organ Donor, referred"'],
    'LABEVENTS.csv': [LABS, lab(50971, '06:00', '07:00', 6.2)],
    'CHARTEVENTS.csv': [
      CHART,
      ...[829, 1535].map((item) => chart(item, '06:05', '07:10', 6.2)),
      ...[829, 1535].map((item) => chart(item, '12:00', '12:10', 6.6)),
      chart(678, '06:00', '06:00', 98.6),
      chart(677, '06:00', '06:00', 37),
      chart(211, '06:00', '06:00', 80, 1),
      chart(211, '07:00', '07:00', 9999),
      ...[128, 900, 901].map((item) => chart(item, '06:00', '06:00', 1)),
      `1,901,${at('07:00')},,Comfort measures only,,,`,
    ],
    'DIAGNOSES_ICD.csv': ['subject_id,icd9_code', '1,4275'],
  });
  expect(values('potassium')).toEqual([6.2, 6.6]);
  expect(values('temperature')).toEqual([37]);
  expect(events.filter(({ type }) => type.includes('/')).map(({ type }) => type)).toEqual(['mimic/901']);
  expect(tally).toEqual({
    read: 14,
    used: 5,
    rejected: 1,
    skipped: {
      'a charted copy of a laboratory result': 3,
      'a converted twin of another row': 1,
      'marked as an error': 1,
      'gives the outcome away': 3,
    },
  });
});

test('the GCS total is known with its last part, and a venous gas is not taken as arterial', async () => {
  const { of, values } = await read({
    'chartevents.csv': [
      CHART,
      chart(220739, '06:00', '06:05', 3),
      chart(223900, '06:00', '06:30', 4),
      chart(223901, '06:00', '06:05', 6),
    ],
    'labevents.csv': [LABS, `1,,52033,${at('06:00')},,VEN.,,,`, `1,,50821,${at('06:00')},,40,40,mm Hg,`],
  });
  expect(of('gcs')).toEqual([[13, on('06:00'), on('06:30')]]);
  expect([values('pao2'), values('venous/pao2')]).toEqual([[], [40]]);
});

test('an amount is known no earlier than its end, and cancelled or rewritten inputs are left out', async () => {
  const input = (cancelled, status) =>
    `1,221906,${at('06:00')},${at('09:00')},${at('06:05')},500,mcg,${cancelled},${status}`;
  const { of } = await read({
    'inputevents_mv.csv': [
      'subject_id,itemid,starttime,endtime,storetime,amount,amountuom,cancelreason,statusdescription',
      ...[input(0, 'FinishedRunning'), input(1, 'Stopped'), input(0, 'Rewritten')],
    ],
  });
  expect(of('mimic/221906')).toEqual([[0.5, on('09:00'), on('09:00')]]);
});

test('stays get a capped age, a sex and an ICU type, and deaths are labelled by the flag', async () => {
  const { format, patients, values, of } = await read({
    'PATIENTS.csv': ['SUBJECT_ID,GENDER,DOB', '1,F,1850-01-02 00:00:00', '2,M,2100-06-01 00:00:00'],
    'ADMISSIONS.csv': [
      ADMISSIONS,
      `1,11,${at('01:00')},${at('20:00')},${at('20:00')},1`,
      `2,22,${at('01:00')},${at('20:00')},,1`,
      `3,33,${at('01:00')},${at('00:30')},${at('00:30')},1`,
    ],
    'ICUSTAYS.csv': ['subject_id,hadm_id,first_careunit,intime,outtime', `1,11,CSRU,${at('02:00')},${at('20:00')}`],
  });
  expect(format).toBe('mimic3');
  expect([values('age'), values('sex'), values('icu-type')]).toEqual([
    [90, 49],
    ['female', 'male'],
    ['cardiac-surgery'],
  ]);
  expect(patients.flatMap(({ outcomes }) => outcomes)).toEqual([
    { stay: '11', died: true, deathTime: Date.UTC(2150, 0, 2, 20) },
    { stay: '22', died: true, deathTime: null },
    { stay: '33', died: true, deathTime: null },
  ]);
  expect(of('death')).toEqual([[null, on('20:00'), on('20:00')]]);
});

test('two releases in one folder are not mixed', async () => {
  await expect(read({ 'a/labevents.csv': [LABS], 'b/labevents.csv': [LABS] })).rejects.toThrow(/the same table/);
});

test('tables that went through pandas, R or a spreadsheet keep their patients and numbers', async () => {
  const { patients, events, values } = await read({
    'admissions.csv': [ADMISSIONS, `1,20,${at('01:00')},,,0`],
    'transfers.csv': ['subject_id,hadm_id,intime', `1.0,20.0,${at('02:00')}`, `1,NA,${at('00:30')}`],
    'labevents.csv': [LABS.replaceAll(',', ';'), `1.0;;50971;${at('03:00')};;___;6,401;mEq/L;`],
    'chartevents.csv': [CHART, `1,227442,${at('09:00')},,___,"2,5",,0`],
  });
  expect(patients.map(({ patient }) => patient)).toEqual(['1']);
  expect(events.filter(({ type }) => type === 'location').map(({ stay }) => stay)).toEqual(['20']);
  expect(values('potassium')).toEqual([6.401, 2.5]);
});
