import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePorts } from '../../infra/servers';
import { Client } from '../../shared/client';
import { POTASSIUM } from '../../shared/events/event';
import { ADMISSION_NOTE, DIAGNOSIS, OPERATION_BOOKED } from '../../shared/events/narrative';
import { frame } from '../../shared/hl7/mllp';
import { TEXT_SERVICES } from '../../shared/stage/flow';
import type { Caps } from '../command';
import { iso, observations, oru, plainEvents, series } from '../forms';
import { casesOf, trainedForServe } from '../scale/texts';
import { type Metric, post, untilReady, withServe } from '../serving';
import type { Outcome } from './limits';

const MB = 1 << 20;

interface Server {
  url: string;
  mllp: () => Socket;
}

/** Sends something, and says what came back. */
type Attempt = (server: Server) => Promise<string>;

const tally = (answers: unknown[]): string =>
  [...new Set(answers)]
    .map((answer) => `${answers.filter((each) => each === answer).length} × ${String(answer)}`)
    .join(', ');

const http =
  (path: string, body: () => unknown): Attempt =>
  async ({ url }) =>
    String(await post(url + path, body()));
const events = (body: () => unknown): Attempt => http('/api/clinical-events', body);

/** The codes of the ACKs, until each frame has one or the server closes. */
async function acks(socket: Socket, frames: string[]): Promise<string[]> {
  const codes: string[] = [];
  socket.on('error', () => undefined).write(frames.join(''));
  socket.on('data', (chunk: Buffer) => {
    for (const [, code] of chunk.toString().matchAll(/\rMSA\|(\w\w)/g)) codes.push(code);
    if (codes.length === frames.length) socket.end();
  });
  await new Promise((resolve) => socket.on('close', resolve));
  return codes.length > 0 ? codes : ['closed'];
}

const hl7 =
  (message: () => string): Attempt =>
  async ({ mllp }) =>
    (await acks(mllp(), [frame(message())]))[0];

const results = (patient: string, count: number, ...value: [type?: string, number?: number]): string =>
  oru(series(patient, count, Date.now(), ...value), 0);

function texts(characters: number): object[] {
  const text = casesOf(characters / 100, 1)
    .map(({ note }) => note.split('HPI:')[1])
    .join('')
    .slice(0, characters);
  return [DIAGNOSIS, ADMISSION_NOTE, OPERATION_BOOKED].map((type) => ({
    patient: `wordy-${characters}`,
    time: iso(Date.now()),
    type,
    text,
  }));
}

async function streams({ url }: Server): Promise<string> {
  const responses: Response[] = [];
  while (responses.length < 5100) responses.push(await fetch(`${url}/api/events?topic=referrals`));
  await Promise.all(responses.map(async ({ body }) => body?.cancel()));
  return tally(responses.map(({ status }) => status));
}

async function connections({ mllp }: Server): Promise<string> {
  const sockets = Array.from({ length: 300 }, mllp);
  const closed = new Set<Socket>();
  for (const socket of sockets) socket.resume().on('close', () => closed.add(socket));
  await sleep(500);
  const answers = sockets.map(async (socket, at) =>
    closed.has(socket) ? ['closed'] : acks(socket, [frame(results(`c${at}`, 1))]),
  );
  return tally((await Promise.all(answers)).flat());
}

const CASES: Record<string, Attempt> = {
  'HL7 with 49,000 results': hl7(() => results('many', 49_000)),
  'The same, each a critical potassium': hl7(() => results('critical', 49_000, POTASSIUM, 7)),
  'The same, each an implausible potassium': hl7(() => results('implausible', 49_000, POTASSIUM, 700)),
  'HL7 with 51,000 segments': hl7(() => results('more', 51_000)),
  'A comment of 7 MB': hl7(() => `${results('remark', 1)}\rNTE|1||${'word '.repeat(1.4 * MB)}`),
  'A frame of 200 MB': hl7(() => `${results('huge', 1)}\rNTE|1||${'x'.repeat(200 * MB)}`),
  'A frame that stops, with `--frame-seconds 1`': async ({ mllp }) => (await acks(mllp(), ['\vMSH|']))[0],
  '20,000 frames unanswered': async ({ mllp }) =>
    tally(
      await acks(
        mllp(),
        Array.from({ length: 20_000 }, (_, at) => frame(results(`ahead-${at % 500}`, 1))),
      ),
    ),
  '300 connections': connections,
  'FHIR of 7 MB': http('/fhir', () => ({
    resourceType: 'Bundle',
    entry: observations(series('bundle', 24_000, Date.now()), 0).map((resource) => ({ resource })),
  })),
  'Events of 50,000 patients': events(() =>
    Array.from({ length: 50_000 }, (_, at) => plainEvents(series(`p${at}`, 1, Date.now()))).flat(),
  ),
  'A list of 200,000 empty events': events(() => Array<object>(200_000).fill({})),
  'A list of 2 million': events(() => Array<object>(2e6).fill({})),
  'JSON nested 7 million deep': events(() => '['.repeat(7e6)),
  'A body of 9 MB': events(() => ' '.repeat(9 * MB)),
  'A diagnosis, note and operation of 100,000 characters': events(() => texts(100_000)),
  'Of a million': events(() => texts(1e6)),
  '100 triage texts of 2,000 characters': async ({ url }) => {
    const bodies = casesOf(100, 1).map(({ note }) => ({ text: note.repeat(9).slice(0, 2000) }));
    return tally(await Promise.all(bodies.map((body) => post(`${url}/api/triage`, body))));
  },
  '5,100 event streams': streams,
};

/** Each time runs until the models have caught up with what was sent, and the memory is what is resident then. */
export async function tryFeeds(folder: string, caps: Caps): Promise<Outcome[]> {
  const models = trainedForServe(folder);
  const outcomes: Outcome[] = [];
  for (const [index, [what, attempt]] of Object.entries(CASES).entries()) {
    const [port] = await freePorts(1);
    const flags = [
      '--data',
      join(folder, String(index)),
      '--mllp-port',
      String(port),
      '--frame-seconds',
      '1',
      ...models,
    ];
    const outcome = withServe(
      flags,
      async (metric, url) => {
        await untilReady(metric);
        while ((await metric('vitalgate_dashboard_problems')) > 1) await sleep(100);
        const started = performance.now();
        const answer = await attempt({ url, mllp: () => connect(port, '127.0.0.1') });
        await caughtUp(metric, url);
        const seconds = (performance.now() - started) / 1000;
        return { what, answer, seconds, megabytes: (await metric('process_resident_memory_bytes')) / MB };
      },
      caps,
    );
    outcomes.push(await outcome.catch(() => ({ what, answer: 'FAILED', seconds: NaN, megabytes: NaN })));
  }
  return outcomes;
}

/** A critical result of someone else's reaches a subscriber, and each model has read as far. */
async function caughtUp(metric: Metric, url: string): Promise<void> {
  await post(`${url}/api/clinical-events`, plainEvents(series('other', 1, Date.now(), POTASSIUM, 7)));
  const alerts = new Client(url).subscribe(['alerts.potassium'], { patients: ['other'], after: 'alerts.potassium:0' });
  await alerts.next();
  await alerts.return(undefined);
  const read = (stage: string): Promise<number> => metric(`vitalgate_records_total{stage="${stage}"`);
  const total = await read('critical-results');
  for (const stage of ['helstm', ...TEXT_SERVICES]) while ((await read(stage)) < total) await sleep(100);
}
