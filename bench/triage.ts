import { join } from 'node:path';
import { Random } from '../shared/random';
import { table } from '../shared/table';
import { defaultEncoderFor, newEncoder } from '../shared/text/encoder';
import { f1Of, macroF1 } from '../shared/triage/figures';
import { TriageModel } from '../shared/triage/model';
import { readNames, type Referred } from '../shared/triage/names';
import { GRU_HEAD, TriageNetwork } from '../shared/triage/network';
import { trainTriage, TRIAGE_RECIPE } from '../shared/triage/train';
import { CNN_HEAD, LINEAR_HEAD, lstmHead } from './text/heads';
import { timeEach } from './text/timing';

const TEST_SHARE = 0.2;
const HEADS = { BiGRU: GRU_HEAD, 'None: the mean of the states': LINEAR_HEAD, CNN: CNN_HEAD, RCNN: lstmHead(true) };

async function namesIn(data: string): Promise<Referred[]> {
  return new Random(1).shuffled((await readNames([join(data, 'triage', 'disease_department.tsv')])).names);
}

/** The default recipe, tested on a fifth of the names that takes no part in training or calibration. */
export async function run(data: string): Promise<void> {
  const names = await namesIn(data);
  const test = names.splice(0, TEST_SHARE * names.length);
  const texts = test.map(({ text }) => text);
  const started = performance.now();
  const network = new TriageNetwork(
    await newEncoder(defaultEncoderFor(texts), TRIAGE_RECIPE.layers, TRIAGE_RECIPE.tunedLayers, {}),
  );
  const trained = trainTriage(names, network, TRIAGE_RECIPE, { random: new Random(1) });
  console.log(`Trained on ${names.length} names in ${((performance.now() - started) / 60_000).toFixed(1)} minutes.`);

  const model = new TriageModel({ id: 'triage', ...trained }, network);
  const f1 = macroF1(
    test.map(({ department }) => department),
    model.route(texts).map(({ department }) => department),
  );
  console.log(`Macro F1 on ${test.length} others: ${f1.toFixed(3)}.`);
  console.log(`One name: ${timeEach(texts.slice(0, 320), (text) => model.route([text]))}.`);
}

/** The paper's heads. Half of the encoder is used, frozen, so that all four take minutes and not hours. */
export async function heads(data: string): Promise<void> {
  const names = await namesIn(data);
  const recipe = { ...TRIAGE_RECIPE, layers: 6, tunedLayers: 0, epochs: 4, validation: TEST_SHARE };
  const encoder = await newEncoder(defaultEncoderFor(names.map(({ text }) => text)), recipe.layers, 0, {});
  const results = Object.entries(HEADS).map(([title, head]) => {
    const { heldOut } = trainTriage(names, new TriageNetwork(encoder, head), recipe, { random: new Random(1) });
    return [title, ...(['deep', 'whole', 'wide'] as const).map((part) => f1Of(heldOut, part).toFixed(3))];
  });
  console.log(table([['Head', 'Macro F1', 'With the linear model', 'The linear model alone'], ...results]));
}
