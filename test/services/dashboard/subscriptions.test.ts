import { once } from 'node:events';
import { get } from 'node:http';
import { freePorts } from '../../../infra/servers';
import { jsonPrinter } from '../../../schemas/json';
import { Client } from '../../../shared/client';
import * as api from '../../../shared/client/api';
import { startServe } from '../../guarantees/live';
import { afterTest, connect, LOGS, publish, read, temporaryFolder, until } from '../../logs';
import { admission, alertOf, jsonFile, message, message, potassium, rowOf } from './scenes';

/** Gathers a subscription's events, once it is connected. */
async function subscribe(url, topics, options = {}) {
  const ending = new AbortController();
  const gathered = { events: [], connections: [] };
  const onConnection = (state) => gathered.connections.push(state);
  const reading = (async () => {
    for await (const event of new Client(url).subscribe(topics, { ...options, signal: ending.signal, onConnection }))
      gathered.events.push(event);
  })();
  afterTest(() => (ending.abort(), reading));
  await Promise.race([reading, until(() => gathered.connections.includes(true))]);
  return gathered;
}

const names = (prefix, count) => Array.from({ length: count }, (_, index) => `${prefix}${index}`);
const patientsOf = (events) => events.map(({ record }) => record.patient).sort();

describe.each(Object.keys(LOGS))('on the %s log', (kind) => {
  test('a subscription starts from now, and goes on through a restart with no gap or repeat', async () => {
    const options = { ...(await LOGS[kind]()), httpPort: (await freePorts(1))[0] };
    const services = kind === 'kafka' ? ['critical-results', 'dashboard'] : [];
    const first = await startServe(options, ...services);
    await publish(first, [potassium('before', 7)]);
    await alertOf(first, 'before');
    const { events, connections } = await subscribe(first.url, ['alerts.potassium']);
    await publish(
      first,
      names('a', 10).map((name) => potassium(name, 7)),
    );
    await until(() => events.length === 10);

    await first.stop();
    await publish(
      await connect(options),
      names('b', 10).map((name) => potassium(name, 7)),
    );
    const second = await startServe(options, ...services);
    await publish(
      second,
      names('c', 10).map((name) => potassium(name, 7)),
    );
    await until(() => events.length >= 30);
    expect(patientsOf(events)).toEqual(['a', 'b', 'c'].flatMap((prefix) => names(prefix, 10)));
    expect(connections).toContain(false);

    const lines = (await read(second, 'alerts.potassium')).map(jsonPrinter('alerts.potassium'));
    for (const { record } of events) expect(lines).toContain(JSON.stringify(record));
    const resumed = await subscribe(second.url, ['alerts.potassium'], { after: events[4].id });
    await until(() => resumed.events.length >= 25);
    expect(patientsOf(resumed.events)).toEqual(patientsOf(events.slice(5)));
  });
});

test('a snapshot and the events after its id make up everything, filtered by unit or patient', async () => {
  const server = await startServe(await LOGS.embedded());
  const client = new Client(server.url);
  await publish(server, [admission('m', 'MICU'), admission('s', 'SICU'), potassium('m', 7)]);
  await alertOf(server, 'm');
  await rowOf(server, 's');
  const snapshot = await client.snapshot({ units: ['MICU'] });
  expect(api.snapshot.parse(snapshot)).toEqual(snapshot);
  expect(snapshot.patients).toMatchObject([{ patient: 'm', bed: '1', alerts: [{ state: 'unanswered' }] }]);

  await publish(server, [potassium('s', 2), potassium('m', 4)]);
  await read(server, 'alerts.potassium', 3);
  const byUnit = await subscribe(server.url, ['alerts.potassium', 'alert-actions'], {
    after: snapshot.id,
    units: ['MICU'],
  });
  const byPatient = await subscribe(server.url, ['alerts.potassium', 'alert-actions'], {
    after: snapshot.id,
    patients: ['s'],
  });
  await client.answer((await alertOf(server, 's')).alert.id, { action: 'acknowledge', revision: 1 });
  await until(() => byUnit.events.length > 0 && byPatient.events.length > 1);
  expect(byUnit.events).toMatchObject([{ topic: 'alerts.potassium', delayed: false, record: { status: 'resolved' } }]);
  expect(byPatient.events.map(({ topic }) => topic).sort()).toEqual(['alert-actions', 'alerts.potassium']);
});

test("a unit's stream sees a patient leave and their alert close, also when it resumes later", async () => {
  const server = await startServe(await LOGS.embedded());
  await publish(server, [admission('p', 'MICU'), potassium('p', 7)]);
  await alertOf(server, 'p');
  await rowOf(server, 'p', ({ score }) => score?.time > score?.began);
  const { id } = await new Client(server.url).snapshot();
  const moved = message('p', [['location', { category: 'WARD' }, { stay: 'p stay' }]]);
  await publish(server, [admission('other', 'WARD'), moved, potassium('p', 4)]);
  await rowOf(server, 'p', ({ unit, alerts }) => unit === 'WARD' && alerts.length === 0);

  const { events } = await subscribe(server.url, ['risk-scores', 'alerts.potassium'], { after: id, units: ['micu'] });
  await until(() =>
    ['outside_icu', 'resolved'].every((status) => events.some(({ record }) => record.status === status)),
  );
  expect(new Set(events.map(({ record }) => record.patient))).toEqual(new Set(['p']));
});

