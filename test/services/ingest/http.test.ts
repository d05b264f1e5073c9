import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundle, loinc, observation } from '../../feeds';
import { startServe } from '../../guarantees/live';
import { LOGS, read, temporaryFolder, until } from '../../logs';

async function start(options = {}) {
  const server = await startServe({ ...(await LOGS.embedded()), ...options });
  async function send(path, body, { method = 'POST', ...headers } = {}) {
    const response = await fetch(server.url + path, {
      method,
      headers: { ...(body && { 'content-type': 'application/fhir+json' }), ...headers },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    return { status: response.status, type: response.headers.get('content-type'), body: await response.json() };
  }
  return { server, send };
}

const outcome = (status, issue) => ({
  status,
  type: expect.stringContaining('application/fhir+json'),
  body: { resourceType: 'OperationOutcome', issue: expect.arrayContaining([expect.objectContaining(issue)]) },
});

test('resources and Bundles are taken, and are known when they arrive', async () => {
  const { server, send } = await start();
  const before = Date.now();
  const taken = outcome(200, { severity: 'information' });
  expect(await send('/fhir/Observation', observation())).toEqual(taken);
  expect(await send('/fhir/Observation/o1', observation(), { method: 'PUT' })).toEqual(taken);
  const transaction = { ...bundle({ resource: observation() }), type: 'transaction' };
  expect((await send('/fhir', transaction)).body).toMatchObject({ type: 'transaction-response', entry: [{}] });
  expect((await send('/fhir/metadata', undefined, { method: 'GET' })).body.fhirVersion).toBe('4.0.1');

  const stored = await read(server, 'clinical-events');
  expect(stored.map(({ known }) => known >= before)).toEqual([true, true, true]);
  expect(await read(server, 'alerts.potassium', 1)).toMatchObject([{ patient: '100', severity: 'critical' }]);
});

test('a bad observation is named and dead-lettered, and the potassium beside it alerts', async () => {
  const { server, send } = await start();
  const bad = observation({ id: 'o2', code: loinc('8867-4') });
  const expression = ['Bundle.entry[0].resource.valueQuantity.unit'];
  expect(await send('/fhir', bundle({ resource: bad }, { resource: observation() }))).toEqual(
    outcome(422, { expression }),
  );
  expect(await read(server, 'dead-letters')).toMatchObject([{ source: 'fhir', patient: '100' }]);
  expect(await read(server, 'alerts.potassium', 1)).toMatchObject([{ severity: 'critical' }]);
});

test('each unreadable body gets an OperationOutcome and a dead letter', async () => {
  const { server, send } = await start({ maxMessageMb: 0.01 });
  const cases = [
    ['/fhir', '<Patient/>', 400, /JSON/],
    ['/fhir', '['.repeat(500), 400, /nested/],
    ['/fhir', {}, 400, /resourceType/],
    ['/fhir/Patient', observation(), 400, /not Patient/],
    ['/fhir', ' '.repeat(20_000), 413, /longer/],
  ];
  for (const [path, body, status, words] of cases) {
    expect(await send(path, body)).toEqual(outcome(status, { diagnostics: expect.stringMatching(words) }));
  }
  expect(await send('/fhir/Observation/o1', undefined, { method: 'DELETE' })).toEqual(outcome(405, {}));
  expect(await read(server, 'dead-letters')).toHaveLength(cases.length);
  expect(await read(server, 'clinical-events')).toEqual([]);
});

test('plain events are taken one by one', async () => {
  const { server, send } = await start();
  const row = { patient: '7', time: '2024-03-01T09:00:00Z', type: 'potassium', value: 2.5 };
  const json = { 'content-type': 'application/json' };
  expect(await send('/api/clinical-events', row, json)).toMatchObject({ status: 200, body: { stored: 1 } });
  expect(await send('/api/clinical-events', [row, { ...row, patient: null }], json)).toMatchObject({
    status: 422,
    body: { stored: 1, refused: 1, error: '[1].patient: it is empty' },
  });
  expect(await read(server, 'alerts.potassium', 1)).toMatchObject([{ direction: 'low' }]);
});

test('a message larger than the log takes is stored in parts', async () => {
  const { server, send } = await start();
  const note = { patient: '7', time: '2024-03-01T09:00:00Z', type: 'note', text: 'x'.repeat(90_000) };
  expect((await send('/api/clinical-events', Array(60).fill(note))).status).toBe(200);
  const parts = await read(server, 'clinical-events');
  expect([parts.length > 1, parts.flatMap(({ events }) => events).length]).toEqual([true, 60]);
});

test('a sender is told to try again when too many requests are open, or the log fails', async () => {
  const { server, send } = await start({ maxConnections: 1 });
  let fail;
  server.transport.publish = () => new Promise((_, reject) => (fail = reject));
  const first = send('/fhir', observation());
  await until(() => fail);
  expect(await send('/fhir', observation())).toEqual(outcome(503, { diagnostics: expect.stringMatching(/Too many/) }));
  fail(new Error('the log is down'));
  expect(await first).toEqual(outcome(503, { code: 'transient' }));
});

test('sending needs the right to', async () => {
  const [access, token] = [join(temporaryFolder(), 'access.json'), 'x'.repeat(24)];
  writeFileSync(access, JSON.stringify({ tokens: [{ name: 'lab', token, rights: ['send'] }] }));
  const { send } = await start({ access });
  expect(await send('/fhir', observation())).toEqual(outcome(401, { code: 'login' }));
  expect((await send('/api/clinical-events', [])).status).toBe(401);
  expect((await send('/fhir', observation(), { authorization: `Bearer ${token}` })).status).toBe(200);
});
