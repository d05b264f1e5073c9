import type { Kernel } from '../shared/helstm/kernel';
import { EVENT_FLOATS, QUEUE_EVENTS } from '../shared/helstm/layout';
import { buildModel, loadModel, tableKey } from '../shared/helstm/model';
import { Batcher } from '../shared/helstm/training/batch';
import { table } from '../shared/table';
import { physionetCorpus } from './corpus';
import { runPeer } from './python';

const ROUNDS = 5;

/** The shipped model's recurrence over set B's real events, beside ONNX Runtime's dense LSTM of the same width. */
export async function run(data: string): Promise<void> {
  const model = loadModel();
  const { dimensions } = model.kernel;
  const { corpus, census } = await physionetCorpus(data, ['b']);
  const stays = corpus.examples.map((example) => ({
    example,
    queries: [{ hours: Infinity, died: null, potassium: null }],
  }));
  const { sequences } = new Batcher(corpus.file, census.kinds, model.vocabulary, dimensions).build(stays);
  corpus.close();

  /** The best of a few rounds, with `step` events a call. */
  function measure(kernel: Kernel, step: number): { rate: number; open: number } {
    const { queue } = kernel;
    let seconds = Infinity;
    for (let round = 0; round < ROUNDS; round++) {
      const started = performance.now();
      kernel.events = kernel.gatesOpened = 0;
      for (const { events } of sequences) {
        kernel.state.fill(0, 0, 2 * dimensions.neurons);
        for (let at = 0; at < events.length;) {
          const floats = Math.min(step * EVENT_FLOATS, events.length - at);
          if (step > 1) queue.set(events.subarray(at, (at += floats)));
          else for (let to = 0; to < floats; to++) queue[to] = events[at++];
          kernel.recur(floats / EVENT_FLOATS);
        }
      }
      seconds = Math.min(seconds, (performance.now() - started) / 1000);
    }
    return { rate: kernel.events / seconds, open: kernel.gatesOpened / kernel.events / dimensions.neurons };
  }

  const dense = buildModel(model).kernel;
  dense.load({
    filter: model.tensors[tableKey('filter')].values.map(() => 1),
    phases: model.tensors[tableKey('phases')].values.map((_, at) => [0, 0.5, 2, 0][at % 4]),
  });
  const ours = {
    sparse: measure(model.kernel, QUEUE_EVENTS),
    single: measure(model.kernel, 1),
    dense: measure(dense, QUEUE_EVENTS),
  };
  const peer = runPeer(
    'onnx_lstm.py',
    ['onnx', 'onnxruntime'],
    [dimensions.neurons, model.manifest.form.embedding],
  ) as Record<'single' | 'batched' | 'steps' | 'batch', number>;

  const row = (name: string, { rate, open }: { rate: number; open: number }): string[] => [
    name,
    `${(100 * open).toFixed(1)}%`,
    Math.round(rate).toLocaleString('en'),
    (rate / peer.batched).toFixed(2),
    (rate / peer.single).toFixed(1),
  ];
  console.log(
    table([
      [`${dimensions.neurons} neurons, one core`, 'Gates open', 'Events a second', '× ONNX batched', '× ONNX single'],
      row('Vitalgate', ours.sparse),
      row('Vitalgate, one event a call', ours.single),
      row('Vitalgate, all gates open', ours.dense),
      row(`ONNX Runtime, best batch (${peer.batch} stays × ${peer.steps} steps)`, { rate: peer.batched, open: 1 }),
      row('ONNX Runtime, one event a call', { rate: peer.single, open: 1 }),
    ]),
  );
}
