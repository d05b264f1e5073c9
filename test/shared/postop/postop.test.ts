import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseLabel } from '../../../shared/cases/labels';
import { rowOf } from '../../../shared/cases/sheet';
import { foldsOf } from '../../../shared/cases/train';
import { fitForest, forestLogit } from '../../../shared/model/forest';
import { fitLinear, linearLogits } from '../../../shared/model/linear';
import { cartCuts } from '../../../shared/postop/bins';
import { knownSource } from '../../../shared/postop/cohorts/known';
import { Random } from '../../../shared/random';
import { readNames } from '../../../shared/triage/names';
import { temporaryFolder } from '../../logs';

function folderOf(files) {
  const folder = temporaryFolder();
  for (const [name, lines] of Object.entries(files)) writeFileSync(join(folder, name), lines.join('\n'));
  return folder;
}

const cells = ({ sheet }, ...columns) => sheet.rows.map((row) => columns.map(row.cell));

test('a tree cuts where the outcome changes, and passes over missing labels', () => {
  const points = Array.from({ length: 100 }, (_, value) => ({
    value,
    labels: [value % 7 === 3 ? NaN : +(value >= 20 && value < 70)],
  }));
  expect([cartCuts(points, 8), cartCuts(points, 2)]).toEqual([[19.5, 69.5], [69.5]]);
});

test('a forest finds an outcome that needs one of two features and not both', () => {
  // Each of the two has 30 spellings, as a word has n-grams.
  const has = (first, second) => [...Array(60).keys()].filter((feature) => (feature < 30 ? first : second));
  const kinds = [
    [0, 0],
    [0, 0],
    [0, 1],
    [1, 0],
    [1, 0],
    [1, 1],
  ];
  const samples = Array.from({ length: 120 }, (_, at) => kinds[at % 6]).map(([a, b]) => ({
    has: has(a, b),
    label: a ^ b,
  }));
  const marked = (features) => new Uint8Array(60).map((_, feature) => +features.includes(feature));
  const forest = fitForest(samples, 60, 50, new Random(1));
  expect(kinds.map(([a, b]) => +(forestLogit(marked(has(a, b)), forest) > 0))).toEqual(kinds.map(([a, b]) => a ^ b));
});

test('the linear model finds the log-odds of each group', () => {
  const targets = [[1], [0], [0], [0], [NaN], [1], [1], [0]];
  const rows = targets.map((_, at) => new Map([[at < 5 ? 3 : 7, 1]]));
  const weights = fitLinear(rows, { buckets: 8, targets, exclusive: false, freedom: 1e9 });
  expect(linearLogits(rows[0], weights)[0]).toBeCloseTo(Math.log(1 / 3), 1);
  expect(linearLogits(rows[5], weights)[0]).toBeCloseTo(Math.log(2), 1);
});

test("a patient's rows share a fold, and each fold gets some of a rare outcome", () => {
  const groups = Array.from({ length: 60 }, (_, row) => row >> 1);
  const folds = foldsOf({ groups, labels: groups.map((group) => [+(group < 3)]) }, 3, new Random(1));
  expect(folds.every((fold, row) => fold === folds[row ^ 1])).toBe(true);
  expect(new Set(folds.slice(0, 6)).size).toBe(3);
});

test('labels are read as people write them, and never guessed', () => {
  const read = (specification, ...texts) => texts.map((x) => parseLabel(specification).read(rowOf('t.csv:2', { x })));
  expect(read('X', 'Yes', 'false', '3', '0', '')).toEqual([1, 0, 1, 0, NaN]);
  expect(read('urgent=x<=3', '3', '4')).toEqual([1, 0]);
  for (const text of ['-1', 'perhaps']) expect(() => read('x', text)).toThrow(/t.csv:2: x is/);
  expect(() => parseLabel('x<=1.2.3')).toThrow(/is none of/);
});

