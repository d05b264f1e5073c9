import * as tf from '@tensorflow/tfjs';
import { join } from 'node:path';
import { type Cohort, cohortOf, namedColumns } from '../shared/cases/cohort';
import { readSheet } from '../shared/cases/sheet';
import { hash } from '../shared/hash';
import { screeningTextTypes } from '../shared/screening/model';
import { ScreeningNetwork } from '../shared/screening/network';
import { SCREENING_RECIPE, type ScreeningRecipe } from '../shared/screening/recipe';
import { filled } from '../shared/tensorflow/layers';
import { rows } from '../shared/tensorflow/ops';
import { defaultEncoderFor, newEncoder } from '../shared/text/encoder';
import { wordsOf } from '../shared/text/words';
import type { Head } from '../shared/triage/network';
import { Comparison } from './text/compare';
import { CNN_HEAD, lstmHead } from './text/heads';
import { type Design, plainNetwork } from './text/plain-network';

const GASTRIC_CANCER = /(gastric|stomach) (cancer|carcinoma)|neoplasm of stomach/i;
const WORD_BUCKETS = 4096;
const WORD_WIDTH = 64;

const ABLATIONS: Record<string, Partial<ScreeningRecipe>> = {
  'Without the autoencoder': { codeWidth: 0 },
  'Without staged training': { autoencoderEpochs: 0, encoderEpochs: 0, epochs: 0, jointEpochs: 4, jointRate: 2e-4 },
};

/** Stand-ins, as no open data pairs notes with laboratory results for this cancer. */
export async function run(data: string): Promise<void> {
  const { layers, tunedLayers } = SCREENING_RECIPE;
  const encoder = await newEncoder(defaultEncoderFor([]), layers, tunedLayers, {});
  const add = (
    comparison: Comparison,
    title: string,
    inputs: Cohort['inputs'],
    changes = {},
    blendTitle = '',
  ): void => {
    const recipe = { ...SCREENING_RECIPE, ...changes };
    comparison.add(title, new ScreeningNetwork(inputs, recipe, encoder), recipe, { inputs, blendTitle });
  };

  const vitaldb = await gastricCancers(join(data, 'vitaldb', 'clinical_data.csv'));
  const labs = new Comparison(vitaldb);
  add(labs, "The paper's network alone", vitaldb.inputs, {}, 'Vitalgate');
  labs.addPeers(['LightGBM', 'Logistic regression']);
  labs.print('VitalDB: a diagnosis of gastric cancer, from laboratory results and demographics');

  const ktas = await urgentVisits(join(data, 'ktas', 'data.csv'));
  const { inputs } = ktas;
  const fusion = new Comparison(ktas);
  add(fusion, "The paper's network alone", inputs, {}, 'Vitalgate');
  add(fusion, 'Text alone', { ...inputs, variables: [] });
  add(fusion, 'Numbers alone', { ...inputs, texts: [] });
  fusion.addPeers(['Logistic regression, with n-grams', 'SVM, with n-grams', 'Naive Bayes, with n-grams']);
  for (const [title, head] of Object.entries({ TextCNN: CNN_HEAD, BiLSTM: lstmHead(false) })) {
    fusion.add(`${title}, on the text alone`, plainNetwork(onLearnedWords(head)), SCREENING_RECIPE);
  }
  for (const [title, changes] of Object.entries(ABLATIONS)) add(fusion, title, inputs, changes);
  fusion.print('KTAS: triage level 3 or more urgent, from what is known on arrival');
}

async function urgentVisits(file: string): Promise<Cohort> {
  const roles = { label: ['urgent=ktas_expert<=3'], text: ['chief_complain'], ignore: [] };
  const sheet = await readSheet([file], namedColumns(roles));
  const columns = sheet.columns.slice(sheet.columns.indexOf('sex'), sheet.columns.indexOf('saturation') + 1);
  return cohortOf({ sheet: { ...sheet, columns }, roles, about: [] }, screeningTextTypes);
}

async function gastricCancers(file: string): Promise<Cohort> {
  const sheet = await readSheet([file], ['dx']);
  const labelled = sheet.rows.map((row) => ({
    ...row,
    cell: (column: string) => (column === 'cancer' ? String(GASTRIC_CANCER.test(row.cell('dx'))) : row.cell(column)),
  }));
  const columns = sheet.columns.filter((column) =>
    /^(age|sex|height|weight|bmi|preop_(?!htn|dm|ecg|pft).*)$/.test(column),
  );
  const roles = { label: ['cancer'], text: [], ignore: [], group: 'subjectid' };
  return cohortOf({ sheet: { columns, rows: labelled }, roles, about: [] }, screeningTextTypes);
}

/** A head on word vectors that are learned from nothing. */
function onLearnedWords(head: Head): Design {
  return {
    epochs: 8,
    parameters: (random) => ({
      words: filled([WORD_BUCKETS, WORD_WIDTH], () => 0.1 * random.normal()),
      ...head.parameters(WORD_WIDTH, WORD_WIDTH, 1, random),
    }),
    logits(cases, weights, dropout) {
      const texts = cases.map((each) => [
        0,
        ...wordsOf(each.texts[0].toLowerCase()).map(({ text }) => hash(text) % WORD_BUCKETS),
      ]);
      const lengths = texts.map(({ length }) => length);
      const longest = Math.max(...lengths);
      const ids = new Int32Array(texts.length * longest);
      texts.forEach((words, row) => ids.set(words, row * longest));
      const states = tf.reshape(rows(weights.words, ids), [texts.length, longest, WORD_WIDTH]);
      return head.logits({ states, lengths }, weights, (x) => dropout(x, 0.5));
    },
  };
}
