import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { placeOf } from '../../../services/dashboard/places';
import { isOnBoard } from '../../../services/dashboard/rows';
import { seriesOf } from '../../../services/dashboard/series';
import { Client } from '../../../shared/client';
import * as api from '../../../shared/client/api';
import { clinicalEvent } from '../../../shared/events/event';
import { syntheticIcu } from '../../../shared/synthetic/icu';
import { DAY_MS, HOUR_MS } from '../../../shared/time';
import { startServe } from '../../guarantees/live';
import { publish, temporaryFolder, until } from '../../logs';
import { admission, alertOf, emptyWard, message, potassium, rowOf } from './scenes';

const score = (stay, hour, more = {}) => ({
  patient: 'p',
  stay,
  time: hour * HOUR_MS,
  began: 0,
  status: 'scored',
  mortality: hour / 100,
  otherStays: [],
  unit: 'ICU',
  ...more,
});

test('a stay keeps its trend when it is renamed, and is over once no score names it', () => {
  const ward = emptyWard();
  const stays = () => ward.entries.get('p').stays;
  ward.takeScore(score('a', 1), 0);
  ward.takeScore(score('renamed', 3), 0);
  expect(stays()).toMatchObject([{ score: { stay: 'renamed' }, trend: [...Array(9).fill(null), 0.01, null, 0.03] }]);

  ward.takeScore(score('b', 5, { began: 4 * HOUR_MS, otherStays: ['renamed'] }), 0);
  ward.takeScore(score('old', 0, { status: 'too_late', otherStays: ['renamed', 'b'] }), 0);
  expect(stays().map((stay) => stay.score.stay)).toEqual(['renamed', 'b']);
  ward.takeScore(score('b', 6, { status: 'ended' }), 0);
  expect(isOnBoard(ward.entries.get('p'), 0)).toBe(false);
});

test('time forgets every patient but those with an alert that nobody has acknowledged', () => {
  const ward = emptyWard();
  ward.takeScore(score('a', 1), 0);
  ward.takeAction({ patient: 'seen', alert: 'seen', revision: 1, action: 'acknowledge' }, 0);
  for (const [id, status] of [
    ['seen', 'raised'],
    ['unseen', 'raised'],
    ['over', 'resolved'],
  ])
    ward.takeAlert({ id, patient: id, revision: 1, status }, 0);
  const after = (days) => (ward.forget(days * DAY_MS), [...ward.entries.keys()]);
  expect(after(6)).toEqual(['p', 'seen', 'unseen', 'over']);
  expect(after(8)).toEqual(['seen', 'unseen']);
  expect(after(400)).toEqual(['unseen']);
});

test('an alert that outlasts its stay never puts the patient back in their bed', () => {
  const ward = emptyWard();
  ward.takeAlert({ id: 'k', patient: 'p', revision: 1, status: 'raised', unit: 'ICU', bed: '4' }, 0);
  ward.takeScore(score('a', 1, { status: 'ended', bed: '4' }), 0);
  ward.forget(20 * DAY_MS);
  expect(placeOf(ward.entries.get('p'))).toEqual({ unit: 'ICU', bed: null });
});

test('a plot shows what stands after corrections, and thinning keeps its peaks', () => {
  const start = Date.UTC(2024, 0, 1);
  const at = (second, number, details) => ({
    patient: 'p',
    known: start + HOUR_MS * 3,
    events: [clinicalEvent('heart-rate', { number }, start + 1000 * second, details)],
  });
  const messages = Array.from({ length: 9000 }, (_, second) => at(second, second === 4321 ? 190 : 80));
  messages.push(at(9500, 30, { id: 'x' }), at(9500, 90, { id: 'x', status: 'corrected' }));
  const [{ values }] = seriesOf([], messages).measurements;
  expect(values.length).toBeLessThan(1000);
  expect(new Set(values)).toEqual(new Set([80, 190, 90]));
});

test('the board says who is not scored and why, and keeps a measured alert after discharge', async () => {
  const server = await startServe({ data: temporaryFolder() });
  await publish(server, [
    admission('new', 'MICU'),
    admission('ward', '4 West'),
    admission('left', 'MICU'),
    admission('gone', 'MICU'),
    potassium('left', 6.6),
    message('left', [['discharge', {}]]),
    message('gone', [['discharge', {}]]),
    admission('last', 'MICU'),
  ]);
  await Promise.all([rowOf(server, 'last'), alertOf(server, 'left')]);
  const { patients } = await new Client(server.url).snapshot();
  expect(patients.find(({ patient }) => patient === 'left')).toMatchObject({ unit: 'MICU', bed: null });
  expect(Object.fromEntries(patients.map(({ patient, score }) => [patient, score.status]))).toEqual({
    new: 'too_little_data',
    ward: 'outside_icu',
    left: 'ended',
    last: 'too_little_data',
  });
});

test('a feed that goes quiet is a problem, and so is a laboratory that does while monitors go on', async () => {
  const server = await startServe({ data: temporaryFolder(), quietMinutes: 0.03, quietLabMinutes: 0.01 });
  const problems = async () => (await new Client(server.url).status()).problems.join();
  expect(await problems()).toBe('No data has come in yet.');
  await publish(server, [potassium('p', 4)]);
  await until(async () => {
    await publish(server, [message('p', [['heart-rate', { number: 80 }]])]);
    return (await problems()) === 'Potassium results are not coming in.';
  });
  await until(async () => (await problems()) === 'The feed is quiet: no data is coming in.');
});

test('the board is the same after a restart or the loss of its folder, and is not kept for another log', async () => {
  const options = { data: temporaryFolder(), dashboardData: temporaryFolder() };
  const messages = syntheticIcu({ beds: 1, hours: 20, seed: 1, start: Date.now() - DAY_MS });
  const { patient, known } = messages.at(-1);
  const chartOf = async (server) => {
    await rowOf(server, patient, (row) => Date.parse(row.score?.known) === known);
    const chart = await new Client(server.url).chart(patient);
    await server.stop();
    return chart;
  };
  const first = await startServe(options);
  await publish(first, messages);
  const chart = await chartOf(first);
  expect(chart.measurements.find(({ type }) => type === 'heart-rate').values).toHaveLength(20);
  expect(api.chart.parse(chart)).toEqual(chart);
  expect(chart.risks[0].values.at(-1)).toBe(chart.patient.score.mortality);
  expect(await chartOf(await startServe(options))).toEqual(chart);
  rmSync(join(options.dashboardData, '1'), { recursive: true });
  expect(await chartOf(await startServe(options))).toEqual(chart);

  const other = await startServe({ ...options, data: temporaryFolder() });
  expect((await new Client(other.url).snapshot()).patients).toEqual([]);
});
