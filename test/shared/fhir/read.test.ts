import fc from 'fast-check';
import { checkMessage } from '../../../shared/events/check';
import { parseResource } from '../../../shared/fhir/read';
import { at, bundle, fhir, loinc, numbers, observation, standing } from '../../feeds';
import { holds } from '../../property';

const pressure = (code, value) => ({
  code: loinc(code),
  valueQuantity: { value, system: 'http://unitsofmeasure.org', code: 'mm[Hg]' },
});
const panel = (fields) => observation({ code: loinc('85354-9'), valueQuantity: undefined, ...fields });
const component = [pressure('8480-6', 120), pressure('8462-4', 80)];
const patient = { resourceType: 'Patient', id: '100', gender: 'female', birthDate: '1950-06' };
const encounter = (fields) => ({
  resourceType: 'Encounter',
  id: 'V1',
  status: 'in-progress',
  subject: { reference: 'Patient/100' },
  period: { start: '2024-03-01T01:00:00Z' },
  ...fields,
});
const types = (events) => events.map(({ type }) => type);

describe('Observation', () => {
  test.each([
    ['entered-in-error', []],
    ['cancelled', []],
    ['amended', [4]],
    ['corrected', [4]],
    ['preliminary', [6.5]],
  ])('%s, before or after the final result', (status, expected) => {
    const [final, other] = [fhir(observation()), fhir(observation({ status, valueQuantity: { value: 4 } }))];
    expect([numbers(standing(final, other)), numbers(standing(other, final))]).toEqual([expected, expected]);
  });

  test('a withdrawal needs no value and no time', () => {
    const bare = observation({ status: 'entered-in-error', valueQuantity: undefined, effectiveDateTime: undefined });
    expect(standing(fhir(observation()), fhir(bare))).toEqual([]);
  });

  test('blood pressure is an event for each value, as a panel or as two resources, and none for an empty panel', () => {
    const apart = component.map((part, index) => fhir(observation({ ...part, id: `p${index}` })));
    expect(numbers(standing(fhir(panel({ component }))))).toEqual([80, 120]);
    expect(numbers(standing(...apart))).toEqual([80, 120]);
    expect(fhir(panel())).toMatchObject({ events: [], faults: [] });
    expect(standing(fhir(panel({ component })), fhir(panel({ status: 'cancelled' })))).toEqual([]);
  });

  test.each([
    { effectivePeriod: { start: '2024-03-01T10:00:00+01:00', end: '2024-03-01T11:00:00+01:00' } },
    { effectivePeriod: { end: '2024-03-01T09:00:00Z' } },
    { effectiveInstant: '2024-03-01T04:00:00.000-05:00' },
  ])('%j is read', (time) => {
    expect(fhir(observation({ effectiveDateTime: undefined, ...time })).events).toMatchObject([{ time: at('09:00') }]);
  });

  test.each(['2017-02', '2017-02-03'])('%s is too coarse', (effectiveDateTime) => {
    expect(fhir(observation({ effectiveDateTime }))).toMatchObject({
      events: [{ type: 'unreadable-potassium' }],
      faults: [expect.stringMatching(/^Observation\.effectiveDateTime: .*too coarse/)],
    });
  });

  test('a comparator is a bound, and an absent value is no event', () => {
    const bounded = observation({ valueQuantity: { value: 6.5, comparator: '>=' } });
    expect(fhir(bounded).events).toMatchObject([{ value: { number: 6.5, bound: 'at_least' } }]);
    const absent = observation({ valueQuantity: undefined, dataAbsentReason: { text: 'Not performed' } });
    expect(fhir(absent)).toMatchObject({ events: [], faults: [] });
  });

  test('a potassium in a form that is not known is refused, not passed over', () => {
    const ratio = observation({ valueQuantity: undefined, valueRatio: { numerator: { value: 6.5 } } });
    expect(fhir(ratio)).toMatchObject({ events: [{ type: 'unreadable-potassium' }], faults: [expect.any(String)] });
  });

  test("a local code's specimen tells urine from blood", () => {
    const code = { coding: [{ system: 'urn:lab', code: '77', display: 'Potassium' }] };
    const contained = [{ resourceType: 'Specimen', id: 's', type: { text: 'Urine' } }];
    expect(types(fhir(observation({ code })).events)).toEqual(['potassium']);
    expect(types(fhir(observation({ code, contained, specimen: { reference: '#s' } })).events)).toEqual([
      'urine-potassium',
    ]);
  });

  test("MIMIC's results go by item id, never by label", () => {
    const system = 'http://mimic.mit.edu/fhir/mimic/CodeSystem/mimic-d-labitems';
    const typeOf = (code) =>
      fhir(observation({ code: { coding: [{ system, code, display: 'Potassium' }] } })).events[0].type;
    expect(['50971', '50833'].map(typeOf)).toEqual(['potassium', 'mimic/50833']);
  });

  test("a panel's contained members are read", () => {
    const members = { contained: [observation()], hasMember: [{ reference: '#o1' }] };
    const panel = observation({ id: 'p', code: loinc('24326-1'), valueQuantity: undefined, ...members });
    expect(fhir(panel).events).toMatchObject([{ type: 'potassium', id: 'Observation/p#o1' }]);
  });

  test("a result without a time has its report's, whether it is listed or contained", () => {
    const result = observation({ effectiveDateTime: undefined });
    const report = { resourceType: 'DiagnosticReport', id: 'r', effectiveDateTime: '2024-03-01T08:00:00Z' };
    const listed = bundle({ resource: { ...report, result: [{ reference: 'Observation/o1' }] } }, { resource: result });
    for (const resource of [listed, { ...report, contained: [result] }]) {
      expect(fhir(resource).events).toMatchObject([{ type: 'potassium', time: at('08:00') }]);
    }
  });
});

