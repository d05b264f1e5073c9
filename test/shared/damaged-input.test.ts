// Whatever a parser is given, it returns something sound or an error that was written for a person.
import { crc32c } from '@node-rs/crc32';
import fc from 'fast-check';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseLabel } from '../../shared/cases/labels';
import { readSheet, rowOf } from '../../shared/cases/sheet';
import { mayFollow, readBio } from '../../shared/entities/bio';
import { UserError } from '../../shared/errors';
import { checkMessage } from '../../shared/events/check';
import { parseResult } from '../../shared/events/result';
import { readPlainEvents } from '../../shared/feeds/plain';
import { loadFeedSettings } from '../../shared/feeds/settings';
import { sectionsOf } from '../../shared/screening/sections';
import { parseHeader } from '../../shared/model/safetensors';
import { BATCH } from '../../shared/transport/kafka/batch-layout';
import { COMPRESSIONS } from '../../shared/transport/kafka/options';
import { readBatches } from '../../shared/transport/kafka/read-batches';
import { writeBatch } from '../../shared/transport/kafka/write-batch';
import { readNames } from '../../shared/triage/names';
import { Undecodable } from '../../shared/wire/codec';
import { openWire } from '../../shared/wire/open';
import { RECEIVED } from '../feeds';
import { temporaryFolder } from '../logs';
import { damaged, holds } from '../property';
import { readAll } from './history/reading';
import { batchOf, MESSAGE } from './wire/samples';

const PIECES = [...'",;:\t\r\n -+.09eTZ<=#{}[]\0\ufeff主é', '""', '\n\n', '\ud800', '99999999999999999999'];
const BYTES = [...'\0\x01\x02\x7f\x80\xff', '\xff\xff\xff\xff\x0f'];
const SETTINGS = { seed: 1, numRuns: 300 };
const FEWER = { ...SETTINGS, numRuns: 60 };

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

/** Damages one of a folder's files at a time. */
function folderProperty(files, check) {
  const folder = temporaryFolder();
  const oneFile = fc
    .constantFrom(...Object.keys(files))
    .chain((name) => damaged([files[name]], PIECES).map((text) => ({ ...files, [name]: text })));
  return fc.asyncProperty(oneFile, async (texts) => {
    for (const [name, text] of Object.entries(texts)) writeFileSync(join(folder, name), text);
    await check(folder).catch(orRefused);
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

test('an hourly PhysioNet record gives only checked messages', () => {
  const sample = 'HR|Potassium|Age|Gender|Unit1|ICULOS\n80|NaN|64|0|1|1\n91.5|6.3|64|0|1|2\n';
  return holds(fileProperty('p1.psv', [sample], checksEvents), SETTINGS);
});

test("MIMIC's tables give only checked messages", () => {
  const [early, late] = ['2150-01-02 06:00:00', '2150-01-03 07:10:00'];
  const files = {
    'patients.csv': 'subject_id,gender,anchor_age,anchor_year\n1,F,64,2150\n',
    'admissions.csv': `subject_id,hadm_id,admittime,dischtime,deathtime,hospital_expire_flag\n1,5,${early},${late},${late},1\n`,
    'icustays.csv': `subject_id,hadm_id,stay_id,first_careunit,intime,outtime\n1,5,7,MICU,${early},${late}\n`,
    'labevents.csv': `subject_id,itemid,charttime,storetime,value,valuenum,valueuom\n1,50971,${early},${late},6.5,6.5,mEq/L\n`,
    'chartevents.csv': `subject_id,itemid,charttime,storetime,value,valuenum\n1,220045,${early},${early},80,80\n`,
  };
  return holds(folderProperty(files, checksEvents), FEWER);
});

test("eICU's tables give only checked messages", () => {
  const files = {
    'patient.csv':
      'patientunitstayid,uniquepid,patienthealthsystemstayid,age,hospitaladmitoffset,hospitaldischargeoffset,' +
      'hospitaldischargestatus,unittype,unitdischargeoffset\n1,p,10,> 89,-60,600,Expired,MICU,600\n',
    'lab.csv': 'patientunitstayid,labresultoffset,labname,labresult,labresultrevisedoffset\n1,10,potassium,6.5,70\n',
    'vitalPeriodic.csv': 'patientunitstayid,observationoffset,heartrate,sao2\n1,5,80,95\n',
  };
  return holds(folderProperty(files, checksEvents), FEWER);
});

test('plain events in JSON are stored checked, or refused with a reason', () => {
  const row = { patient: 'a', time: '2024-03-01T09:00:00+01:00', type: 'K', value: '>6.5', unit: 'mmol/L', id: 1 };
  const samples = [row, [row, { ...row, value: 4, status: 'corrected', recorded: '2024-03-01T10:00Z' }]];
  const settings = loadFeedSettings({});
  holds(
    fc.property(damaged(samples.map(JSON.stringify), PIECES), (text) => {
      const reading = readPlainEvents(text, settings, RECEIVED);
      if (typeof reading === 'string') return;
      const { messages, faults } = reading;
      for (const message of messages) expect(checkMessage(message, () => {})).toEqual(message);
      expect(messages.length + faults.length).toBeGreaterThan(0);
    }),
    SETTINGS,
  );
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
    fc.property(damaged([sample], BYTES), (text) => {
      const message = codec.decode(batchOf(Buffer.from(text, 'latin1')), 0);
      if (!(message instanceof Undecodable)) expect(codec.decode(batchOf(codec.encode(message)), 0)).toEqual(message);
    }),
    SETTINGS,
  );
});

test('a Kafka batch gives records that lie inside it, or is called damaged', async () => {
  const stamp = { producerId: '1', producerEpoch: 0, sequence: 0, isTransactional: false, oldestMs: 1000 };
  const records = batchOf(Buffer.from('first'), Buffer.alloc(200, 'x'), Buffer.alloc(0));
  const written = await Promise.all(
    COMPRESSIONS.map((compression) => writeBatch(records, 0, { ...stamp, compression })),
  );
  const bodies = fc
    .constantFrom(...written.map(({ batch }) => batch.toString('latin1')))
    .chain((batch) => damaged([batch.slice(BATCH.records)], BYTES).map((body) => batch.slice(0, BATCH.records) + body));
  await holds(
    fc.asyncProperty(bodies, async (text) => {
      // As from a faulty producer, whose length and checksum are right.
      const batches = Buffer.from(text, 'latin1');
      batches.writeInt32BE(batches.length - BATCH.leaderEpoch, BATCH.length);
      batches.writeUInt32BE(crc32c(batches.subarray(BATCH.attributes)), BATCH.crc);
      const read = await readBatches({ batches, aborted: [], end: 3 }, 0).catch((error) => error);
      if (read instanceof Error) return void expect(read.message).toContain('is damaged');
      expect(read.next).toBe(3);
      for (const end of [...read.keyEnds, ...read.valueEnds]) expect(end).toBeLessThanOrEqual(read.bytes.length);
    }),
    SETTINGS,
  );
});

test("a header of weights gives each tensor a place of its shape's size", () => {
  const header = '{"__metadata__":{"format":"pt"},"a":{"dtype":"F32","shape":[2,3],"data_offsets":[0,24]}}';
  holds(
    fc.property(damaged([header], PIECES), (text) => {
      let entries = [];
      try {
        entries = parseHeader(text);
      } catch (error) {
        expect(error.name).toBe('SyntaxError');
      }
      for (const [, { dtype, shape, data_offsets: place }] of entries)
        if (dtype === 'F32') expect(place[1] - place[0]).toBe(shape.reduce((a, b) => a * b, 4));
    }),
    SETTINGS,
  );
});