test('eICU gives its operations, with the problems that were listed after them', async () => {
  const operative = (stay) => `${stay},admission diagnosis|All Diagnosis|Operative|Diagnosis|Respiratory|Thoracotomy`;
  const folder = folderOf({
    'admissionDx.csv': [
      'patientunitstayid,admitdxpath',
      ...[1, 2, 3].map(operative),
      '4,admission diagnosis|All Diagnosis|Non-operative|Diagnosis|x|y',
    ],
    'pastHistory.csv': [
      'patientunitstayid,pasthistorypath',
      '1,notes/Progress Notes/Past History/Organ Systems/Pulmonary/COPD/COPD - mild',
    ],
    'diagnosis.csv': [
      'patientunitstayid,diagnosisoffset,diagnosisstring',
      '1,60,pulmonary|pulmonary infections|pneumonia|hospital acquired',
      '1,90,cardiovascular|vascular disorders|hypertension',
      '2,-5,pulmonary|respiratory failure|ARDS',
      '2,5,cardiovascular|arrhythmias|atrial fibrillation',
    ],
    'patient.csv': [
      'patientunitstayid,uniquepid,age,gender',
      '1,a,> 89,Male',
      '2,b,50,Male',
      '3,c,50,Male',
      '4,d,50,Male',
    ],
  });
  expect(cells(await knownSource([folder], {}), 'diagnosis', 'operation', 'pulmonary', 'cardiovascular')).toEqual([
    ['COPD', 'Thoracotomy', '1', '0'],
    ['', 'Thoracotomy', '0', '1'],
    ['', 'Thoracotomy', '', ''],
  ]);
});

test('MIMIC gives its surgical admissions, with the results that were known before', async () => {
  const folder = folderOf({
    'patients.csv': ['subject_id,gender,anchor_age,anchor_year', '1,F,60,2150', '2,M,70,2150'],
    'admissions.csv': [
      'subject_id,hadm_id,admittime,admission_type',
      '1,11,2150-01-01 08:00:00,URGENT',
      '2,22,2150-01-01 08:00:00,URGENT',
    ],
    'services.csv': [
      'subject_id,hadm_id,transfertime,curr_service',
      '1,11,2150-01-01 08:00:00,MED',
      '1,11,2150-01-02 08:00:00,CSURG',
      '2,22,2150-01-02 08:00:00,SURG',
    ],
    'd_icd_procedures.csv': ['icd_code,icd_version,long_title', '3613,9,Bypass'],
    'procedures_icd.csv': ['hadm_id,seq_num,icd_code,icd_version', '11,1,3613,9', '22,1,3613,9'],
    'diagnoses_icd.csv': ['hadm_id,seq_num,icd_code,icd_version', '11,1,I214,10', '11,2,J9601,10', '22,3,4275,9'],
    'icustays.csv': [
      'hadm_id,intime,outtime',
      '11,2150-01-02 14:00:00,2150-01-04 08:00:00',
      '22,2150-01-01 09:00:00,2150-01-04 08:00:00',
    ],
    'labevents.csv': [
      'subject_id,itemid,charttime,storetime,valuenum',
      '1,50912,2150-01-01 09:00:00,2150-01-01 10:00:00,1.1',
      '1,50912,2150-01-02 07:30:00,2150-01-02 08:30:00,2.2',
    ],
  });
  expect(
    cells(
      await knownSource([folder], {}),
      'age',
      'creatinine',
      'operation',
      'icuadmission',
      'pulmonary',
      'cardiovascular',
    ),
  ).toEqual([
    ['60', '1.1', 'Bypass', '1', '1', '0'],
    ['70', '', 'Bypass', '', '0', '1'],
  ]);
});

test("the knowledge graph's departments fold into the paper's eight", async () => {
  const diseases = [
    ['肺炎', ['内科', '呼吸内科']],
    ['湿疹', ['皮肤性病科', '皮肤科']],
    ['中毒', ['急诊科']],
    ['不详', undefined],
  ];
  const folder = folderOf({
    'medical.json': diseases.map(([name, cure_department]) => JSON.stringify({ name, cure_department })),
  });
  const { names, skipped } = await readNames([join(folder, 'medical.json')]);
  expect([names.map(({ department }) => department), skipped]).toEqual([['内科', '皮肤病科', '其他'], 1]);
});
