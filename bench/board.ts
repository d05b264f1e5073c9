/** The ward board with 1,000 beds, and the time from a result being sent to each of 200 subscribers having its alert. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright-core';
import { launchBrowser } from '../infra/browser';
import { type Log, withLog } from '../services/cli/open-log';
import { Client } from '../shared/client';
import { quantile } from '../shared/evaluation/metrics';
import { syntheticIcu } from '../shared/synthetic/icu';
import { table } from '../shared/table';
import { HOUR_MS, SECOND_MS } from '../shared/time';
import { withFolder } from './command';
import { plainEvents, series } from './forms';
import { post, publishTo, untilReady, withServe } from './serving';

const BEDS = 1000;
const SUBSCRIBERS = 200;
const ALERTS = 100;
/** Every bed sends a message every five seconds. */
const MESSAGES_A_SECOND = 200;
const SCROLL_SECONDS = 10;

/** Scrolls down the page, and resolves to the milliseconds between its frames. */
const SCROLL = `new Promise((resolve) => {
  const times = [];
  requestAnimationFrame(function frame(time) {
    times.push(time);
    scrollBy(0, 6);
    if (time < times[0] + ${SCROLL_SECONDS * SECOND_MS}) requestAnimationFrame(frame);
    else resolve(times.slice(1).map((each, index) => each - times[index]));
  });
})`;

function row(name: string, times: number[]): string[] {
  return [name, String(times.length), ...[0.5, 0.99, 1].map((share) => quantile(times, share).toFixed(0))];
}

async function frames(page: Page, url: string): Promise<string[][]> {
  page.setDefaultTimeout(120 * SECOND_MS);
  const began = performance.now();
  await page.goto(url);
  await page.getByText(`${BEDS} patients`).waitFor();
  const opening = performance.now() - began;
  await sleep(SECOND_MS);
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable');
  const busy = async (): Promise<number> =>
    (await session.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'ThreadTime')?.value ?? NaN;
  const before = await busy();
  const times = await page.evaluate<number[]>(SCROLL);
  const cpu = (((await busy()) - before) * SECOND_MS) / SCROLL_SECONDS;
  return [
    row('opening the board', [opening]),
    row('frames, scrolling', times),
    row("the page's CPU time in each second", [cpu]),
  ];
}

async function latencies(url: string): Promise<number[]> {
  const sent = new Map<string, number>();
  const times: number[] = [];
  let connected = 0;
  const reading = Array.from({ length: SUBSCRIBERS }, async () => {
    let count = 0;
    const options = { onConnection: () => (connected += 1), signal: AbortSignal.timeout(120 * SECOND_MS) };
    for await (const { record } of new Client(url).subscribe(['alerts.potassium'], options)) {
      const at = sent.get(record.patient);
      if (at === undefined) continue;
      times.push(performance.now() - at);
      if (++count === ALERTS) return;
    }
    throw new Error(`a subscriber got ${count} of ${ALERTS} alerts`);
  });
  while (connected < SUBSCRIBERS) await sleep(50);
  for (let alert = 0; alert < ALERTS; alert++) {
    const message = series(`outpatient-${alert}`, 1, Date.now(), 'potassium', 7);
    sent.set(message.patient, performance.now());
    await post(`${url}/api/clinical-events`, plainEvents(message));
    await sleep(100);
  }
  await Promise.all(reading);
  return times;
}

async function measure(log: Log, url: string): Promise<string[][]> {
  const messages = syntheticIcu({ beds: BEDS, hours: 48, seed: 1, start: Date.now() - 50 * HOUR_MS });
  await publishTo(log, messages.splice(0, messages.length / 2));
  const client = new Client(url);
  do await sleep(3 * SECOND_MS);
  while ((await client.status()).workers.some(({ lag }) => lag > 0));

  const feeding = setInterval(() => void publishTo(log, messages.splice(0, MESSAGES_A_SECOND / 10)), SECOND_MS / 10);
  const browser = await launchBrowser();
  try {
    const shown = await frames(await browser.newPage({ viewport: { width: 1920, height: 1080 } }), url);
    await browser.close();
    return [...shown, row(`result to alert, ${SUBSCRIBERS} subscribers`, await latencies(url))];
  } finally {
    clearInterval(feeding);
    await browser.close();
  }
}

export async function run(): Promise<void> {
  const rows = await withFolder((data) =>
    withServe(['--data', data], async (metric, url) => {
      await untilReady(metric);
      return withLog({ data }, 'write', (log) => measure(log, url));
    }),
  );
  console.log(`${BEDS} beds, sending ${MESSAGES_A_SECOND} messages a second`);
  console.log(table([['ms', 'count', 'median', '99%', 'worst'], ...rows]));
}
