import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Servers, startServers } from '../infra/servers';
import type { ClinicalMessage } from '../schemas/records';
import { Scorer } from '../services/cli/scorer';
import { AGE, clinicalEvent, ICU_ADMISSION, POTASSIUM } from '../shared/events/event';
import { Random } from '../shared/random';
import { syntheticIcu } from '../shared/synthetic/icu';
import { table } from '../shared/table';
import { DAY_MS, MINUTE_MS, SECOND_MS } from '../shared/time';
import { command, withFolder } from './command';
import { publishAll, withRig } from './kafka-rig';
import { withServe } from './serving';

const START = Date.UTC(2024, 0);
const MONITOR = { 'heart-rate': 90, 'systolic-bp': 120, 'diastolic-bp': 65, 'respiratory-rate': 18, spo2: 95 };
const TYPES = 3400;

type Row = [what: string, milliseconds: number];

/** The ends of the range of inputs. It needs no data. */
export async function run(): Promise<void> {
  const stay = longStay(90);
  const rows: Row[] = [['--help', Math.min(...[1, 2, 3].map(() => cli('--help')))]];
  rows.push(...scoreLongStay(stay), ...(await withFolder(manyTypes)));
  const servers = await startServers();
  try {
    const beds = syntheticIcu({ beds: 10_000, hours: 12, seed: 1, start: START });
    rows.push(['A new process takes over 10,000 stays, and scores each', await takeOver(servers, beds)]);
    rows.push(['A new process takes over the 90-day stay, and scores it', await takeOver(servers, stay)]);
  } finally {
    await servers.stop();
  }
  console.log(table([['Case', 'ms'], ...rows.map(([what, milliseconds]) => [what, milliseconds.toFixed(0)])]));
}

function timed(work: () => unknown): number {
  const started = performance.now();
  work();
  return performance.now() - started;
}

const cli = (...args: string[]): number => SECOND_MS * command(...args).seconds;

/** Five vital signs each minute, and potassium every six hours. */
function longStay(days: number): ClinicalMessage[] {
  const random = new Random(1);
  return Array.from({ length: (days * DAY_MS) / MINUTE_MS }, (_, minute) => {
    const known = START + minute * MINUTE_MS;
    const values = Object.entries({ ...MONITOR, ...(minute % 360 === 0 && { [POTASSIUM]: 4.1 }) });
    const events = values.map(([type, usual]) =>
      clinicalEvent(type, { number: usual * random.uniform(0.95, 1.05) }, known),
    );
    if (minute === 0) events.push(clinicalEvent(ICU_ADMISSION, {}, known), clinicalEvent(AGE, { number: 70 }, known));
    return { patient: 'long', known, events };
  });
}

function scoreLongStay(stay: ClinicalMessage[]): Row[] {
  const scorer = new Scorer();
  const whole = timed(() => stay.forEach((message) => scorer.score(message)));
  const { patient, known } = stay[stay.length - 1];
  const late = (days: number): number =>
    timed(() =>
      scorer.score({ patient, known, events: [clinicalEvent('lactate', { number: 4 }, known - days * DAY_MS)] }),
    );
  return [
    ['A 90-day stay with five values each minute', whole],
    ['Then a result that is a week late', late(7)],
    ['Then one that is 89 days late', late(89)],
  ];
}

/** 200 stays, each with 1,500 results of local codes beside its usual ones. */
function manyTypes(folder: string): Row[] {
  const random = new Random(1);
  const lines = syntheticIcu({ beds: 200, hours: 48, seed: 1, start: START }).flatMap(({ patient, known, events }) => {
    const local = Array.from({ length: 25 }, () =>
      clinicalEvent(`site:${random.below(TYPES)}`, { number: random.below(100) }, known),
    );
    return [...events, ...local].map(({ time, type, value }) =>
      [patient, new Date(time).toISOString(), type, value.number ?? value.category].join(),
    );
  });
  const [events, model, scores] = ['events.csv', 'model', 'scores'].map((name) => join(folder, name));
  writeFileSync(events, ['patient,time,type,value', ...lines].join('\n'));
  const recipe = JSON.stringify({ folds: 2, epochs: 1 });
  const size = `${lines.length.toLocaleString('en')} events of over ${TYPES.toLocaleString('en')} types`;
  return [
    [`train on ${size}: two folds, one epoch`, cli('train', 'helstm', events, '--out', model, '--recipe', recipe)],
    ['replay of those with that model', cli('replay', events, '--model', model, '--scores', scores)],
  ];
}

/** From the start of a second `helstm` until it has committed each patient's last message. */
function takeOver(servers: Servers, messages: ClinicalMessage[]): Promise<number> {
  const last = new Set(new Map(messages.map((message) => [message.patient, message])).values());
  return withRig(servers, async (rig) => {
    let [total, milliseconds] = [0, 0];
    for (const part of [messages.filter((message) => !last.has(message)), [...last]]) {
      await publishAll(rig, part);
      total += part.length;
      const started = performance.now();
      await withServe(['helstm', ...rig.flags], async () => {
        for (let done = 0; done < total;) {
          await sleep(50);
          const offsets = await rig.transport
            .committed({ name: 'helstm', input: 'clinical-events' })
            .catch((): number[] => []);
          done = offsets.reduce((sum, offset) => sum + offset, 0);
        }
        milliseconds = performance.now() - started;
      });
    }
    return milliseconds;
  });
}
