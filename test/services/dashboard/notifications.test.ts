import { Notifier } from '../../../services/dashboard/notifier';
import { readWebhookFile } from '../../../services/dashboard/webhook-file';
import { Client } from '../../../shared/client';
import { HOUR_MS, MINUTE_MS } from '../../../shared/time';
import { launchServe, startServe } from '../../guarantees/live';
import { connect, publish, temporaryFolder, until } from '../../logs';
import { admission, alertOf, emptyWard, jsonFile, message, potassium, receiver, rowOf } from './scenes';

async function setUp(more = {}) {
  const pager = await receiver();
  return { pager, options: { data: temporaryFolder(), webhooks: jsonFile([pager.settings]), ...more } };
}

const count = (pager, call) => pager.calls().filter((each) => each === call).length;

test('a critical alert is notified until it is answered, and each new result calls through the answer', async () => {
  const { pager, options } = await setUp({ remindMinutes: 0.01 });
  const server = await startServe(options);
  const client = new Client(server.url);
  const patients = ['acknowledged', 'silenced', 'ignored'];
  await publish(
    server,
    patients.map((patient) => potassium(patient, 6.5)),
  );
  await until(() => patients.every((patient) => count(pager, `${patient} alert.reminder`) > 0));

  for (const [patient, answer] of [
    ['acknowledged', { action: 'acknowledge' }],
    ['silenced', { action: 'silence', minutes: 60 }],
  ])
    await client.answer((await alertOf(server, patient)).alert.id, { ...answer, revision: 1 });
  const answered = () =>
    Promise.all(patients.slice(0, 2).map((name) => alertOf(server, name, ({ state }) => state === name)));
  const before = await answered();
  const reminders = count(pager, 'ignored alert.reminder');
  await until(() => count(pager, 'ignored alert.reminder') >= reminders + 2);
  expect(await answered()).toEqual(before);

  await publish(server, [potassium('acknowledged', 6.4), potassium('silenced', 7), potassium('ignored', 4)]);
  const expected = ['acknowledged alert.escalated', 'silenced alert.escalated', 'ignored alert.resolved'];
  await until(() => expected.every((call) => count(pager, call) === 1));
  expect(pager.taken.find(({ type }) => type === 'alert.resolved').page).toBe(false);
  expect((await alertOf(server, 'acknowledged')).state).toBe('unanswered');

  await client.answer(before[1].alert.id, { action: 'silence', minutes: 0.03, revision: 2 });
  const { notifications } = await alertOf(server, 'silenced', ({ state }) => state === 'silenced');
  await alertOf(server, 'silenced', (tracked) => tracked.notifications > notifications);
});

test('a refused notification is shown as a fault, and sent again under its id after a kill', async () => {
  const { pager, options } = await setUp();
  pager.status = 307;
  const first = launchServe(options);
  const client = new Client(await first.url());
  await publish(await connect(options), [potassium('p', 7)]);
  await until(() => pager.refused.length >= 2);
  expect((await client.status()).problems).toEqual(['Notifications are not reaching pager.']);
  await first.end('SIGKILL');

  pager.status = 200;
  await startServe(options);
  await until(() => pager.taken.length > 0);
  expect(pager.taken).toMatchObject([{ id: pager.refused[0].id, type: 'alert.raised', page: true, delayed: false }]);
  expect(pager.refused.map(({ path }) => path)).not.toContain('/elsewhere');
});

test('after an outage, open alerts are marked as delayed and resolved ones page nobody', async () => {
  const { pager, options } = await setUp();
  const then = Date.now() - HOUR_MS;
  const backlog = [potassium('better', 7, then), potassium('ill', 7, then), potassium('better', 4, then + 1000)];
  await publish(await connect(options), backlog);
  const server = await startServe(options);
  await until(() => pager.taken.length > 0);
  await publish(server, [potassium('fresh', 7)]);
  await until(() => count(pager, 'fresh alert.raised'));
  expect(pager.taken.map(({ alert, delayed }) => [alert.patient, delayed])).toEqual([
    ['ill', true],
    ['fresh', false],
  ]);
  expect((await alertOf(server, 'ill')).delayed).toBe(true);
});

test('an alert that was resolved while the receiver was long away pages nobody', async () => {
  const { pager, options } = await setUp({ delayedMinutes: 0.01 });
  pager.status = 503;
  const server = await startServe(options);
  await publish(server, [potassium('better', 7), potassium('ill', 7)]);
  await until(() => new Set(pager.refused.map(({ id }) => id)).size === 2);
  await publish(server, [potassium('better', 4)]);
  await until(() => pager.refused.some(({ type }) => type === 'alert.resolved'));
  pager.status = 200;
  await until(() => pager.taken.length >= 2);
  expect(pager.taken.filter(({ page }) => page)).toMatchObject([{ alert: { patient: 'ill' }, delayed: true }]);
});

test("a unit's webhook gets that unit's alerts, and those of patients with no unit", async () => {
  const pager = await receiver();
  const server = await startServe({
    data: temporaryFolder(),
    webhooks: jsonFile([{ ...pager.settings, units: ['MICU'] }]),
  });
  await publish(server, [admission('s', 'SICU'), admission('m', 'MICU'), potassium('s', 7)]);
  await alertOf(server, 's', ({ notifications }) => notifications === 1);
  await publish(server, [potassium('m', 7), potassium('nowhere', 7)]);
  await until(() => pager.taken.length >= 2);
  expect(pager.calls().sort()).toEqual(['m alert.raised', 'nowhere alert.raised']);
});

