// Whatever a parser is given, it returns something sound or an error that was written for a person.
import fc from 'fast-check';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseLabel } from '../../shared/cases/labels';
import { readSheet, rowOf } from '../../shared/cases/sheet';
import { mayFollow, readBio } from '../../shared/entities/bio';
import { UserError } from '../../shared/errors';
import { checkMessage } from '../../shared/events/check';
import { parseResult } from '../../shared/events/result';
import { sectionsOf } from '../../shared/screening/sections';
import { readNames } from '../../shared/triage/names';
import { Undecodable } from '../../shared/wire/codec';
import { openWire } from '../../shared/wire/open';
import { temporaryFolder } from '../logs';
import { damaged, holds } from '../property';
import { readAll } from './history/reading';
import { batchOf, MESSAGE } from './wire/samples';

const PIECES = [...'",;:\t\r\n -+.09eTZ<=#{}[]\0\ufeff主é', '""', '\n\n', '\ud800', '99999999999999999999'];
const SETTINGS = { seed: 1, numRuns: 300 };

function orRefused(error) {
  if (!(error instanceof UserError)) throw error;
}

function fileProperty(name, samples, check) {
  const file = join(temporaryFolder(), name);
  return fc.asyncProperty(damaged(samples, PIECES), async (text) => {
    writeFileSync(file, text);
    await check(file).catch(orRefused);
  });
}

const checksEvents = async (file) => {
  for (const { messages } of (await readAll(file, { timeZone: 'Europe/Berlin' })).patients) {
    for (const message of messages) expect(checkMessage(message, () => {})).toEqual(message);
  }
};

test('a table of events gives only checked messages', () => {
  const samples = [
    'patient,time,type,value,unit\na,2024-03-01T08:00:00Z,potassium,">6.5",mmol/L\na,2024-03-31 02:30:00,sex,F\n',
    'Title\r\nPatient;Time;Type;Value;recorded\r\nb;2024/3/1 8:00+01;K;6,5;2024-03-01T09:00:00.5+0100\r\n',
  ];
  return holds(fileProperty('events.csv', samples, checksEvents), SETTINGS);
});

test('a PhysioNet record gives only checked messages', () => {
  const sample =
    'Time,Parameter,Value\n00:00,RecordID,132539\n00:00,Age,54\n00:00,Gender,0\n07:37,HR,73\n47:08,K,4.4\n';
  return holds(fileProperty('132539.txt', [sample], checksEvents), SETTINGS);
});

test('a table of cases has a cell for each column', () =>
  holds(
    fileProperty('cases.csv', ['age,text,icu\n60,"a, ""b""",1\nNA,胃癌,0\n'], async (file) => {
      const { columns, rows } = await readSheet([file], ['text']);
      for (const row of rows) expect(columns.map((column) => row.cell(column).trim())).toEqual(columns.map(row.cell));
    }),
    SETTINGS,
  ));

test('a knowledge graph gives names with departments', () =>
  holds(
    fileProperty(
      'medical.json',
      ['{"name":"胃炎","cure_department":["内科","消化内科"]}\n{"name":"a"}'],
      async (file) => {
        for (const { text, department } of (await readNames([file])).names) expect(text && department).toBeTruthy();
      },
    ),
    SETTINGS,
  ));

test('tagged words give well-formed BIO', () =>
  holds(
    fileProperty('train.tsv', ['a\tO\nb\tB-D\nc\tI-D\n\n,\tI\nd,E-X\n"e";S-X\n'], async (file) => {
      for (const { words, tags } of await readBio(file)) {
        expect(tags).toHaveLength(words.length);
        tags.forEach((tag, at) => expect(mayFollow(tags[at - 1] ?? 'O', tag)).toBe(true));
      }
    }),
    SETTINGS,
  ));

test('a result is a finite number, or is kept as text', () =>
  holds(
    fc.property(damaged(['>6.5 mmol/L', '1,234.5', '6.8 HEMOLYZED', '1.2e3'], PIECES), fc.boolean(), (text, comma) => {
      const { number, text: kept } = parseResult(text, null, comma);
      return number === null ? (kept ?? '') === text.trim() : Number.isFinite(number);
    }),
    SETTINGS,
  ));

test('a label compares with a real limit', () =>
  holds(
    fc.property(damaged(['urgent=level<=3', 'a>-0.5'], PIECES), (text) => {
      try {
        const { column, read } = parseLabel(text);
        const labels = ['-1e300', '0', '1e300'].map((value) => read(rowOf('here', { [column]: value })));
        if (!text.includes('==')) expect(new Set(labels).size).toBe(2);
      } catch (error) {
        orRefused(error);
      }
    }),
    SETTINGS,
  ));

test("a note's assessment is never read as its history", () =>
  holds(
    fc.property(damaged(['CC: pain\nHPI: for a week', '主诉：腹痛【现病史】三天'], PIECES), (note) => {
      expect(JSON.stringify(sectionsOf(`${note}\nAssessment: malignant`))).not.toContain('malignant');
    }),
    SETTINGS,
  ));

test('an Avro record is decoded to what can be written again, or is refused', async () => {
  const codec = (await openWire())['clinical-events'];
  const sample = codec.encode(MESSAGE).toString('latin1');
  holds(
    fc.property(damaged([sample], [...'\0\x01\x02\x7f\x80\xff', '\xff\xff\xff\xff\x0f']), (text) => {
      const message = codec.decode(batchOf(Buffer.from(text, 'latin1')), 0);
      if (!(message instanceof Undecodable)) expect(codec.decode(batchOf(codec.encode(message)), 0)).toEqual(message);
    }),
    SETTINGS,
  );
});
