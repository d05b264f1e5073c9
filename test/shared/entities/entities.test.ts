import fc from 'fast-check';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { entityFigures, readBio } from '../../../shared/entities/bio';
import { bestPath, pathLoss } from '../../../shared/entities/crf';
import { Tagger } from '../../../shared/entities/tagger';
import { fitTagger, TAGGER_RECIPE } from '../../../shared/entities/train';
import { Random } from '../../../shared/random';
import { weightsOf } from '../../../shared/tensorflow/layers';
import { newEncoder } from '../../../shared/text/encoder';
import { temporaryFolder } from '../../logs';

const allPaths = (steps, tags) =>
  steps === 0
    ? [[]]
    : allPaths(steps - 1, tags).flatMap((path) => Array.from({ length: tags }, (_, tag) => [...path, tag]));

test('the CRF gives the loss, the gradients and the best path that trying every path does', () => {
  const property = fc.property(
    fc.integer({ min: 1, max: 5 }),
    fc.integer({ min: 1, max: 4 }),
    fc.nat(),
    (steps, tags, seed) => {
      const random = new Random(seed);
      const [emissions, transitions] = [steps * tags, (tags + 1) ** 2].map((length) =>
        Array.from({ length }, () => 2 * random.normal()),
      );
      const paths = allPaths(steps, tags);
      const gold = paths[random.below(paths.length)];
      const scoreOf = (path) =>
        [...path, tags].reduce(
          (sum, tag, at) =>
            sum + transitions[(path[at - 1] ?? tags) * (tags + 1) + tag] + (emissions[at * tags + tag] ?? 0),
          0,
        );
      const bruteLoss = () => Math.log(paths.reduce((sum, path) => sum + Math.exp(scoreOf(path)), 0)) - scoreOf(gold);

      const gradients = [emissions, transitions].map(({ length }) => new Float32Array(length));
      const loss = bruteLoss();
      expect(pathLoss(emissions, transitions, gold, ...gradients)).toBeCloseTo(loss, 8);
      [emissions, transitions].forEach((scores, which) =>
        scores.forEach((score, at) => {
          scores[at] += 1e-6;
          expect(gradients[which][at]).toBeCloseTo((bruteLoss() - loss) / 1e-6, 4);
          scores[at] = score;
        }),
      );
      expect(bestPath(emissions, transitions, steps)).toEqual(paths.sort((a, b) => scoreOf(b) - scoreOf(a))[0]);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 30 });
});

function read(text) {
  const file = join(temporaryFolder(), 'words.txt');
  writeFileSync(file, text);
  return readBio(file);
}

test.each([
  'lung\tB-D\ncancer\tI-D\n,\tO\n\ngout\tB-D\n',
  '\ufeffword tag\r\n-DOCSTART- -X- O\r\n\r\nlung NN B-D\r\ncancer NN I-D\r\n, , O\r\n\r\n\r\ngout NN B-D',
  'lung B-D\ncancer E-D\n, O\n\ngout S-D\n',
  'lung i-D\ncancer i-D\n, o\n\ngout I-D\n',
  'word,tag\nlung,B-D\ncancer,I-D\n",",O\n,\ngout,B-D\n',
  'lung;B-D\ncancer;I-D\n,;O\n;\ngout;B-D\n',
])('reads %j', async (text) => {
  expect(await read(text)).toEqual([
    { words: ['lung', 'cancer', ','], tags: ['B-D', 'I-D', 'O'] },
    { words: ['gout'], tags: ['B-D'] },
  ]);
});

test('names a line that has no tag', () =>
  expect(read('lung\tB-D\ncancer\n')).rejects.toThrow(/words.txt:2: "cancer" is not a word and then a tag/));

test('an entity counts only with its exact words', () => {
  expect(entityFigures([['B', 'I', 'O', 'B']], [['B', 'O', 'O', 'B']])).toEqual({
    precision: 0.5,
    recall: 0.5,
    f1: 0.5,
    entities: 2,
  });
});

test('a tagger learns, and finds an entity that lies past the length of its encoder', async () => {
  const random = new Random(1);
  const pieces = [
    [
      ['gastric', 'cancer'],
      ['B', 'I'],
    ],
    [
      ['胃', '炎'],
      ['B', 'I'],
    ],
    [['stage'], ['O']],
    [
      ['3', ','],
      ['O', 'O'],
    ],
    [['天'], ['O']],
  ];
  const sentences = Array.from({ length: 200 }, () => {
    const chosen = Array.from({ length: 1 + random.below(30) }, () => pieces[random.below(pieces.length)]);
    return { words: chosen.flatMap(([words]) => words), tags: chosen.flatMap(([, tags]) => tags) };
  });
  const encoder = await newEncoder(join(__dirname, '../text/checkpoints/bert'), 2, 1, {});
  const recipe = { ...TAGGER_RECIPE, units: 8, epochs: 6, rate: 0.03, encoderRate: 0.01, dropout: 0 };
  const tags = ['O', 'B', 'I'];
  const weights = weightsOf(
    fitTagger(encoder, tags, { training: sentences.slice(20), validation: sentences.slice(0, 20) }, recipe, { random }),
  );
  expect(
    new Tagger(encoder, tags).entitiesOf(['Gastric  cancer, stage 3', `${'stage 3, '.repeat(30)}胃炎`, ''], weights),
  ).toEqual([[{ text: 'Gastric  cancer', start: 0 }], [{ text: '胃炎', start: 270 }], []]);
});