describe('subjects', () => {
  const about = (subject) => observation({ subject });

  test('a urn:uuid is resolved within the Bundle, which gives one message', () => {
    const entries = [{ resource: about({ reference: 'urn:uuid:a' }) }, { fullUrl: 'urn:uuid:a', resource: patient }];
    const { messages } = fhir(bundle(...entries));
    expect(messages.map(({ patient, events }) => [patient, ...types(events)])).toEqual([
      ['100', 'potassium', 'birth', 'sex'],
    ]);
    expect(fhir(bundle(entries[0])).faults).toEqual([expect.stringMatching(/^Bundle\.entry\[0\]\.resource\.subject/)]);
  });

  test.each([
    [{ reference: 'https://example.org/fhir/Patient/7/_history/2' }, '7'],
    [{ reference: 'Patient?identifier=urn:north|7' }, 'urn:north:7'],
    [{ identifier: { system: 'urn:south', value: '7' } }, 'urn:south:7'],
    [{ reference: 'Group/7' }, undefined],
  ])('%j is %s', (subject, name) => expect(fhir(about(subject)).messages[0]?.patient).toBe(name));

  test('a merge and a deletion are refused, and the rest of the Bundle is taken', () => {
    const merged = { ...patient, link: [{ type: 'replaced-by' }] };
    const { events, faults } = fhir(
      bundle({ resource: merged }, { request: { method: 'DELETE' } }, { resource: observation() }),
    );
    expect(faults).toEqual([expect.stringContaining('merge'), expect.stringContaining('entered-in-error')]);
    expect(types(events)).toContain('potassium');
  });
});

