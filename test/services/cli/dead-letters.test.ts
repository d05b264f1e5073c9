import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePorts } from '../../../infra/servers';
import { frame } from '../../../shared/hl7/mllp';
import { msh, obr, observation, obx, oru, pid, sender } from '../../feeds';
import { flags, launch, startServe } from '../../guarantees/live';
import { LOGS, read, temporaryFolder, until } from '../../logs';

test('letters are listed once, and resent after a mapping is mended; twice does no harm', async () => {
  const options = await LOGS.embedded();
  const [mllpPort] = await freePorts(1);
  const server = await startServe({ ...options, mllpPort, maxMessageMb: 0.01 });
  async function run(...args) {
    const command = launch('dead-letters', ...args, ...flags(options));
    expect(await command.exited).toBe(0);
    return command.stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  }
  async function send(text) {
    const client = sender(mllpPort);
    client.socket.end(text);
    await client.closed;
  }

  const refused = oru(obx({ 6: 'mM' }));
  await send(frame(refused).repeat(2) + frame(oru(obx({ 5: '2' }), 'x'.repeat(20_000))));
  const body = JSON.stringify(
    observation({ subject: { reference: 'Patient/200' }, valueQuantity: { value: 2.5, unit: 'mM' } }),
  );
  await fetch(`${server.url}/fhir`, { method: 'POST', body });

  const letters = await run('list');
  expect(letters.map(({ source }) => source).sort()).toEqual(['fhir', 'hl7', 'mllp']);
  const { id } = letters.find(({ source }) => source === 'hl7');
  expect(await run('list', id, '--with-message')).toMatchObject([{ patient: '100', message: refused }]);
  expect(await run('resend', id)).toEqual([{ id, mended: false, reason: expect.stringContaining('"mM"') }]);

  const mappings = join(temporaryFolder(), 'site.json');
  writeFileSync(mappings, JSON.stringify({ units: { mM: 'mmol/L' } }));
  for (let round = 0; round < 2; round++) {
    const results = await run('resend', '--mappings', mappings);
    expect(results.filter(({ mended }) => !mended)).toMatchObject([{ id: expect.stringMatching(/^mllp/) }]);
  }

  await send(frame(oru(obr({ 3: 'F2', 7: '202403010930' }), obx({ 5: '4' }))));
  const critical = async (patient) =>
    (await read(server, 'alerts.potassium')).filter((alert) => alert.patient === patient && alert.direction !== null);
  await until(async () => (await critical('100')).at(-1)?.status === 'resolved' && (await critical('200')).length > 0);
  expect(await critical('100')).toMatchObject([{ status: 'raised', direction: 'high' }, { status: 'resolved' }]);
  expect(await critical('200')).toMatchObject([{ status: 'raised', direction: 'low' }]);
});

test('a resend names no other patient, and raises nothing that was raised before', async () => {
  const options = await LOGS.embedded();
  const [mllpPort] = await freePorts(1);
  const server = await startServe({ ...options, mllpPort, patientAuthority: 'NORTH' });
  const timeless = [msh(), pid({ 3: '70^^^NORTH^MR' }), obr({ 7: '' }), obx()].join('\r');
  const client = sender(mllpPort);
  client.socket.end(frame(timeless));
  await client.closed;
  const resend = async (...more) => {
    const command = launch('dead-letters', 'resend', ...flags(options), ...more);
    await command.exited;
    return JSON.parse(command.stdout).reason;
  };
  expect(await resend()).toContain('"70", and is now read as "NORTH:70"');
  expect(await resend('--patient-authority', 'NORTH')).toContain('the time is missing');
  const [first, again] = await read(server, 'clinical-events', 2);
  expect(again).toEqual(first);
});
