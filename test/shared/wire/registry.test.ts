import { Type } from 'avsc';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { readSchema } from '../../../schemas';
import { openWire } from '../../../shared/wire/open';
import { batchOf, changedSchema, MESSAGE } from './samples';

let server, address, schemas, subjects, outages, requests;

beforeEach(async () => {
  [schemas, subjects, outages, requests] = [[], new Map(), [], []];
  server = createServer(async (request, response) => {
    const answer = (status, body) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    requests.push(request.url);
    if (outages.length > 0) return outages.shift()(response);
    if (request.headers.authorization !== `Basic ${btoa('me:p@ss')}`) return answer(401, { message: 'Unauthorized' });
    const [, , kind, subject, last] = request.url.split('/');
    if (kind === 'schemas')
      return schemas[last - 1] ? answer(200, schemas[last - 1]) : answer(404, { error_code: 40403 });
    if (request.method === 'GET') return answer(200, schemas[subjects.get(subject) - 1]);
    if (last === 'versions') subjects.set(subject, schemas.push(await json(request)));
    return subjects.has(subject) ? answer(200, { id: subjects.get(subject) }) : answer(404, { error_code: 40401 });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  address = `http://me:p%40ss@127.0.0.1:${server.address().port}/registry/`;
});

afterEach(() => server.close().closeAllConnections());

const open = async (more) => (await openWire({ schemaRegistry: address, ...more }))['clinical-events'];

function framed(id, body = Buffer.alloc(0)) {
  const header = Buffer.alloc(5);
  header.writeUInt32BE(id, 1);
  return Buffer.concat([header, body]);
}

function writtenByNewer() {
  const newer = changedSchema((message) => message.fields.unshift({ name: 'site', type: 'string', default: 'north' }));
  return framed(schemas.push({ schema: JSON.stringify(newer) }), Type.forSchema(newer).toBuffer(MESSAGE));
}

async function decodeAll(codec, ...values) {
  const batch = batchOf(...values);
  await codec.prepare(batch);
  return values.map((_, index) => codec.decode(batch, index));
}

test("registers each schema once, and writes Confluent's framing", async () => {
  const codec = await open({ topicPrefix: 'icu.' });
  const id = subjects.get('icu.clinical-events-value');
  expect(JSON.parse(schemas[id - 1].schema)).toEqual(readSchema('clinical-message'));
  expect(codec.encode(MESSAGE)).toEqual(framed(id, Type.forSchema(readSchema('clinical-message')).toBuffer(MESSAGE)));
  await open({ topicPrefix: 'icu.' });
  expect(schemas).toHaveLength(subjects.size);
});

test("reads its own records, a newer writer's and single objects, and asks once for each id", async () => {
  const codec = await open();
  const newer = writtenByNewer();
  const single = (await openWire())['clinical-events'].encode(MESSAGE);
  expect(await decodeAll(codec, codec.encode(MESSAGE), newer, single, newer)).toEqual(Array(4).fill(MESSAGE));
  expect(requests.filter((url) => url.includes('/ids/'))).toHaveLength(1);
});

test('follows references to other subjects', async () => {
  const codec = await open();
  const { type: events } = readSchema('clinical-message').fields[2];
  subjects.set('event', schemas.push({ schema: JSON.stringify({ ...events.items, namespace: 'vitalgate.v1' }) }));
  const schema = JSON.stringify(changedSchema((message) => (message.fields[2].type.items = 'ClinicalEvent')));
  const id = schemas.push({ schema, references: [{ subject: 'event', version: 1 }] });
  expect(await decodeAll(codec, framed(id, codec.encode(MESSAGE).subarray(5)))).toEqual([MESSAGE]);
});

test('refuses an id that is unknown, not Avro or of another record', async () => {
  const codec = await open();
  const protobuf = schemas.push({ schemaType: 'PROTOBUF', schema: 'message M {}' });
  const refusals = await decodeAll(codec, framed(999), framed(protobuf), framed(subjects.get('risk-scores-value')));
  expect(refusals.map(({ reason }) => reason)).toEqual([
    'schema: the registry has no id 999',
    `schema: id ${protobuf} is PROTOBUF, not Avro`,
    expect.stringContaining('does not fit'),
  ]);
});

test('waits out a registry that is down, and refuses nothing for it', async () => {
  const codec = await open();
  const status = (code) => (response) => response.writeHead(code).end('<html>');
  outages.push(status(503), (response) => response.destroy(), status(404), status(401), status(200));
  expect(await decodeAll(codec, writtenByNewer())).toEqual([MESSAGE]);
  expect(outages).toEqual([]);
});

test('a signal ends the wait', async () => {
  const codec = await open();
  const stop = new AbortController();
  outages.push(() => stop.abort());
  await expect(codec.prepare(batchOf(writtenByNewer()), stop.signal)).rejects.toThrow(/abort/i);
});

test('a wrong password is named at the start, and not repeated', async () => {
  const error = await open({ schemaRegistry: address.replace('p%40ss', 'secret') }).catch((error) => error);
  expect(error).toMatchObject({ name: 'UserError', message: expect.stringContaining('HTTP 401') });
  expect(error.message).not.toContain('secret');
});