describe('Encounter', () => {
  const start = '2024-03-01T03:00:00Z';
  const finished = { status: 'finished', period: { start: '2024-03-01T01:00:00Z', end: '2024-03-01T08:00:00Z' } };
  const dated = (clock) => ({ meta: { lastUpdated: `2024-03-01T${clock}:00Z` } });

  test('gives the admission, each place, the discharge and a death', () => {
    const location = [
      { location: { display: 'Ward 4' } },
      { location: { display: 'Bed 2' }, physicalType: { coding: [{ code: 'bd' }] }, period: { start } },
      { location: { display: 'MICU' }, period: { start } },
      { location: { display: 'Theatre' }, status: 'planned' },
    ];
    const hospitalization = { dischargeDisposition: { coding: [{ code: 'exp' }] } };
    expect(standing(fhir(encounter({ ...finished, location, hospitalization })))).toMatchObject([
      { type: 'admission', stay: 'V1', time: at('01:00') },
      { value: { category: 'Ward 4' }, time: at('01:00') },
      { value: { category: 'MICU', text: 'Bed 2' }, time: at('03:00') },
      { type: 'death', time: at('08:00') },
      { type: 'discharge', time: at('08:00') },
    ]);
  });

  test('after a visit elsewhere, the patient is back in the place that stayed open', () => {
    const location = [
      { location: { display: 'MICU' }, period: { start } },
      { location: { display: 'Radiology' }, period: { start: '2024-03-01T04:00:00Z', end: '2024-03-01T05:00:00Z' } },
    ];
    expect(standing(fhir(encounter({ location }))).at(-1)).toMatchObject({
      time: at('05:00'),
      value: { category: 'MICU' },
    });
  });

  test('that place needs no start, and a visit within a visit is no move on', () => {
    const place = (display, ...clocks) => {
      const [start, end] = clocks.map((clock) => `2024-03-01T${clock}:00Z`);
      return { location: { display }, period: { start, end } };
    };
    const radiology = place('Radiology', '04:00', '04:30');
    for (const location of [
      [place('MICU'), radiology],
      [place('MICU', '02:00'), place('Theatre', '03:00', '07:00'), radiology],
    ])
      expect(standing(fhir(encounter({ location }))).at(-1).value.category).toBe('MICU');
    const location = [place('General Hospital'), place('Ward 3', '02:00', '07:00')];
    expect(standing(fhir(encounter({ location }))).at(-1).value.category).toBe('Ward 3');
  });

  test.each([
    ['AMB', 'outpatient'],
    ['EMER', null],
    ['IMP', null],
  ])('the class %s gives an admission of the category %s', (code, category) => {
    expect(fhir(encounter({ class: { code } })).events[0]).toMatchObject({ type: 'admission', value: { category } });
  });

  test('a change of bed stays within the ward', () => {
    const bed = {
      location: { display: 'Bed 2' },
      physicalType: { coding: [{ code: 'bd' }] },
      period: { start: '2024-03-01T05:00:00Z' },
    };
    const location = [{ location: { display: 'MICU' }, period: { start } }, bed];
    expect(standing(fhir(encounter({ location }))).at(-1).value).toMatchObject({ category: 'MICU', text: 'Bed 2' });
  });

  test('a move on is no return to the hospital as a whole, nor to a place that was never closed', () => {
    const place = (display, ...hours) => {
      const [from, to] = hours.map((hour) => `2024-03-01T0${hour}:00:00Z`);
      return { location: { display }, period: { start: from, end: to } };
    };
    const location = [place('MICU', 4), place('ER', 2, 4), place('Triage', 1), place('St Mary')];
    expect(standing(fhir(encounter({ location }))).filter(({ time }) => time === at('04:00'))).toMatchObject([
      { value: { category: 'MICU' } },
    ]);
    const versions = [
      fhir(encounter({ location: [place('MICU', 1), place('Theatre', 4, 6)], ...dated('07:00') })),
      fhir(encounter({ location: [place('MICU', 1), place('Theatre', 4, 5), place('Ward', 5)], ...dated('08:00') })),
    ];
    expect(standing(...versions).at(-1).value.category).toBe('Ward');
  });

  test('a part of an encounter adds its place to the whole, and does not end it', () => {
    const part = { id: 'icu', partOf: { reference: 'Encounter/V1' }, location: [{ location: { display: 'ICU' } }] };
    expect(fhir(encounter({ ...finished, ...part })).events).toMatchObject([{ type: 'location', stay: 'V1' }]);
  });

  test('the latest version stands, in either order', () => {
    const left = fhir(encounter({ ...finished, ...dated('08:00') }));
    for (const [fields, expected] of [
      [dated('02:00'), ['admission', 'discharge']],
      [{}, ['admission', 'discharge']],
      [dated('09:00'), ['admission']],
      [{ status: 'entered-in-error', ...dated('09:00') }, []],
    ]) {
      const other = fhir(encounter(fields));
      expect([types(standing(left, other)), types(standing(other, left))]).toEqual([expected, expected]);
    }
  });
});

