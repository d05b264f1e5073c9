import * as tf from '@tensorflow/tfjs';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, truncateSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { weightsOf } from '../../../shared/tensorflow/layers';
import { newEncoder, openEncoder } from '../../../shared/text/encoder';
import { EncoderUnavailable, findEncoder } from '../../../shared/text/hub';
import { afterTest, temporaryFolder } from '../../logs';

const checkpoint = (family) => join(__dirname, 'checkpoints', family);

describe.each(['bert', 'roberta', 'electra', 'ernie'])('%s', (family) => {
  const expected = JSON.parse(readFileSync(join(checkpoint(family), 'expected.json'), 'utf8'));

  test.each([0, 1, 2])(
    'gives the ids and outputs of transformers, in a padded batch with %i layers tuned',
    async (tuned) => {
      const encoder = await newEncoder(checkpoint(family), 12, tuned, {});
      const ids = expected.map(({ text }) => encoder.idsOf(text));
      expect(ids).toEqual(expected.map((each) => each.ids));
      const states = encoder.encode(ids, weightsOf(encoder.tunable())).states.arraySync();
      expected.forEach((each, row) => {
        const own = states[row].flat();
        expect(Math.max(...each.states.map((value, at) => Math.abs(value - own[at])))).toBeLessThan(1e-4);
      });
    },
  );
});

test('says when it cuts a text, and leaks no tensors', async () => {
  const encoder = await newEncoder(checkpoint('bert'), 12, 0, {});
  const before = tf.memory().numTensors;
  expect(encoder.frozenStates([encoder.idsOf('pain '.repeat(100))])[0]).toHaveLength(64 * 16);
  expect(tf.memory().numTensors).toBe(before);
  expect(encoder.cutNote('note', 'pain '.repeat(62))).toEqual([]);
  expect(encoder.cutNote('note', 'pain '.repeat(63))).toEqual([
    'note: the encoder read only the first 62 of 63 tokens',
  ]);
});

test("a text's states are the same to the last digit, whatever is encoded with it", async () => {
  const [together, alone] = await Promise.all([1, 2].map(() => newEncoder(checkpoint('bert'), 12, 0, {})));
  const ids = [3, 3, 3, 3, 3, 7, 20, 41].map((words, at) => together.idsOf(`${at} ${'pain '.repeat(words)}`));
  expect(together.frozenStates(ids)).toEqual(ids.flatMap((each) => alone.frozenStates([each])));
});

test('refuses other weights than a model was trained on, and a file that was cut short', async () => {
  const { setting } = await newEncoder(checkpoint('bert'), 12, 0, {});
  await expect(openEncoder(setting, {}, checkpoint('ernie'))).rejects.toThrow(/does not hold the weights/);
  const folder = temporaryFolder();
  cpSync(checkpoint('bert'), folder, { recursive: true });
  truncateSync(join(folder, 'model.safetensors'), 12_000);
  await expect(openEncoder(setting, {}, folder)).rejects.toThrow(/cut short/);
});

test('fetches an encoder once, keeps no half of a file, and says how to work offline', async () => {
  const asked = [];
  let breaks = true;
  const hub = createServer(({ url }, response) => {
    asked.push(url);
    if (!url.startsWith('/ours/tiny/resolve/main/')) return void response.writeHead(404).end();
    const bytes = readFileSync(join(checkpoint('bert'), basename(url)));
    response.writeHead(200, { 'content-length': bytes.length });
    if (breaks && url.endsWith('safetensors')) response.write(bytes.subarray(0, 99), () => response.destroy());
    else response.end(bytes);
  }).listen(0, '127.0.0.1');
  await once(hub, 'listening');
  process.env.HF_ENDPOINT = `http://127.0.0.1:${hub.address().port}`;
  afterTest(() => hub.close().closeAllConnections());
  const shown = [];
  const fetching = { encoderCache: temporaryFolder(), onProgress: (_, done) => shown.push(done) };

  await expect(findEncoder('ours/tiny', fetching)).rejects.toThrow(EncoderUnavailable);
  expect(readdirSync(join(fetching.encoderCache, 'ours/tiny'))).toEqual(['config.json', 'tokenizer.json']);
  breaks = false;
  await newEncoder('ours/tiny', 12, 0, fetching);
  await newEncoder('ours/tiny', 12, 0, fetching);
  expect([asked.length, shown.at(-1)]).toEqual([4, 1]);
  await expect(findEncoder('ours/other', fetching)).rejects.toThrow(
    /answers 404.*To work offline, put its config.json/,
  );
  await expect(findEncoder('../../outside', fetching)).rejects.toThrow(/no such folder/);
});
