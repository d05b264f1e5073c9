import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { openScratch } from '../../../shared/history/duckdb';
import { folderOf, readAll } from './reading';

test('PhysioNet 2012 is read by name, with its outcomes', async () => {
  const folder = folderOf({
    'set-a/7.txt': [
      'Time,Parameter,Value',
      '00:00,Gender,1',
      '00:00,Height,-1',
      '00:00,ICUType,3',
      '00:00,RecordID,7',
      '47:59,K,6.1',
      '01:00,,2',
      '01:00,NISysABP,120',
      '01:00,SysABP,110',
    ],
    'set-b/8.txt': ['Time,Parameter,Value'],
    'Outcomes-a.txt': ['RecordID,Survival,In-hospital_death', '7,3,1'],
  });
  const { patients, tally, rejections, values, of } = await readAll(folder);
  expect(patients.map(({ patient, outcomes }) => [patient, outcomes])).toEqual([
    ['7', [{ stay: '7', died: true, deathTime: null }]],
    ['8', []],
  ]);
  expect(['sex', 'icu-type', 'systolic-bp', 'arterial-systolic-bp'].flatMap(values)).toEqual([
    'male',
    'medical',
    120,
    110,
  ]);
  expect(of('potassium')).toEqual([[6.1, '2000-01-02T23:59', '2000-01-02T23:59']]);
  expect(tally).toEqual({ read: 8, used: 6, rejected: 1, skipped: { '-1 stands for unknown': 1 } });
  expect(rejections).toMatchObject([{ line: 7, reason: 'Parameter: it has no name' }]);
  expect((await readAll(join(folder, 'set-a/7.txt'))).patients[0].outcomes).toHaveLength(1);
});

test.each([
  ['7.0', 0],
  ['7.0E+00', 1],
])('the RecordID %s still finds its outcome', async (id, rejected) => {
  const { patients, tally } = await readAll(
    folderOf({
      '7.txt': ['Time,Parameter,Value', `00:00,RecordID,${id}`, '01:00,HR,80'],
      'Outcomes-a.txt': ['RecordID,In-hospital_death', '7.0,1.0'],
    }),
  );
  expect([patients[0].outcomes, tally.rejected]).toMatchObject([[{ stay: '7', died: true }], rejected]);
});

test('PhysioNet 2019 reads the same from its folder and its archive, and a bad cell costs no other', async () => {
  const folder = folderOf({
    'set/p1.psv': [
      'HR|Potassium|Age|Gender|Unit1|ICULOS|SepsisLabel',
      '80|NaN|100|0|1|1|0',
      '9999|6.3|100|0|1|2|1',
      'NaN|NaN|100|0|1|3|1',
    ],
  });
  execFileSync('tar', ['czf', 'set.tar.gz', 'set'], { cwd: folder });
  const { events, tally, of } = await readAll(join(folder, 'set'));
  expect(events.map(({ type }) => type)).toEqual([
    'icu-admission',
    'age',
    'sex',
    'icu-type',
    'heart-rate',
    'potassium',
  ]);
  expect(of('potassium')).toEqual([[6.3, '2000-01-01T02:00', '2000-01-01T02:00']]);
  expect(tally).toEqual({ read: 3, used: 1, rejected: 1, skipped: { 'no value': 1 } });
  expect((await readAll(join(folder, 'set.tar.gz'))).events).toEqual(events);
});

test('a potassium at an impossible hour is unreadable as of the row before', async () => {
  const folder = folderOf({ 'p1.psv': ['HR|Potassium|ICULOS', '80|NaN|1', '91|6.3|999999999999999999992'] });
  const { patients } = await readAll(folder);
  expect(patients[0].messages.at(-1)).toMatchObject({
    known: Date.UTC(2000, 0, 1, 1),
    events: [{ type: 'unreadable-potassium' }],
  });
});

test("eICU's offsets are laid on one line for each patient", async () => {
  const { of, values, patients, tally } = await readAll(
    folderOf({
      'patient.csv': [
        'patientunitstayid,uniquepid,patienthealthsystemstayid,age,hospitaladmitoffset,hospitaldischargeoffset,hospitaldischargestatus,unittype,unitdischargeoffset',
        '1,p,10,> 89,-60,600,Expired,MICU,600',
        '2,p,20,89,0,100,Alive,SICU,50',
        '3,p,30,,0,100,,SICU,50',
      ],
      'lab.csv': [
        'patientunitstayid,labresultoffset,labname,labresult,labresultrevisedoffset',
        '2,10,potassium,6.5,70',
        '2,10,urinary potassium,20,',
        '9,10,sodium,140,',
      ],
      'vitalPeriodic.csv': ['patientunitstayid,observationoffset,heartrate,sao2', '1,5,80,95'],
      'nurseCharting.csv': [
        'patientunitstayid,nursingchartoffset,nursingchartcelltypevalname,nursingchartvalue',
        '1,5,GCS Total,14',
      ],
    }),
  );
  expect(of('potassium')).toEqual([[6.5, '2000-01-01T00:10', '2000-01-01T01:10']]);
  expect(of('spo2')).toEqual([[95, '2005-06-23T01:05', '2005-06-23T01:05']]);
  expect([values('age'), values('gcs')]).toEqual([[89, 90], [14]]);
  expect(patients[0].outcomes.map(({ stay, died }) => [stay, died])).toEqual([
    ['10', true],
    ['20', false],
    ['30', null],
  ]);
  expect(tally).toMatchObject({ read: 8, rejected: 1 });
});

test.each([
  ['data/train/0.parquet', 'numeric_value'],
  ['flat [copy].parquet', 'value'],
])('MEDS is read from %s', async (name, column) => {
  const folder = folderOf({ 'data/train/.keep': '' });
  const scratch = await openScratch();
  await scratch.connection
    .run(`COPY (SELECT 1 AS subject_id, t::TIMESTAMP AS time, code, n::FLOAT AS "${column}" FROM (VALUES
    (NULL, 'GENDER//F', NULL), ('2100-01-01', 'MEDS_BIRTH', NULL), ('2150-01-01 01:00', 'HOSPITAL_ADMISSION//URGENT', NULL),
    ('2150-01-01 02:00', 'LAB//50971//mEq/L', 6.1), ('2150-01-01 02:00', 'LAB//227442//mEq/L', 6.1),
    ('2150-01-01 03:00', 'LOINC/2823-3', 2.8), ('2150-01-01 03:00', 'LAB//223761//°F', 98.6),
    ('2150-01-01 04:00', 'MEDICATION//Heparin', NULL), ('2150-01-02 00:00', 'DIAGNOSIS//ICD//9//4275', NULL),
    ('2150-01-02 00:00', 'HOSPITAL_DISCHARGE//HOME', NULL), ('2151-01-01', 'MEDS_DEATH', NULL)
  ) AS rows(t, code, n)) TO '${join(folder, name)}'`);
  scratch.close();

  const { events, values, tally } = await readAll(folder);
  expect(events.map(({ type }) => type)).toEqual([
    'admission',
    'birth',
    'sex',
    'potassium',
    'potassium',
    'temperature',
    'MEDICATION//Heparin',
    'discharge',
  ]);
  expect([values('potassium'), values('temperature')]).toEqual([[6.1, 2.8], [37]]);
  expect(tally).toMatchObject({ read: 11, used: 8, rejected: 0 });
});
