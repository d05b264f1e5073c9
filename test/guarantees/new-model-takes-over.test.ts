import { HELSTM, loadModel } from '../../shared/helstm/model';
import { writeModelFolder } from '../../shared/model/folder';
import { syntheticIcu } from '../../shared/synthetic/icu';
import { LOGS, publish, read, temporaryFolder } from '../logs';
import { expectAlertsToFollow, replayed, START, startServe, streams } from './live';

test.each(Object.keys(LOGS))(
  'on %s, a new model scores open stays as if it had seen them from the start',
  async (kind) => {
    const shipped = loadModel();
    const model = temporaryFolder();
    const tensors = Object.entries(shipped.tensors).map(([name, tensor]) => [
      name,
      { ...tensor, values: tensor.values.map((value) => 0.95 * value) },
    ]);
    writeModelFolder(model, HELSTM, shipped.manifest, Object.fromEntries(tensors));

    const messages = syntheticIcu({ beds: 15, hours: 36, seed: 5, start: START });
    const [early, late] = [messages.slice(0, messages.length >> 1), messages.slice(messages.length >> 1)];
    const before = replayed(early)['risk-scores'];
    const after = replayed(messages, { model })['risk-scores'].slice(before.length);
    const risks = (scores) => scores.map(({ mortality }) => mortality);
    expect(risks(after)).not.toEqual(risks(replayed(messages)['risk-scores'].slice(before.length)));

    const options = await LOGS[kind]();
    const first = await startServe(options);
    await publish(first, early);
    await read(first, 'risk-scores', before.length);
    await first.stop();

    const second = await startServe({ ...options, model });
    await publish(second, late);
    const scores = await read(second, 'risk-scores', before.length + after.length);
    const unexplained = (list) => list.map((score) => ({ ...score, reasons: [] }));
    expect(streams(unexplained(scores))).toEqual(streams(unexplained([...before, ...after])));
    expect(new Set(scores.map((score) => score.model))).toEqual(new Set([shipped.id, loadModel(model).id]));
    expect((await expectAlertsToFollow(second, [...before, ...after])).length).toBeGreaterThan(0);
  },
);
