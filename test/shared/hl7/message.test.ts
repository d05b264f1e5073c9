import fc from 'fast-check';
import { checkMessage } from '../../../shared/events/check';
import { acknowledgement } from '../../../shared/hl7/ack';
import { readHeader } from '../../../shared/hl7/message';
import { escape } from '../../../shared/hl7/segment';
import { at, hl7, msh, numbers, obr, obx, oru, pid, RECEIVED } from '../../feeds';
import { damaged, holds } from '../../property';

const commentOf = (note) => hl7(oru(obx(), `NTE|1||${note}`)).events[0].value.text;

describe('syntax', () => {
  test.each(['\r', '\r\n', '\n'])('segments may end in %j', (end) => {
    expect(hl7(`\ufeff${oru(obx()).replaceAll('\r', end)}${end}`)).toEqual(hl7(oru(obx())));
  });

  test('a lone LF in a note of a CR message is data, and between results it is not', () => {
    expect(commentOf('first\nOBX|second')).toBe('first\nOBX');
    expect(commentOf('first\nsecond')).toBe('first\nsecond');
    expect(numbers(hl7(oru(`${obx({ 5: '4' })}\n${obx()}`)).events)).toEqual([4, 6.5]);
  });

  test('a result is not lost in a note that ends with LF', () => {
    expect(numbers(hl7(oru(obx({ 5: '4' }), `NTE|1||called\n${obx()}`)).events)).toEqual([4, 6.5]);
  });

  test('a million blank lines inside a segment are read past', () => {
    expect(numbers(hl7(oru(`ZZZ|${'\n'.repeat(1e6)}x`, obx())).events)).toEqual([6.5]);
  });

  test('escapes are read once, after splitting, and a stray backslash is data', () => {
    expect(commentOf('a\\F\\\\S\\b\\E\\F\\E\\\\.br\\\\H\\c\\N\\\\X41\\')).toBe('a|^b\\F\\\ncA');
    expect(commentOf('C:\\lab\\T\\x')).toBe('C:\\lab&x');
    expect(hl7(oru('ZXY|C:\\', obx()))).toEqual(hl7(oru(obx())));
  });

  test('any text survives escaping', () => {
    const { delimiters } = readHeader(Buffer.from(msh()));
    holds(
      fc.property(fc.string({ unit: fc.constantFrom(...'|^~\\&FSTREX.br4é') }), (text) => {
        expect(commentOf(escape(`(${text})`, delimiters))).toBe(`(${text})`);
      }),
      { seed: 2 },
    );
  });

  test('the delimiters are those that the header declares', () => {
    const other = oru(obx()).replaceAll('|', '#').replaceAll('^', '$');
    expect(hl7(other)).toEqual(hl7(oru(obx())));
  });

  test.each([
    ['8859/1', undefined, 'latin1'],
    ['UNICODE UTF-8', 'iso-8859-1', 'utf8'],
    ['', 'iso-8859-1', 'latin1'],
    ['', undefined, 'utf8'],
  ])('MSH-18 %j with the setting %s is decoded as %s', (named, charset, encoding) => {
    const segments = [msh({ 18: named }), pid(), obr(), obx({ 3: '2160-0', 5: '88.42', 6: 'µmol/L' })];
    expect(numbers(hl7(Buffer.from(segments.join('\r'), encoding), { charset }).events)).toEqual([1]);
  });

  test.each([
    ['hello', 'MSH:'],
    [`${oru(obx())}\r${oru(obx())}`, 'more than one'],
    [[msh({ 9: '' }), pid()], 'MSH-9'],
    [[msh(), obr(), obx()], 'PID:'],
    [[msh({ 18: 'EBCDIC' }), pid({ 5: 'Zoë' })], 'MSH-18'],
    [msh() + '\rZZZ'.repeat(50_000), 'segments'],
  ])('an unreadable message is refused (%#)', (message, named) => {
    expect(hl7(message)).toMatchObject({ events: [], faults: [expect.stringContaining(named)] });
  });

  test('no damage makes the reader throw, give an unchecked event, or break its ACK', () => {
    const adt = [
      msh({ 9: 'ADT^A03' }),
      'EVN||202403010900',
      pid({ 7: '19500101', 8: 'F', 30: 'Y' }),
      'PV1|1|I|ICU^1^2',
    ];
    const samples = [
      oru(obx({ 2: 'SN', 5: '>^6.5' }), 'NTE|1||a\\T\\b', 'SPM|1|||SER'),
      adt.join('\r'),
      [msh({ 9: 'SIU^S12' }), 'SCH|P1|F1', pid(), 'DG1|1||C16^Cancer', 'AIS|1||G^Gastrectomy|202403050800'].join('\r'),
      [msh({ 9: 'MDM^T02' }), pid(), 'TXA|1|HP||||||||||D1', 'OBX|1|TX|||CC: pain'].join('\r'),
    ];
    holds(
      fc.property(damaged(samples, [...'|^~\\&\r\n09+-.\xff\x1c']), (text) => {
        const bytes = Buffer.from(text, 'latin1');
        const { messages, faults, skipped } = hl7(bytes);
        expect(messages.length + faults.length > 0 || skipped !== null).toBe(true);
        for (const message of messages) expect(checkMessage(message, () => {})).toEqual(message);
        const ack = acknowledgement(
          readHeader(bytes),
          faults.map((what) => ({ where: 'OBX-5', what })),
          RECEIVED,
        );
        expect(ack).not.toContain('\x1c');
      }),
      { seed: 3, numRuns: 3000 },
    );
  });
});

