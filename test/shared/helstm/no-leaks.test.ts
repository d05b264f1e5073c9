import type { ClinicalMessage } from '../../../schemas/records';
import { loadModel } from '../../../shared/helstm/model';
import { Batcher } from '../../../shared/helstm/training/batch';
import { Census } from '../../../shared/helstm/training/census';
import { Corpus } from '../../../shared/helstm/training/corpus';
import { Random } from '../../../shared/random';
import { icuTest } from '../../../shared/stays/icu-units';
import { event, message, PATIENT, replay, vitals } from '../../scoring';

const { kernel, vocabulary } = loadModel();
const stay = [
  message(0, event('icu-admission', {}, 0), event('age', 70, 0)),
  ...[0, 1, 2, 3].map((hour) => message(hour, ...vitals(hour))),
  message(3.5, event('lactate', 8, 1.5)),
  message(4, event('height', 170, 0)),
];

/** The events that training lets each query see. */
function seenAt(messages: ClinicalMessage[], hours: number[]) {
  const census = new Census(new Random(1));
  const corpus = new Corpus(census, icuTest());
  corpus.add({ patient: PATIENT, messages, outcomes: [] }, 0);
  const queries = hours.map((each) => ({ hours: each, died: null, potassium: null }));
  const batcher = new Batcher(corpus.file, census.kinds, vocabulary, kernel.dimensions);
  const [{ events, cuts }] = batcher.build([{ example: corpus.examples[0], queries }]).sequences;
  corpus.close();
  const rows = Array.from({ length: events.length / 4 }, (_, row) => events.subarray(4 * row, 4 * row + 4));
  return cuts.map((cut) => rows.slice(0, cut));
}

test('a training target sees a result only once it was known', () => {
  const has = (type: string) =>
    seenAt(stay, [3, 3.5, 4]).map((rows) => rows.some(([input]) => vocabulary.inputs[input].type === type));
  expect(has('lactate')).toEqual([false, true, true]);
  expect(has('height')).toEqual([false, false, true]);
});

test('training feeds the network what serving does', () => {
  kernel.state.fill(0);
  for (const [input, score, hours] of seenAt(stay, [4])[0]) kernel.push(input, score, hours);
  kernel.flush();
  replay(stay).last.vector?.forEach((value, neuron) => expect(kernel.h[neuron]).toBeCloseTo(value, 6));
  expect.assertions(kernel.h.length);
});