test('old records are marked as delayed, and a dead letter is sent once', async () => {
  const server = await startServe({ ...(await LOGS.embedded()), delayedMinutes: 0.01 });
  const client = new Client(server.url);
  const { id } = await client.snapshot();
  await server.transport.publish('clinical-events', 'p', Buffer.from('not Avro'));
  await read(server, 'dead-letters', 2);
  await server.transport.publish('clinical-events', 'q', Buffer.from('nor this'));
  const letters = await read(server, 'dead-letters', 4);
  await until(() => Date.now() > letters[3].time + 1000);
  const { events } = await subscribe(server.url, ['dead-letters'], { after: id });
  await until(() => events.length >= 2);
  expect(events.map(({ delayed, record }) => [delayed, atob(record.bytes)])).toEqual([
    [true, 'not Avro'],
    [true, 'nor this'],
  ]);
  expect((await client.status()).deadLetters).toMatchObject({ lastDay: 2, newest: { length: 2 } });
});

test('a subscriber that does not read holds up neither the others nor a stop', async () => {
  const server = await startServe(await LOGS.embedded());
  const [slow] = await once(get(`${server.url}/api/events?topic=clinical-events`), 'response');
  afterTest(() => slow.destroy());
  slow.on('error', () => {});
  const { events } = await subscribe(server.url, ['clinical-events']);
  await publish(
    server,
    names('p', 200).map((name) => message(name, [['note', { text: 'x'.repeat(90_000) }]])),
  );
  await until(() => events.length === 200);
  await server.stop();
});

test('what cannot be served is refused with its cause', async () => {
  const server = await startServe(await LOGS.embedded());
  const refusal = async (query, headers = {}) => {
    const response = await fetch(`${server.url}/api/events?${query}`, { headers });
    return `${response.status} ${(await response.json()).error}`;
  };
  expect(await refusal('')).toMatch(/^400 topic: needs one of .*alerts.potassium/);
  expect(await refusal('topic=alerts')).toMatch(/^400 topic: needs one of/);
  expect(await refusal('topic=risk-scores&units=MICU')).toMatch(/^400 .*units/);
  expect(await refusal('topic=clinical-events&unit=MICU')).toMatch(/^400 .*no unit/);
  expect(await refusal('topic=risk-scores', { 'last-event-id': 'risk-scores:x' })).toMatch(/^400 The event id/);
  expect(await refusal('topic=risk-scores', { 'last-event-id': 'risk-scores:9' })).toMatch(/^410 .*new snapshot/);
  const events = new Client(server.url).subscribe(['risk-scores'], { after: 'risk-scores:9' });
  await expect(events.next()).rejects.toMatchObject({ status: 410 });
});

test('reading and acknowledging are separate rights, and an answer names who gave it', async () => {
  const [reader, nurse] = ['r', 'n'].map((letter) => letter.repeat(24));
  const tokens = [
    { name: 'screen', token: reader, rights: ['read'] },
    { name: 'nurse', token: nurse, rights: ['read', 'acknowledge'] },
  ];
  const server = await startServe({ data: temporaryFolder(), access: jsonFile({ tokens }) });
  for (const path of ['snapshot', 'status', 'board', 'chart?patient=p', 'events?topic=risk-scores'])
    expect((await fetch(`${server.url}/api/${path}`)).status).toBe(401);

  await publish(server, [potassium('p', 7)]);
  const [screen, signedIn] = [reader, nurse].map((token) => new Client(server.url, { token }));
  const { alert } = await until(async () => (await screen.snapshot()).patients[0]?.alerts[0]);
  const answer = { action: 'acknowledge', revision: 1, comment: 'Doctor called' };
  await expect(screen.answer(alert.id, answer)).rejects.toMatchObject({ status: 403 });
  await expect(signedIn.answer(alert.id, { ...answer, revision: 2 })).rejects.toMatchObject({ status: 409 });
  await expect(signedIn.answer(alert.id, { ...answer, action: 'silence', minutes: 1e4 })).rejects.toMatchObject({
    status: 400,
  });
  await expect(signedIn.answer('other', answer)).rejects.toMatchObject({ status: 404 });
  const { time } = await signedIn.answer(alert.id, answer);
  expect(await read(server, 'alert-actions', 1)).toMatchObject([
    { ...answer, alert: alert.id, by: 'nurse', time: Date.parse(time) },
  ]);
});

test('the OpenAPI description names real routes, and every reference in it resolves', async () => {
  const server = await startServe(await LOGS.embedded());
  const text = await (await fetch(`${server.url}/api/openapi.json`)).text();
  const { paths, components } = JSON.parse(text);
  const references = [...text.matchAll(/"\$ref":"(.*?)"/g)].map(([, target]) => target);
  expect(references).toContain('#/components/schemas/alert');
  for (const target of references)
    expect(components.schemas[target.replace('#/components/schemas/', '')]).toBeDefined();
  // It needs a model, and is tested with one.
  delete paths['/api/triage'];
  for (const [path, operations] of Object.entries(paths)) {
    const response = await fetch(server.url + path, { method: Object.keys(operations)[0] });
    expect([200, 400]).toContain(response.status);
  }
});