test('a drug is a type of its own, true once it has been given', () => {
  const given = {
    resourceType: 'MedicationAdministration',
    id: 'm',
    status: 'completed',
    subject: { reference: 'Patient/100' },
    medicationCodeableConcept: { text: 'Potassium' },
    effectivePeriod: { start: '2024-03-01T08:00:00Z', end: '2024-03-01T09:00:00Z' },
    dosage: { dose: { value: 20, unit: 'mmol' } },
  };
  expect(fhir(given).events).toMatchObject([{ type: 'drug/Potassium', time: at('09:00'), value: { number: 20 } }]);
  expect(standing(fhir(given), fhir({ ...given, status: 'entered-in-error' }))).toEqual([]);
});

test.each(['observation', 'OBSERVATION', 'Observation.'])('the type %s is refused, not skipped', (resourceType) => {
  expect(fhir(observation({ resourceType })).faults).toEqual([expect.stringContaining('spelling')]);
});

test('JSON past the limits is refused, and brackets in text are not nesting', () => {
  expect(parseResource(JSON.stringify(Array(200_001).fill(0)))).toMatch(/200000 items/);
  expect(parseResource('['.repeat(200))).toMatch(/nested/);
  expect(parseResource(JSON.stringify({ ...patient, text: '\\"[{'.repeat(200) }))).toMatchObject(patient);
});

test('no member of any type makes the reader throw, give an unchecked event, or lose the result beside it', () => {
  const location = [{ location: { display: 'ICU' }, period: { start: '2024-03-01T03:00:00Z' } }];
  const samples = [observation({ note: [{ text: 'a' }] }), panel({ component }), patient, encounter({ location })];
  const { subject } = observation();
  samples.push(
    { resourceType: 'Condition', id: 'c', subject, code: { text: 'Cancer' }, recordedDate: '2024-03-01' },
    {
      resourceType: 'Appointment',
      id: 'a',
      status: 'booked',
      start: '2024-03-05T08:00:00Z',
      serviceType: [{ text: 'Gastrectomy' }],
      participant: [{ actor: subject }],
    },
    {
      resourceType: 'DocumentReference',
      id: 'd',
      subject,
      type: { text: 'Admission note' },
      content: [{ attachment: { contentType: 'text/plain', data: btoa('CC: pain') } }],
    },
  );
  const paths = (value) =>
    typeof value !== 'object'
      ? []
      : Object.keys(value).flatMap((key) => [[key], ...paths(value[key]).map((rest) => [key, ...rest])]);
  const damaged = fc
    .constantFrom(...samples)
    .chain((sample) => fc.tuple(fc.constant(sample), fc.constantFrom(...paths(sample))));
  holds(
    fc.property(damaged, fc.jsonValue({ maxDepth: 2 }), ([sample, path], junk) => {
      const resource = JSON.parse(JSON.stringify(sample));
      path.slice(0, -1).reduce((parent, key) => parent[key], resource)[path.at(-1)] = junk;
      const { messages, events } = fhir(bundle({ resource }, { resource: observation({ id: 'good' }) }));
      for (const message of messages) expect(checkMessage(message, () => {})).toEqual(message);
      expect(events).toContainEqual(expect.objectContaining({ id: 'good', type: 'potassium' }));
    }),
    { seed: 5, numRuns: 2000 },
  );
});
