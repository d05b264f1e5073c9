import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { at, fhir, hl7, loinc, msh, pid, RECEIVED, segment, standing } from '../../feeds';
import { temporaryFolder } from '../../logs';
import { event, message, replay, vitals } from '../../scoring';

const told = (...readings) =>
  standing(...readings)
    .filter(({ type }) => /^(operation|diagnosis|admission-note)/.test(type))
    .map(({ type, value }) => [type, value.text, value.category].filter(Boolean).join(' | '));

const siu = (trigger, service, minute = '00', ...more) => [
  msh({ 9: `SIU^${trigger}`, 7: `2024030110${minute}+0000` }),
  'SCH|P1|F1',
  pid(),
  ...more,
  ...(service ? [`AIS|1||${service}|202403050800`] : []),
];
const mdm = (trigger, fields, ...lines) => [
  msh({ 9: `MDM^${trigger}` }),
  pid(),
  segment('TXA', { 2: 'HP', 12: 'D1', ...fields }),
  ...lines,
];
const BOOKED = 'operation-booked | Distal gastrectomy | 2024-03-05T08:00:00.000Z';

describe('HL7', () => {
  test('a booking, its change and its cancellation', () => {
    const booked = hl7(siu('S12', 'G1^Distal gastrectomy', '00', 'DG1|1||C16^Gastric cancer'));
    expect(told(booked)).toEqual(['diagnosis | Gastric cancer', BOOKED]);
    expect(told(booked, hl7(siu('S14', 'G2^Total gastrectomy', '05', 'DG1|1||C16^Cancer of the cardia')))).toEqual([
      'diagnosis | Cancer of the cardia',
      expect.stringContaining('Total gastrectomy'),
    ]);
    expect(told(booked, hl7(siu('S15', '', '05')))).toEqual(['diagnosis | Gastric cancer']);
  });

  test.each([
    ['X^Echocardiogram', [], false],
    ['X^Follow-up after gastrectomy', [], false],
    ['X^Pre-op assessment', ['AIL|1||OR3'], false],
    ['X^Hartmann', ['AIL|1||OR3'], true],
    ['X^胃大部切除术', [], true],
    ['X^Hip replacement, clinically urgent', [], true],
    ['X^Laparotomy with transfusion', [], true],
    ['X^Laparotomy for postoperative bleeding', [], true],
    ['X^Referral to general surgery for consultation', [], false],
    ['X^Appointment for preoperative tests', [], false],
    ...'Blood transfusion,Perfusion scan,Phlebotomy,Potassium replacement,Colostomy care,OT session,Surgical pathology'
      .split(',')
      .map((name) => [`X^${name}`, [], false]),
  ])('%s in %j is an operation: %s', (service, more, is) =>
    expect(told(hl7(siu('S12', service, '00', ...more)))).toHaveLength(+is),
  );

  test("a site's mapping makes a booking an operation", () => {
    const mappings = join(temporaryFolder(), 'mappings.json');
    writeFileSync(mappings, JSON.stringify({ codes: { H1: 'operation-booked' } }));
    expect(told(hl7(siu('S12', 'H1^Hartmann'), { mappings }))).toHaveLength(1);
  });

  test('an admission gives its working diagnoses and operations, but not what is coded for the bill', () => {
    const segments = [
      pid(),
      'PV1|1|I|W1',
      'DG1|1||K35^Appendicitis|||A',
      'DG1|2||A41^Sepsis|||F',
      'PR1|1||47^Appendectomy||202403010930',
      'PR1|2||88^Ultrasound||202403010900|D',
    ];
    expect(told(hl7([msh({ 9: 'ADT^A01' }), ...segments]))).toEqual([
      'operation-began | Appendectomy',
      'diagnosis | Appendicitis',
    ]);
    expect(told(hl7([msh({ 9: 'ADT^A03' }), ...segments]))).toEqual([]);
  });

  test('a deleted procedure takes back its booking, even after its time', () => {
    const pr1 = (sent, action) => [
      msh({ 9: 'ADT^A08', 7: `20240301${sent}+0000` }),
      pid(),
      segment('PR1', { 3: '47^Appendectomy', 5: '202403011030', 20: action }),
    ];
    expect(told(hl7(pr1('1000', 'A')))).toHaveLength(1);
    expect(told(hl7(pr1('1000', 'A')), hl7(pr1('1100', 'D')))).toEqual([]);
  });

  test('an admission note, its replacement and its cancellation, and no other document', () => {
    const note = hl7(
      mdm('T02', {}, 'OBX|1|TX|||CC: pain\\.br\\HPI: 3 days', `OBX|2|ED|||^TEXT^plain^Base64^${btoa('Plan: CT')}`),
    );
    expect(told(note)).toEqual(['admission-note | CC: pain\nHPI: 3 days\nPlan: CT']);
    expect(told(note, hl7(mdm('T10', { 12: 'D2', 13: 'D1' }, 'OBX|1|TX|||CC: rash')))).toEqual([
      'admission-note | CC: rash',
    ]);
    expect(told(note, hl7(mdm('T11', { 2: '' })))).toEqual([]);
    expect(hl7(mdm('T02', { 2: 'DS' }, 'OBX|1|NM|2823-3||7')).events).toEqual([]);
    expect(hl7(mdm('T02', {}, 'OBX|1|ED|||^AP^PDF^Base64^JVBE')).skipped).toBe('an admission note without plain text');
  });
});