test('a visit to radiology takes no alert away from the ward', async () => {
  const pager = await receiver();
  const server = await startServe({
    data: temporaryFolder(),
    webhooks: jsonFile([{ ...pager.settings, units: ['ward'] }]),
  });
  await publish(server, [admission('w', 'WARD'), admission('w', 'XRAY', '1', 'visit')]);
  await rowOf(server, 'w', ({ unit }) => unit === 'XRAY');
  await publish(server, [potassium('w', 7)]);
  await until(() => count(pager, 'w alert.raised') === 1);
  expect((await new Client(server.url).snapshot({ units: ['WARD'] })).patients).toHaveLength(1);
});

describe("a unit's webhook does not wait for a reminder", () => {
  async function unitPager() {
    const pager = await receiver();
    const webhooks = jsonFile([{ ...pager.settings, units: ['MICU'] }]);
    return { pager, server: await startServe({ data: temporaryFolder(), webhooks }) };
  }

  test('when a patient comes with an unanswered alert, and is told the new bed', async () => {
    const { pager, server } = await unitPager();
    await publish(server, [admission('p', 'ER', '3'), potassium('p', 7)]);
    await alertOf(server, 'p', ({ notifications }) => notifications === 1);
    await publish(server, [message('p', [['location', { category: 'MICU', text: '9' }, { stay: 'p stay' }]])]);
    await until(() => count(pager, 'p alert.raised'));
    await publish(server, [potassium('p', 4)]);
    await until(() => count(pager, 'p alert.resolved'));
    expect(pager.taken).toMatchObject([
      { page: true, alert: { unit: 'ER' }, place: { unit: 'MICU', bed: '9' } },
      { page: false },
    ]);
  });

  test('when a result comes days after a discharge from another unit', async () => {
    const { pager, server } = await unitPager();
    const then = Date.now() - 72 * HOUR_MS;
    const stay = { stay: 'v' };
    await publish(server, [
      message('p', [['location', { category: 'DAY' }, stay]], then),
      message('p', [['discharge', {}, stay]], then + 1),
    ]);
    await until(
      async () => (await new Client(server.url).chart('p').catch(() => null))?.patient.score.status === 'ended',
    );
    await publish(server, [potassium('p', 6.9)]);
    await until(() => count(pager, 'p alert.raised'));
    expect(pager.taken[0].place).toEqual({ unit: null, bed: null });
  });
});

test('neither a backlog of moves nor a retracted alert pages a unit that the patient has left', () => {
  const ward = emptyWard();
  const now = Date.now();
  const paged = [];
  const backlog = { hasCaughtUp: () => true, placedThrough: () => 0 };
  const settings = ['ER', 'MICU', 'WARD'].map((name) => ({ name, units: [name], severity: 'warning' }));
  const notifier = new Notifier(ward, backlog, { delayedMinutes: 5 }, { settings, outbox: { rows: new Map() } });
  for (const webhook of notifier.webhooks) webhook.add = () => paged.push(webhook.name);
  const alert = { patient: 'p', revision: 1, known: new Date(now).toISOString() };
  ward.takeAlert({ ...alert, id: 'old', status: 'retracted', unit: 'ER' }, now);
  const [tracked, entry] = ward.takeAlert({ ...alert, id: 'new', status: 'raised', unit: 'MICU' }, now);
  notifier.take(tracked, entry, now);
  tracked.told = ['MICU'];
  ward.takeScore({ patient: 'p', known: now, time: now, unit: 'WARD', otherStays: [] }, now);
  notifier.tick(now);
  expect(paged).toEqual(['MICU']);
  backlog.placedThrough = () => now;
  notifier.tick(now);
  expect(paged).toEqual(['MICU', 'WARD']);
});

test("a delayed postoperative alert waits for its own service's backlog, though not for ever", () => {
  const ward = emptyWard();
  const now = Date.now();
  const backlog = {
    hasCaughtUp: () => true,
    placedThrough: () => 0,
    doneThrough: (kind) => (kind === 'postop' ? 0 : Infinity),
  };
  const notifier = new Notifier(ward, backlog, { delayedMinutes: 5 }, { settings: [], outbox: { rows: new Map() } });
  for (const kind of ['postop', 'mortality']) {
    const alert = { id: kind, kind, patient: kind, revision: 1, status: 'raised', known: '2024-01-01T00:00:00Z' };
    notifier.take(...ward.takeAlert(alert, now), now);
  }
  const calledAfter = (minutes) => (
    notifier.tick(now + minutes * MINUTE_MS),
    [...ward.alerts()].map(([{ notifications }]) => notifications)
  );
  expect([calledAfter(5), calledAfter(31)]).toEqual([
    [0, 1],
    [1, 1],
  ]);
});

test('shadow mode records alerts and notifies nobody, and going live notifies those that are open', async () => {
  const { pager, options } = await setUp({ remindMinutes: 0.01 });
  const shadow = await startServe({ ...options, shadow: true });
  await publish(shadow, [potassium('better', 7), potassium('ill', 7), potassium('better', 4)]);
  const { alert } = await alertOf(shadow, 'ill');
  await until(() => Date.now() > Date.parse(alert.known) + 2000);
  expect(await alertOf(shadow, 'ill')).toMatchObject({ notifications: 0 });
  expect((await new Client(shadow.url).status()).mode).toBe('shadow');
  await shadow.stop();
  expect(pager.taken).toEqual([]);

  await startServe({ ...options, remindMinutes: 10 });
  await until(() => pager.taken.length > 0);
  expect(pager.calls()).toEqual(['ill alert.raised']);
});

test('a faulty webhook file is refused by field, without quoting a secret', () => {
  const read = () => readWebhookFile(jsonFile([{ name: 'a', url: 'pager', secret: 'hunter2' }]));
  expect(read).toThrow(/0\.url: needs an http or https address\n.*0\.secret: needs whsec_/);
  expect(read).not.toThrow(/hunter2/);
});
