import { join } from 'node:path';
import { Random } from '../../../shared/random';
import { workspace } from '../cli/command';

const ENCODER = join(__dirname, '../../shared/text/checkpoints/bert');

const table = (header, count, row) => {
  const random = new Random(1);
  const pick = (...choices) => choices[random.below(choices.length)];
  return [header, ...Array.from({ length: count }, (_, index) => row(pick, random, index).join())].join('\n');
};

/** Made-up tables in which a word and a number decide the outcome. */
const TABLES = {
  postop: table('id,Age,sex,preop_hb,asa,diagnosis,operation,icu,rare', 240, (pick, random, index) => {
    const [operation, hemoglobin] = [pick('Lung resection', 'Hernia repair'), random.uniform(7, 16).toFixed(1)];
    const icu = operation === 'Lung resection' && (hemoglobin < 13 || random.uniform() < 0.2);
    return [
      index,
      40 + random.below(40),
      pick('M', 'F'),
      hemoglobin,
      pick('I', 'II'),
      pick('cancer', 'pain'),
      operation,
      index % 9 ? +icu : '',
      +(index < 3),
    ];
  }),
  screening: table('age,hemoglobin,note,cancer', 240, (pick, random, index) => {
    const [complaint, hemoglobin] = [pick('上腹痛', '皮疹'), random.uniform(7, 16).toFixed(1)];
    const cancer = complaint === '上腹痛' && hemoglobin < 12;
    return [
      40 + random.below(40),
      hemoglobin,
      `主诉：${complaint}${index < 2 ? '，胃癌术后' : ''}。现病史：3天。初步诊断：${cancer ? '胃癌' : '胃炎'}`,
      +cancer,
    ];
  }),
  triage: table('text,department', 150, (pick, random) => {
    const [word, department] = pick(['眼', 'Eyes'], ['皮疹', 'Skin'], ['胃', 'Medicine']);
    return [`${word}${pick('痛', '炎')} ${random.below(99)}`, department];
  }),
};

const ARGUMENTS = {
  postop: [
    '--label',
    'icuAdmission=icu',
    '--label',
    'rare',
    '--text',
    'diagnosis',
    '--text',
    'operation',
    '--ignore',
    'id',
    '--recipe',
    '{"folds": 2, "epochs": 4}',
  ],
  screening: [
    '--label',
    'cancer',
    '--text',
    'note',
    '--recipe',
    '{"folds": 2, "epochs": 10, "tunedLayers": 1, "rate": 0.01, "codeWidth": 16}',
  ],
  triage: ['--recipe', '{"epochs": 3, "units": 8, "rate": 0.02, "validation": 0.2}'],
};

/** Trains the three models on a tiny encoder before a suite's tests. Each lies in the folder of its name. */
export function tinyModels() {
  const space = { ...workspace(), said: {} };
  beforeAll(() => {
    for (const [kind, args] of Object.entries(ARGUMENTS)) {
      space.write(`${kind}.csv`, TABLES[kind]);
      const { status, stderr, stdout } = space.run([
        'train',
        kind,
        `${kind}.csv`,
        '--out',
        kind,
        '--encoder',
        ENCODER,
        ...args,
      ]);
      if (status !== 0) throw new Error(stderr);
      space.said[kind] = stderr + stdout;
    }
  });
  return space;
}