describe('FHIR', () => {
  const subject = { reference: 'Patient/100' };
  const code = { text: 'Distal gastrectomy' };
  const participant = [{ actor: { reference: 'Practitioner/9' } }, { actor: subject }];
  const appointment = {
    resourceType: 'Appointment',
    id: 'a',
    status: 'booked',
    serviceType: [code],
    start: '2024-03-05T08:00:00Z',
    participant,
  };

  test.each([
    [appointment, [BOOKED]],
    [{ ...appointment, status: 'fulfilled' }, []],
    [{ ...appointment, serviceType: [{ text: 'Dental check' }] }, []],
    [
      { resourceType: 'ServiceRequest', status: 'active', subject, code, occurrenceDateTime: appointment.start },
      [BOOKED],
    ],
    [
      { resourceType: 'Procedure', status: 'in-progress', subject, code, reasonCode: [{ text: 'Ulcer' }] },
      ['diagnosis | Ulcer', 'operation-began | Distal gastrectomy'],
    ],
    [{ resourceType: 'Procedure', status: 'completed', subject, code, performedString: 'as a child' }, []],
    [{ resourceType: 'Procedure', status: 'completed', subject, code, performedDateTime: '2015-03-01T08:00:00Z' }, []],
    [
      { resourceType: 'Procedure', status: 'completed', subject, code, performedDateTime: '2024-02-28T08:00:00Z' },
      ['operation-began | Distal gastrectomy'],
    ],
    [{ resourceType: 'Condition', subject, code, clinicalStatus: { coding: [{ code: 'resolved' }] } }, []],
    [
      { resourceType: 'Condition', subject, code: { coding: [{ code: 'K35', display: 'Appendicitis' }] } },
      ['diagnosis | Appendicitis'],
    ],
    [
      {
        resourceType: 'DocumentReference',
        subject,
        type: loinc('34117-2'),
        content: [{ attachment: { data: btoa('CC: pain') } }],
      },
      ['admission-note | CC: pain'],
    ],
  ])('%j', (resource, expected) => expect(told(fhir(resource))).toEqual(expected));

  test.each([
    ['2009-03-01', Date.UTC(2009, 2, 1)],
    ['2024-03-01', RECEIVED],
  ])('a condition that was recorded on %s', (recordedDate, time) =>
    expect(fhir({ resourceType: 'Condition', subject, code, recordedDate }).events).toMatchObject([{ time }]),
  );

  test('a cancellation and a refutation take back what was said', () => {
    const condition = {
      resourceType: 'Condition',
      id: 'c',
      subject,
      code,
      recordedDate: new Date(at('09:00')).toISOString(),
    };
    const undone = [
      { resourceType: 'Appointment', id: 'a', status: 'cancelled', participant },
      { ...condition, code: undefined, verificationStatus: { coding: [{ code: 'refuted' }] } },
    ];
    expect(told(...[appointment, condition, ...undone].map((resource) => fhir(resource)))).toEqual([]);
  });
});

test('none of them changes an ICU score', () => {
  const plain = [message(0, ...vitals(0)), message(2, ...vitals(2))];
  const words = [
    event('diagnosis', { text: 'Sepsis' }, -300, { id: 'd', stay: 'clinic' }),
    event('operation-booked', { text: 'x' }, 1),
  ];
  expect(
    replay([message(0, ...words, ...vitals(0)), message(1, ...words), message(2, ...vitals(2), ...words)]).scores,
  ).toEqual(replay(plain).scores);
});
