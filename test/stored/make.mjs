// Stores a sample of every format as a built checkout writes it: node test/stored/make.mjs CHECKOUT
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import process from 'node:process';
import { setTimeout as sleep } from 'node:timers/promises';

const load = createRequire(resolve(process.argv[2], 'package.json'));
const built = (path) => load(`./dist/${path}`);
const { clinicalEvent } = built('shared/events/event');
const { TOPICS } = built('schemas/topics');
const folder = mkdtempSync(join(tmpdir(), 'vitalgate-'));
const save = (name, value) =>
  writeFileSync(join(folder, name), typeof value === 'string' ? value : JSON.stringify(value));
const checkpoints = join(import.meta.dirname, '../shared/text/checkpoints');
const cli = (...args) =>
  execFileSync(process.execPath, [load.resolve('./dist/services/cli/main'), ...args], {
    cwd: folder,
    encoding: 'utf8',
    env: { ...process.env, VITALGATE_ENCODER_CACHE: checkpoints },
  });

const start = Date.UTC(2024, 0, 1);
const synthetic = (beds) => built('shared/synthetic/icu').syntheticIcu({ beds, hours: 30, seed: 1, start });
const tableOf = (messages) =>
  messages
    .flatMap(({ patient, events }) =>
      events.map(({ type, time, value }) => [
        patient,
        new Date(time).toISOString(),
        type,
        value.number ?? value.category,
      ]),
    )
    .reduce((text, row) => `${text}\n${row.join()}`, 'patient,time,type,value');

// Model folders, each with an input and what it gave.
const recipe = {
  neurons: 16,
  embedding: 4,
  knots: 3,
  stateUnits: 16,
  summaryUnits: 16,
  summarised: 12,
  epochs: 2,
  folds: 2,
};
save('events.csv', tableOf(synthetic(48)));
cli('train', 'helstm', 'events.csv', '--out', 'helstm', '--recipe', JSON.stringify(recipe));
save('events.csv', tableOf(synthetic(1)));
const runs = [['replay', 'events.csv', '--model', 'helstm', '--scores', '-', '--alerts', 'alerts.jsonl']];
const models = {};
if (TOPICS.includes('assessments')) {
  const rows = Array.from({ length: 60 }, (_, row) => [
    8 + (row % 7),
    `${row % 2 ? 'gastric' : 'rash'} ${row}`,
    row % 2,
    row % 2 ? 'A' : 'B',
  ]);
  save('cases.csv', ['hemoglobin,text,outcome,department', ...rows].join('\n'));
  const roles = ['--label', 'outcome', '--text', 'text', '--ignore', 'department'];
  for (const [kind, settings, more] of [
    ['postop', { folds: 2, width: 4 }, roles],
    ['screening', { folds: 2, codeWidth: 4, hidden: 4 }, roles],
    ['triage', { units: 4 }, []],
  ]) {
    cli(
      'train',
      kind,
      'cases.csv',
      '--out',
      kind,
      '--encoder',
      'bert',
      '--recipe',
      JSON.stringify({ epochs: 2, ...settings }),
      ...more,
    );
    runs.push(['predict', kind, 'cases.csv', '--model', kind]);
    models[`${kind}Model`] = join(folder, kind);
  }
}
save(
  'runs.json',
  runs.map((args) => ({ args, output: cli(...args) })),
);

// The embedded store, in the middle of some stays, with a record on each topic that this version writes.
const known = start + 31 * 3_600_000;
const said = (type, value) => clinicalEvent(type, value, known);
const texts = ['operation-booked', 'diagnosis', 'admission-note'].map((type) => said(type, { text: 'gastric' }));
const messages = [
  ...synthetic(4),
  ...(models.triageModel ? [{ patient: 'walk-in', known, events: [texts[1]] }] : []),
  {
    patient: 'SYNTHETIC-02',
    known,
    events: [said('potassium', { number: 6.8 }), ...(models.postopModel ? texts : [])],
  },
];
const thresholds = { resolve: 0, warning: 0, critical: 1 };
const settings = {
  mortalityThresholds: thresholds,
  postopThresholds: thresholds,
  screeningThresholds: thresholds,
  encoderCache: checkpoints,
};
const server = await built('services/cli/serve').serve({
  data: join(folder, 'data'),
  httpPort: 0,
  mllpPort: 0,
  ...settings,
  ...models,
});
const { transport, wire } = server;
for (const message of messages)
  await transport.publish('clinical-events', message.patient, wire['clinical-events'].encode(message));
const refused = { patient: 'nobody', known, events: [said('heart-rate', { number: 9999 })] };
await transport.publish('clinical-events', refused.patient, wire['clinical-events'].encode(refused));
await sleep(8000);
const client = new (built('shared/client').Client)(server.url);
const [{ alert }] = (await client.chart('SYNTHETIC-02')).patient.alerts;
await client.answer(alert.id, { action: 'acknowledge', revision: alert.revision });
await server.stop();
save('messages.json', messages);
save(
  'topics.json',
  Object.fromEntries(
    TOPICS.map((topic) => [topic, cli('tail', topic, '--data', 'data', '--from-beginning', '--exit-at-end')]),
  ),
);

// A snapshot in Redis, as its keys hold it.
const servers = await built('infra/servers').startServers();
const connection = new (built('shared/transport/redis/connect').RedisConnection)({ redis: servers.redis.url });
const store = await built('shared/transport/redis/store').RedisStore.claim(connection, {
  name: 'sample',
  inputId: 'in',
  outputId: 'out',
});
const state = built('services/cli/stages').createStages({}, ['helstm'])[0].open('SYNTHETIC-02');
for (const message of messages) if (message.patient === 'SYNTHETIC-02') state.catchUp(message);
await store.write(
  { input: 7, output: 9, flags: '' },
  [{ patient: 'SYNTHETIC-02', ...state.save(), expires: null }],
  [],
);
const redis = new (load('ioredis').Redis)(servers.redis.url);
const commands = [];
for (const key of await redis.keys('*')) {
  const isHash = (await redis.type(key)) === 'hash';
  const parts = isHash
    ? await redis.callBuffer('EVAL', "return redis.call('HGETALL', KEYS[1])", 1, key)
    : [await redis.getBuffer(key)];
  commands.push([isHash ? 'HSET' : 'SET', key, ...parts.map((part) => part.toString('base64'))]);
}
save('redis.json', commands);
redis.disconnect();
connection.close();
await servers.stop();

const archive = join(import.meta.dirname, `${load('./package.json').version}.tgz`);
execFileSync('tar', ['--exclude=*-lock', '--owner=0', '--group=0', '-czf', archive, '-C', folder, '.']);
rmSync(folder, { recursive: true });