describe('times', () => {
  const timed = (text, sent = '202403011000+0000', options = {}, received = RECEIVED) =>
    hl7([msh({ 7: sent }), pid(), obr({ 7: '' }), obx({ 3: '8867-4', 5: '80', 6: '', 14: text })], options, received);
  const timeOf = (...args) => timed(...args).events[0].time;

  test.each([
    ['20240301043000-0500', '09:30:00'],
    ['20240301150015.25+0530', '09:30:15.250'],
    ['202403010930', '09:30:00'],
    ['202403011030+0100^M', '09:30:00'],
  ])('%s is %s in UTC', (text, clock) => expect(timeOf(text)).toBe(at(clock)));

  test("a time with no offset takes MSH-7's, else the zone's, and is never guessed", () => {
    const timeZone = 'Asia/Tokyo';
    expect(timeOf('202403010930', '202403011000+0100', { timeZone })).toBe(at('08:30'));
    expect(timeOf('202403010930', '202403011000', { timeZone })).toBe(at('00:30'));
    expect(timed('202403010930', '202403011000')).toMatchObject({
      events: [],
      faults: [expect.stringMatching(/^OBX-14.*--time-zone/)],
    });
  });

  test('the repeated hour is settled by the time of receipt, and the missing one is read on the old clock', () => {
    const inNewYork = (text, received) =>
      new Date(timeOf(text, text, { timeZone: 'America/New_York' }, Date.parse(received))).toISOString().slice(11, 16);
    expect(inNewYork('202411030130', '2024-11-03T05:35Z')).toBe('05:30');
    expect(inNewYork('202411030130', '2024-11-03T06:35Z')).toBe('06:30');
    expect(inNewYork('202403100230', '2024-03-10T08:00Z')).toBe('07:30');
  });

  test.each(['20240231093000', '2024XX010930', '202403012530', '202403010930+9900', '20240301', ''])(
    '%j is refused',
    (text) => {
      expect(timed(text)).toMatchObject({ events: [], faults: [expect.stringMatching(/^OBX-14/)] });
    },
  );

  test("a result with no time, or only the day, has its order's", () => {
    expect(hl7(oru(obx(), obx({ 14: '20240301' }))).events.map(({ time }) => time)).toEqual([at('09:00'), at('09:00')]);
  });

  test('any instant is read back from any offset', () => {
    holds(
      fc.property(fc.integer({ min: -1e12, max: RECEIVED }), fc.integer({ min: -48, max: 56 }), (time, quarters) => {
        const [, ...parts] = /(.{19})(\.\d+)/.exec(new Date(time + quarters * 900_000).toISOString());
        const offset = new Date(Math.abs(quarters) * 900_000).toISOString().slice(11, 16).replace(':', '');
        expect(timeOf(`${parts[0].replace(/\D/g, '')}${parts[1]}${quarters < 0 ? '-' : '+'}${offset}`)).toBe(time);
      }),
      { seed: 4 },
    );
  });
});

describe('patients', () => {
  const read = (identifiers, patientAuthority) =>
    hl7([msh(), pid({ 3: identifiers }), obr(), obx()], { patientAuthority });
  const patientOf = (...args) => read(...args).messages[0].patient;

  test('the configured identifier is used, else the medical record number', () => {
    const several = '9^^^NHS^NH~100^^^NORTH&1.2.3&ISO^MR';
    expect([undefined, 'nhs', '1.2.3'].map((authority) => patientOf(several, authority))).toEqual([
      'NORTH:100',
      '9',
      '100',
    ]);
  });

  test('one number from two authorities is two patients', () => {
    expect(patientOf('100^^^NORTH')).not.toBe(patientOf('100^^^SOUTH'));
    expect(read('100^^^SOUTH', 'NORTH')).toMatchObject({
      events: [],
      faults: [expect.stringMatching(/^PID-3.*NORTH/)],
    });
  });

  test('each patient of a message gets their own results', () => {
    const { messages } = hl7(oru(obx(), pid({ 3: '200' }), obr(), obx({ 5: '4' })));
    expect(messages.map(({ patient, events }) => [patient, ...numbers(events)])).toEqual([
      ['100', 6.5],
      ['200', 4],
    ]);
  });

  test('birth and sex are the same events in every message', () => {
    const [first, second] = ['0900', '0930'].map((clock) =>
      hl7([msh({ 7: `20240301${clock}-0100` }), pid({ 7: '20150607', 8: 'F' }), obr(), obx()]).events.slice(1),
    );
    expect(first).toMatchObject([{ type: 'birth', time: Date.UTC(2015, 5, 7) }, { value: { category: 'female' } }]);
    expect(second).toEqual(first);
  });
});

test('an ACK goes back the way its message came, and names each field at fault', () => {
  const header = readHeader(Buffer.from(msh({ 5: 'VG', 6: 'HERE', 10: 'C7' })));
  const [head, ...rest] = acknowledgement(header, [{ where: 'OBX-6 (result 2)', what: 'a|b\rµ' }], RECEIVED).split(
    '\r',
  );
  expect(head).toMatch(/^MSH\|\^~\\&\|VG\|HERE\|LAB\|NORTH\|20240301120000\+0000\|\|ACK\^R01\^ACK\|\w+\|P\|2\.5\.1$/);
  expect(rest).toEqual([
    'MSA|AE|C7|OBX-6 (result 2): a\\F\\b??',
    'ERR||OBX^2^6|207^Application internal error^HL70357|E||||a\\F\\b??',
    '',
  ]);
});
