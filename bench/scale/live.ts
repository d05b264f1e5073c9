/** Each service and each endpoint of an embedded `serve`. */
import { once } from 'node:events';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePorts } from '../../infra/servers';
import type { ClinicalMessage } from '../../schemas/records';
import { withLog } from '../../services/cli/open-log';
import { Client } from '../../shared/client';
import { quantile } from '../../shared/evaluation/metrics';
import { clinicalEvent } from '../../shared/events/event';
import { ADMISSION_NOTE, DIAGNOSIS, OPERATION_BOOKED } from '../../shared/events/narrative';
import { frame } from '../../shared/hl7/mllp';
import { HOUR_MS } from '../../shared/time';
import { command, withFolder } from '../command';
import { observations, oru, plainEvents, series } from '../forms';
import { type Metric, post, publishTo, untilReady, withServe } from '../serving';
import { HOURS, staysOf } from './histories';
import { Sheet } from './sheet';
import { casesOf, trainedForServe } from './texts';

const BEDS = [1, 300, 3000];
const EVENTS = [1, 1000, 10_000];
const STAGES = ['critical-results', 'helstm', 'mortality', 'potassium', 'postop', 'screening', 'triage'];
const CALLS = 15;

export async function run(): Promise<void> {
  const wards = new Sheet(['Beds, with two days of data', ...BEDS.map(String)]);
  const bodies = new Sheet(['Events in one request', ...EVENTS.map(String)]);
  await withFolder(async (folder) => {
    const models = trainedForServe(folder);
    for (const beds of BEDS) await ward(beds, join(folder, `${beds}-beds`), models, wards);
    for (const events of EVENTS) await ingest(events, join(folder, `${events}-events`), bodies);
  });
  wards.print();
  bodies.print();
}

/** The median, after a few calls that warm up. */
async function timed(call: (index: number) => Promise<unknown>): Promise<string> {
  const times: number[] = [];
  for (let index = 0; index < CALLS; index++) {
    const started = performance.now();
    await call(index);
    times.push(performance.now() - started);
  }
  return `${quantile(times.slice(3), 0.5).toFixed(0)} ms`;
}

async function request(url: string, body?: string): Promise<void> {
  const status = body ? await post(url, body) : await fetch(url).then((got) => got.text().then(() => got.status));
  if (status !== 200) throw new Error(`${url} answered ${status}`);
}

/** Open stays, one in ten of which has a note, a diagnosis and an operation. Each ends in a critical result. */
function wardMessages(beds: number): ClinicalMessage[] {
  const cases = casesOf(beds, 2);
  const stays = staysOf(beds, Date.now() - (HOURS + 1) * HOUR_MS).map((stay, bed) => {
    const [{ patient, known, events }, ...later] = stay.slice(0, -1);
    const { diagnosis, note, operation } = cases[bed];
    const texts = Object.entries({ [DIAGNOSIS]: diagnosis, [ADMISSION_NOTE]: note, [OPERATION_BOOKED]: operation });
    const words = bed % 10 === 0 ? texts.map(([type, text]) => clinicalEvent(type, { text }, known)) : [];
    const end = known + HOURS * HOUR_MS;
    const critical = { patient, known: end, events: [clinicalEvent('potassium', { number: 6.5 }, end)] };
    return [{ patient, known, events: [...events, ...words] }, ...later, critical];
  });
  return stays.flat().sort((a, b) => a.known - b.known);
}

/** When each stage has caught up, from the start of the process, with all of them at work. */
async function catchUp(metric: Metric, records: number, sheet: Sheet): Promise<void> {
  const started = performance.now();
  const seconds = new Map<string, number>();
  while (seconds.size < STAGES.length) {
    await sleep(250);
    const counts = await Promise.all(STAGES.map((stage) => metric(`vitalgate_records_total{stage="${stage}"`)));
    STAGES.forEach((stage, at) => {
      if (counts[at] >= records && !seconds.has(stage)) seconds.set(stage, (performance.now() - started) / 1000);
    });
  }
  for (const stage of STAGES) sheet.add(`\`${stage}\` has caught up`, `${seconds.get(stage)?.toFixed(1)} s`);
}

