import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from '../../../services/cli/inspect';
import { folderOf } from '../../shared/history/reading';

afterEach(() => jest.restoreAllMocks());

test('inspect lists what is left to map, and its starter file mends it', async () => {
  const rows = ['heart-rate,80,', 'KAL,6.5,', 'KAL,4,', 'sodium,140,mM'].map((row) => `a,2024-03-01T08:00Z,${row}`);
  const folder = folderOf({ 'events.csv': ['patient,time,type,value,unit', ...rows] });
  const [events, starter, rejects] = ['events.csv', 'mappings.json', 'rejects.jsonl'].map((name) => join(folder, name));
  const log = jest.spyOn(console, 'log').mockImplementation();
  jest.spyOn(console, 'error').mockImplementation();
  const report = async (options) => {
    await inspect([events], { top: 20, ...options });
    return log.mock.lastCall[0];
  };

  expect(await report({ starter, rejects })).toMatch(/reads 1 of 3[^]*\| KAL[^]*\| mM/);
  expect(JSON.parse(readFileSync(rejects, 'utf8'))).toMatchObject({
    file: events,
    line: 5,
    row: expect.stringContaining('mM'),
  });
  await expect(report({ starter })).rejects.toThrow(/exists/);
  await expect(report({ rejects: events })).rejects.toThrow(/also an input/);

  writeFileSync(starter, readFileSync(starter, 'utf8').replace('null', '"potassium"').replace('null', '"mmol/L"'));
  expect(JSON.parse(await report({ mappings: starter, json: true }))).toMatchObject({
    events: 4,
    modelInputs: 4,
    unmapped: [],
    unknownUnits: [],
  });
});
