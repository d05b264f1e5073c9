import { once } from 'node:events';
import { connect as connectTo } from 'node:net';
import { launchBrowser } from '../../../infra/browser';
import { freePorts } from '../../../infra/servers';
import { syntheticIcu } from '../../../shared/synthetic/icu';
import { HOUR_MS } from '../../../shared/time';
import { launchServe, startServe } from '../../guarantees/live';
import { afterTest, LOGS, publish, read, temporaryFolder, until } from '../../logs';
import { admission, jsonFile, potassium } from './scenes';

let browser;
beforeAll(async () => (browser = await launchBrowser()), 600_000);
afterAll(() => browser?.close());

/** Any error in the page, breach of its policy or request to another host fails the test. */
async function open(url) {
  const page = await browser.newPage();
  page.setDefaultTimeout(60_000);
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (line) => /Content Security|Trusted/.test(line.text()) && faults.push(line.text()));
  page.on('request', (request) => request.url().startsWith(url) || faults.push(request.url()));
  afterTest(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

const see = (scope, text) => scope.getByText(text).first().waitFor();
const rowOf = (page, patient) => page.getByRole('row').filter({ has: page.getByRole('link', { name: patient }) });

async function sendResult(port, { value, status, time }) {
  const stamp = `${new Date(time).toISOString().replace(/\D/g, '').slice(0, 14)}+0000`;
  const segments = [
    `MSH|^~\\&|LAB|HOSPITAL|VITALGATE|HOSPITAL|${stamp}||ORU^R01|${status}${time}|P|2.5.1`,
    'PID|1||4711',
    `OBR|1||ORDER-${time}|2823-3^Potassium^LN|||${stamp}`,
    `OBX|1|NM|2823-3^Potassium^LN||${value}|mmol/L|||||${status}|||${stamp}`,
  ];
  const socket = connectTo(port, '127.0.0.1');
  socket.write(`\x0b${segments.join('\r')}\r\x1c\r`);
  expect(String(await once(socket, 'data'))).toContain('MSA|AA');
  socket.destroy();
}

test('an HL7 result alerts, is acknowledged by keyboard, outlives a kill, and is retracted', async () => {
  const [httpPort, mllpPort] = await freePorts(2);
  const options = { data: temporaryFolder(), httpPort, mllpPort };
  const first = launchServe(options);
  const page = await open(await first.url());
  await see(page, 'No data has come in yet.');

  const result = { value: 6.8, status: 'F', time: Date.now() - 60_000 };
  await sendResult(mllpPort, result);
  const row = rowOf(page, '4711');
  for (const text of ['Critical', 'High potassium, measured', '6.8 mmol/L', 'Not scored']) await see(row, text);
  await until(async () => (await page.title()) === '(1) Vitalgate');

  const acknowledge = row.getByRole('button', { name: 'Acknowledge' });
  while (!(await acknowledge.evaluate((button) => button === document.activeElement))) await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').waitFor();
  await page.keyboard.type('Insulin given');
  await page.keyboard.press('Tab');
  await page.keyboard.type('RN 12\n');
  await see(row, 'Acknowledged by RN 12');

  await first.end('SIGKILL');
  await see(page.getByRole('alert'), 'Connection lost');
  await launchServe(options).url();
  await see(page, '● Live');
  await see(row, 'Acknowledged by RN 12');
  expect(await acknowledge.count()).toBe(0);

  await sendResult(mllpPort, { ...result, status: 'W' });
  await see(row, 'Retracted');
  await page.getByRole('link', { name: '4711' }).click();
  for (const text of ['The result was withdrawn or corrected.', 'Insulin given']) await see(page, text);
});

test('a worker that stalls in another process, and a dashboard that hangs, are plain on every page', async () => {
  const options = { ...(await LOGS.kafka()), stallSeconds: 3 };
  const worker = launchServe(options, 'critical-results');
  const dashboard = launchServe(options, 'dashboard');
  const others = await startServe(options, 'helstm', 'mortality', 'potassium');
  const page = await open(await dashboard.url());
  await publish(others, [potassium('first', 7)]);
  await see(rowOf(page, 'first'), '7 mmol/L');

  async function onEveryPage(text) {
    for (const hash of ['#patient=first', '#status', '#']) {
      await page.evaluate((to) => (location.hash = to), hash);
      await see(page.getByRole('heading', { level: 1 }), { '#status': 'Status', '#': 'All units' }[hash] ?? 'first');
      await see(page.getByRole('alert'), text);
    }
  }
  worker.child.kill('SIGSTOP');
  await publish(others, [potassium('second', 7)]);
  await onEveryPage('Critical potassium alerts have stopped: the critical-results worker is stalled.');
  worker.child.kill('SIGCONT');
  await see(rowOf(page, 'second'), '7 mmol/L');
  await page.getByText('Alerts may be missing').waitFor({ state: 'hidden' });

  dashboard.child.kill('SIGSTOP');
  await onEveryPage('Connection lost');
});

test('markup in a name, a place or a comment stays text', async () => {
  const markup = (text) => `<img src=x onerror=alert(1)><b>${text}</b> & "#%`;
  const server = await startServe({ data: temporaryFolder() });
  const page = await open(server.url);
  const result = potassium(markup('name'), 7);
  result.events[0].value.text = markup('laboratory');
  await publish(server, [admission(markup('name'), markup('unit'), markup('bed')), result]);
  for (const text of ['name', 'unit', 'bed', 'laboratory']) await see(page.getByRole('table'), markup(text));

  await page.getByRole('button', { name: 'Silence' }).click();
  await page.getByLabel('Comment').fill(markup('comment'));
  await page.getByRole('dialog').getByRole('button', { name: 'Silence' }).click();
  await see(page, 'Silenced until');
  expect(await page.locator('main b, main img').count()).toBe(0);
  await page.getByRole('link', { name: markup('name') }).click();
  await see(page, markup('comment'));
  await see(page.getByRole('figure'), '7 mmol/L');
  expect(await page.locator('main b, main img').count()).toBe(0);
  expect(await read(server, 'alert-actions', 1)).toMatchObject([{ action: 'silence', comment: markup('comment') }]);
});

test("the board is ordered by risk and flags weak data, and a patient's page gives plots and reasons", async () => {
  const server = await startServe({
    data: temporaryFolder(),
    shadow: true,
    mortalityThresholds: { resolve: 0.1, warning: 0.2, critical: 1 },
  });
  await publish(server, syntheticIcu({ beds: 3, hours: 30, seed: 1, start: Date.now() - 40 * HOUR_MS }));
  const page = await open(server.url);
  await see(page, 'Shadow mode.');
  await see(rowOf(page, 'SYNTHETIC-02'), 'Rising');
  await until(async () => (await page.getByRole('rowheader').first().innerText()).startsWith('SYNTHETIC-02'));
  await see(page, '3 with stale data');

  const [score] = await read(server, 'risk-scores', 1);
  await server.transport.publish(
    'risk-scores',
    'cut',
    server.wire['risk-scores'].encode({ ...score, patient: 'cut', historyLost: true }),
  );
  await see(rowOf(page, 'cut'), 'Part of the history is lost');

  const { patient, reasons } = await until(async () =>
    (await read(server, 'alerts.mortality')).find((alert) => alert.reasons.length > 0),
  );
  await page.getByRole('link', { name: patient }).click();
  await see(page, `${(100 * reasons[0].effect).toFixed(1)} points lower`);
  for (const label of ['Risk of death in hospital', 'Heart rate', 'Lactate'])
    await page.getByRole('figure').filter({ hasText: label }).locator('canvas').waitFor();
});

test('a long board has pages, and says that alerts wait on the others', async () => {
  const server = await startServe({ data: temporaryFolder() });
  await publish(
    server,
    Array.from({ length: 62 }, (_, index) => potassium(`p${index + 1}`, 7)),
  );
  const page = await open(server.url);
  await see(page, '2 unanswered alerts on other pages');
  await page.getByRole('button', { name: 'Next' }).click();
  await see(rowOf(page, 'p62'), '7 mmol/L');
});

test('with access control, the page asks for a token, and says when it may not acknowledge', async () => {
  const token = 'r'.repeat(24);
  const access = jsonFile({ tokens: [{ name: 'screen', token, rights: ['read'] }] });
  const server = await startServe({ data: temporaryFolder(), access });
  await publish(server, [potassium('p', 7)]);
  const page = await open(server.url);
  for (const [typed, outcome] of [
    ['wrong', 'This token is not known.'],
    [token, '7 mmol/L'],
  ]) {
    await page.getByLabel('Access token').fill(typed);
    await page.keyboard.press('Enter');
    await see(page, outcome);
  }
  await page.getByRole('button', { name: 'Acknowledge' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Acknowledge' }).click();
  await see(page, 'Not recorded. This needs the right "acknowledge".');
});
