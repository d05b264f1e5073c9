import { table } from '../shared/table';
import { newEncoder } from '../shared/text/encoder';
import { findEncoder } from '../shared/text/hub';
import { runPeer } from './python';

const ENCODERS = [
  'sentence-transformers/all-MiniLM-L6-v2',
  'google-bert/bert-base-chinese',
  'sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2',
  'FacebookAI/roberta-base',
];

const TEXTS = [
  'Advanced gastric cancer (cT3N1), s/p subtotal gastrectomy; Hb 9.8 g/dL',
  "Sjögren's syndrome — 38.5 °C for ≥3 days",
  '上腹部隐痛3月余，伴黑便1周。胃镜示：胃窦溃疡，HP（+）',
  '小儿先天性心脏病',
];

/** Real checkpoints beside Hugging Face's transformers, on English and Chinese texts. */
export async function run(): Promise<void> {
  const rows = [['Encoder', 'Texts with the same token ids', 'Largest difference of an output']];
  for (const name of ENCODERS) {
    const encoder = await newEncoder(name, Infinity, 0, {});
    const args = [await findEncoder(name, {}), ...TEXTS];
    const reference = runPeer('reference_encoder.py', ['torch', 'transformers'], args) as Record<
      'ids' | 'states',
      number[]
    >[];
    const same = TEXTS.filter((text, at) => encoder.idsOf(text).join() === reference[at].ids.join());
    const differences = encoder
      .frozenStates(reference.map(({ ids }) => ids))
      .map((states, at) =>
        states.reduce((most, value, index) => Math.max(most, Math.abs(value - reference[at].states[index])), 0),
      );
    rows.push([name, `${same.length} of ${TEXTS.length}`, Math.max(...differences).toExponential(1)]);
  }
  console.log(table(rows));
}
