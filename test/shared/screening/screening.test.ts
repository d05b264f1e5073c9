import { rowOf } from '../../../shared/cases/sheet';
import { readValue, variableOf } from '../../../shared/cases/variables';
import { Random } from '../../../shared/random';
import { paperSchedule, undersampling } from '../../../shared/screening/schedule';
import { complaintAndHistory } from '../../../shared/screening/sections';

test.each([
  [
    '姓名：某 主  诉：上腹痛3月。现病史：患者3月前腹痛，外院诊断：胃炎。既往史：无。初步诊断：胃癌',
    '上腹痛3月。\n患者3月前腹痛，外院诊断：胃炎。',
  ],
  ['【主诉】黑便1周\n【現病史】乏力\n【体格检查】贫血貌', '黑便1周\n乏力'],
  [
    'Chief Complaint:\nEpigastric pain\n\nHistory of Present Illness:\nThree months\nof pain.\nPMH: none\nAssessment: cancer',
    'Epigastric pain\nThree months of pain.',
  ],
  [
    '## CHIEF COMPLAINT\r\nMelena\r\n## HPI\r\nHis plan was to wait.\r\n## PLAN\r\nGastroscopy',
    'Melena\nHis plan was to wait.',
  ],
  ['**CC:** weight loss. **HPI:** 5 kg. **Impression:** tumour', 'weight loss.\n5 kg.'],
  ['abdominal pain', 'abdominal pain'],
  ['HPI: He denies allergies: none. Lost 10 kg.\nA&P: cancer', 'He denies allergies: none. Lost 10 kg.'],
  ['HPI: History of PE: on warfarin.\nPE: a mass. Dx: cancer\ncc: Dr Smith', 'History of PE: on warfarin.'],
])('cuts the complaint and the history out of %j', (note, expected) => {
  const notes = [];
  expect([complaintAndHistory(note, notes), notes]).toEqual([expected, []]);
});

test.each([' Diagnosis: gastric cancer', '\ncc: Dr Smith'])(
  'a note with only %j gives its opening, and says so',
  (rest) => {
    const notes = [];
    expect(complaintAndHistory(`A man with pain.${rest}`, notes)).toBe('A man with pain.');
    expect(notes).toHaveLength(1);
  },
);

test('a value beyond ten interquartile ranges is dropped and noted', () => {
  const variable = variableOf(
    'cea',
    [0, 1, 2, 3, 4].map((value) => rowOf('', { cea: String(value) })),
  );
  const notes = [];
  expect(['23', '23.1', '-19', '-19.1'].map((text) => readValue(variable, text, {}, true, notes))).toEqual([
    23,
    null,
    -19,
    null,
  ]);
  expect(notes).toHaveLength(2);
});

test("a column in another unit than its concept's is not fed that concept's events", () => {
  const typeOf = (values) =>
    variableOf(
      'creatinine',
      values.map((creatinine) => rowOf('', { creatinine })),
    ).type;
  expect([typeOf(['0.8', '1.2']), typeOf(['70', '106'])]).toEqual(['creatinine', 'creatinine (as in the table)']);
});

test('undersampling balances the classes, and its correction gives the prevalence back', () => {
  const cases = Array.from({ length: 100 }, (_, index) => ({ labels: [+(index < 10)] }));
  const { draw, correction } = undersampling(cases, true, new Random(1));
  expect([0, 1].map((label) => draw().filter(({ labels }) => labels[0] === label).length)).toEqual([10, 10]);
  expect(1 / (1 + Math.exp(-correction))).toBeCloseTo(0.1, 9);
});

test('the rate falls by a fifth each epoch from the tenth', () => {
  expect([0, 8.9, 9, 10.5].map(paperSchedule)).toEqual([1, 1, 0.8, 0.8 ** 2]);
});
