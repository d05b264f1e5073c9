import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkEvent } from '../../../shared/events/check';
import { clinicalEvent } from '../../../shared/events/event';
import { CONCEPTS } from '../../../shared/terminology/concepts';
import { termOf } from '../../../shared/terminology/lookup';
import { loadMappings } from '../../../shared/terminology/mappings';
import { outcomeTest } from '../../../shared/terminology/outcome-codes';
import { folderOf } from '../history/reading';

const mappingsOf = (content) => loadMappings(join(folderOf({ 'm.json': JSON.stringify(content) }), 'm.json'));

test('every name, code and alias leads to its own concept, and the manual lists it', () => {
  const manual = readFileSync(join(__dirname, '../../../docs/terminology.md'), 'utf8');
  for (const { name, loinc, aliases = [] } of CONCEPTS) {
    for (const code of [name, ...loinc, ...aliases]) expect([code, termOf(code)?.name]).toEqual([code, name]);
    expect(manual).toContain(`| \`${name}\``);
  }
});

test('every LOINC code has the right check digit', () => {
  for (const code of CONCEPTS.flatMap(({ loinc }) => loinc)) {
    const digits = [...code.replace('-', '')].reverse().map((digit, at) => Number(digit) * (at % 2 === 1 ? 2 : 1));
    expect([code, digits.reduce((sum, digit) => sum + (digit > 9 ? digit - 9 : digit), 0) % 10]).toEqual([code, 0]);
  }
});

test("a site's codes and units are translated", () => {
  const { apply } = mappingsOf({
    codes: { BZ: { concept: 'glucose', unit: 'mmol/L' }, X: null },
    units: { 'mg pro dl': 'mg/dL' },
  });
  const checked = (unit, number) => checkEvent(apply(clinicalEvent('bz', { number, unit }, 0)), 0);
  expect(checked(null, 5)).toMatchObject({ type: 'glucose', value: { number: 90.08 } });
  expect(checked('MG PRO DL', 90).value.number).toBe(90);
});

test.each([
  [{ codes: { A: 'potato' } }, /"A" maps to "potato", which is no concept/],
  [{ codes: { A: { concept: 'potassium', unit: 'kg' } } }, /does not take/],
  [{ code: {} }, /"code" is none of/],
  [{ version: 2 }, /version 1/],
])('a wrong mapping file is named: %j', (content, message) => expect(() => mappingsOf(content)).toThrow(message));

test('codes that give the outcome away are told from others', () => {
  const isOutcome = outcomeTest(['chaplain']);
  const leaks = [
    'Code Status',
    'code_status',
    'DNR / DNI',
    'Brain Death',
    'DIAGNOSIS//ICD//9//1',
    'mimic/128',
    'Chaplain visit',
  ];
  expect(leaks.filter(isOutcome)).toEqual(leaks);
  expect(['ECMO', 'mimic/1280', 'Dead space', 'diagnosis', 'vaginal discharge'].filter(isOutcome)).toEqual([]);
});