async function ward(beds: number, data: string, models: string[], sheet: Sheet): Promise<void> {
  const messages = wardMessages(beds);
  await withLog({ data }, 'write', (log) => publishTo(log, messages));
  const flags = ['--data', data, '--mllp-port', '0', ...models];
  await withServe(flags, async (metric, url) => {
    await catchUp(metric, messages.length, sheet);
    const client = new Client(url);
    while ((await client.status()).problems.length > 0) await sleep(250);
    const { patients } = await client.snapshot();
    const patient = (index: number): (typeof patients)[number] => patients[index % beds];
    for (const path of ['/readyz', '/metrics', '/api/status', '/api/snapshot'])
      sheet.add(`\`${path}\``, await timed(() => request(url + path)));
    sheet.add('`/api/chart`', await timed((index) => client.chart(patient(index).patient)));
    const acknowledge = (index: number): Promise<unknown> => {
      const [{ alert }] = patient(index).alerts;
      return client.answer(alert.id, { action: 'acknowledge', revision: alert.revision });
    };
    sheet.add('`/api/alerts/ID/actions`', await timed(acknowledge));
    const texts = casesOf(CALLS, 3).map(({ diagnosis }) => JSON.stringify({ text: diagnosis }));
    sheet.add('`/api/triage`', await timed((index) => request(`${url}/api/triage`, texts[index])));

    const started = performance.now();
    const scores = client.subscribe(['risk-scores'], { after: 'risk-scores:0' });
    for (let left = messages.length; left > 0; left--) await scores.next();
    await scores.return(undefined);
    sheet.add('`/api/events`, every score', `${((performance.now() - started) / 1000).toFixed(1)} s`);
    sheet.add('Resident memory', `${((await metric('process_resident_memory_bytes')) / 1e6).toFixed(0)} MB`);
  });
  await withServe(flags, async (metric) => {
    const started = performance.now();
    await untilReady(metric);
    sheet.add('Ready after a restart', `${((performance.now() - started) / 1000).toFixed(1)} s`);
  });
}

async function ingest(count: number, data: string, sheet: Sheet): Promise<void> {
  const [port] = await freePorts(1);
  const known = Date.now();
  const messages = Array.from({ length: CALLS }, (_, index) => series(`p${index}`, count, known));
  const plain = messages.map((message) => JSON.stringify(plainEvents(message)));
  const bundles = messages.map((message, index) => {
    const entry = observations(message, index).map((resource) => ({ resource }));
    return JSON.stringify({ resourceType: 'Bundle', type: 'collection', entry });
  });
  const frames = messages.map((message, index) => frame(oru(message, index)));
  await withServe(['--data', data, '--mllp-port', String(port)], async (metric, url) => {
    await untilReady(metric);
    sheet.add('`/api/clinical-events`', await timed((index) => request(`${url}/api/clinical-events`, plain[index])));
    sheet.add('`/fhir`', await timed((index) => request(`${url}/fhir`, bundles[index])));
    const socket = connect(port, '127.0.0.1').setNoDelay(true);
    const send = async (text: string, code = 'AA'): Promise<void> => {
      socket.write(text);
      if (!String(await once(socket, 'data')).includes(`MSA|${code}`)) throw new Error(`the answer is not ${code}`);
    };
    sheet.add('MLLP', await timed((index) => send(frames[index])));
    const implausible = series('p', 1, known, 'heart-rate', 999);
    for (let letter = 0; letter < count; letter++) await send(frame(oru(implausible, letter)), 'AE');
    socket.end();
  });
  for (const action of ['list', 'resend'])
    sheet.addRun(`\`dead-letters ${action}\`, of as many letters`, command('dead-letters', action, '--data', data));
}
