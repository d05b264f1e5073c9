import { at, hl7, msh, numbers, obr, obx, oru, pid, standing } from '../../feeds';

const version = (sent, result, order = {}) => hl7([msh({ 7: `20240301${sent}+0000` }), pid(), obr(order), obx(result)]);
const typeOf = (...segments) => hl7([msh(), pid(), ...segments]).events[0].type;

describe('versions', () => {
  const final = version('1000', {});

  test.each([
    ['F replaces P', version('0930', { 5: '7', 11: 'P' }), [6.5]],
    ['C replaces F', version('1030', { 5: '4.5', 11: 'C' }), [4.5]],
    ['a correction to nothing withdraws', version('1030', { 5: '""', 11: 'C' }), []],
    ['D withdraws', version('1030', { 5: '', 11: 'D' }), []],
    ['W withdraws', version('1030', { 11: 'W' }), []],
    ['X withdraws', version('1030', { 5: '', 6: '', 11: 'X' }), []],
    ["the order's status stands in for the result's", version('1030', { 11: '' }, { 25: 'X' }), []],
    ['a resend is applied once', final, [6.5]],
    ['another order is another result', version('1030', { 5: '7' }, { 3: 'F2' }), [6.5, 7]],
    ['another sub-id is another result', version('1030', { 4: '2', 5: '7' }), [6.5, 7]],
    ['another code is another result', version('1030', { 3: '6298-4', 5: '7' }), [6.5, 7]],
    [
      'another time under a standing order is another result',
      version('1030', { 5: '7', 14: '202403011020' }),
      [6.5, 7],
    ],
  ])('%s, in either order', (_, other, expected) => {
    expect(other.faults).toEqual([]);
    expect([numbers(standing(final, other)), numbers(standing(other, final))]).toEqual([expected, expected]);
  });

  test.each([
    ['a specimen', {}, { 15: 'SER' }],
    ['an instance id', { 21: 'I1' }, {}],
  ])('with %s, a correction finds its original at another time', (_, result, order) => {
    const corrected = version('1030', { ...result, 5: '4.5', 11: 'C', 14: '202403011020' }, order);
    expect(numbers(standing(version('1000', { ...result, 14: '202403010950' }, order), corrected))).toEqual([4.5]);
  });

  test.each([
    ['I', { 11: 'I' }, {}],
    ['N', { 11: 'N' }, {}],
    ["the order's A", { 11: '' }, { 25: 'A' }],
    ['none', { 11: '' }, {}],
  ])('a placeholder with status %s gives way to a preliminary number', (_, result, order) => {
    const pending = version('0930', { ...result, 2: 'ST', 5: 'PENDING' }, order);
    expect(numbers(standing(pending, version('1000', { 11: 'P' })))).toEqual([6.5]);
  });

  test('repeats within one order are separate results', () => {
    expect(numbers(standing(hl7(oru(obx({ 5: '4' }), obx()))))).toEqual([4, 6.5]);
  });

  test('without an order number nothing is merged, and a correction says that its original stands', () => {
    const corrected = version('1030', { 5: '7', 11: 'C' }, { 3: '' });
    expect(numbers(standing(version('1000', {}, { 3: '' }), corrected))).toEqual([6.5, 7]);
    expect(corrected.faults).toEqual([expect.stringContaining('still stands')]);
  });

  test('a version is dated by OBR-22, else MSH-7, but never far ahead', () => {
    const issued = (reported) => version('1000', {}, { 22: reported }).events[0].issued;
    expect(['202403010945', '', '202503010945'].map(issued)).toEqual([at('09:45'), at('10:00'), null]);
  });
});

describe('values', () => {
  test.each([
    ['SN', '>^6.5', { number: 6.5, bound: 'above' }],
    ['NM', '>^6.5', { number: 6.5, bound: 'above' }],
    ['SN', '^6.5', { number: 6.5, bound: 'exact' }],
    ['SN', '<>^23', { number: null }],
    ['SN', '^3^-^5', { number: null }],
    ['SN', '^1^^2', { number: null }],
    ['NM', '4~6', { number: null }],
    ['CWE', '7^Hemolyzed^L', { number: null, text: 'Hemolyzed' }],
    ['TX', '6.5', { number: 6.5 }],
  ])('%s %s', (type, text, value) => {
    expect(hl7(oru(obx({ 2: type, 5: text }))).events).toMatchObject([{ value }]);
  });

  test.each([
    ['its specimen', {}, 'SPM|1|||SER|||||||||||||202403010600', '06:00'],
    ['an order whose specimen had come in', { 7: '202403010600', 14: '202403010620' }, '', '06:00'],
    ['OBX-14, where that is when it came in', { 7: '202403010600', 14: '202403010954' }, '', '09:54'],
    ['OBX-14, under a standing order', { 7: '202403010600', 15: 'SER' }, '', '09:54'],
  ])('an add-on is dated by %s', (_, order, specimen, time) => {
    const { events } = hl7([msh(), pid(), obr(order), obx({ 14: '202403010954' }), specimen]);
    expect(events).toMatchObject([{ type: 'potassium', time: at(time) }]);
  });

  test('words that are flagged as critical are an unreadable result', () => {
    const typeWith = (flag) => hl7(oru(obx({ 2: 'ST', 5: 'See note', 8: flag }))).events[0].type;
    expect(['H~HH', 'H', ''].map(typeWith)).toEqual(['unreadable-potassium', 'potassium', 'potassium']);
    expect(hl7(oru(obx({ 5: '', 8: 'LL' }))).events).toMatchObject([{ type: 'unreadable-potassium' }]);
  });

  test('one bad result does not cost the others', () => {
    const { events, faults } = hl7(
      oru(obx({ 3: '8867-4', 5: '9999', 6: '' }), obx({ 3: '' }), obx({ 3: 'X', 11: '?' }), obx()),
    );
    expect(events).toMatchObject([{ type: 'potassium' }]);
    expect(faults.map((fault) => fault.split(':')[0])).toEqual([
      'OBX-5 (result 1)',
      'OBX-3 (result 2)',
      'OBX-11 (result 3)',
    ]);
  });

  test("an order's notes go to its potassium, and a result's to that result", () => {
    const { events } = hl7(oru('NTE|1||Hemolyzed', obx(), 'NTE|1||Called', obx({ 3: '2951-2', 5: '140' })));
    expect(events.map(({ value }) => value.text)).toEqual(['Called\nHemolyzed', null]);
  });

  test('attachments, pending results and other message types are skipped by name', () => {
    const readings = [oru(obx({ 2: 'ED' })), oru(obx({ 5: '', 11: 'I' })), [msh({ 9: 'SIU^S12' })]].map((each) =>
      hl7(each),
    );
    expect(readings).toMatchObject(
      [/attachment/, /without a value/, /message type/].map((rule) => ({
        events: [],
        faults: [],
        skipped: expect.stringMatching(rule),
      })),
    );
  });
});

describe('codes', () => {
  test.each([
    ['1234^K+^L^2823-3^^LN', 'potassium'],
    ['1234^Potassium^L', 'potassium'],
    ['K', 'potassium'],
    ['K^Ketones^L', 'observation/K'],
    ['K^Potassium, urine^L', 'urine-potassium'],
    ['1234^Potassium chloride^L', '1234'],
    ['2829-0^Potassium^LN', '2829-0'],
    ['DISCHARGE^Wound discharge^L', 'observation/DISCHARGE'],
  ])('%s is %s', (code, type) => expect(typeOf(obr(), obx({ 3: code }))).toBe(type));

  test("a monitor's codes and units are known", () => {
    const result = obx({ 3: '150364^MDC_TEMP_BODY^MDC', 5: '98.6', 6: '266560^MDC_DIM_FAHR^MDC' });
    expect(hl7(oru(result)).events).toMatchObject([{ type: 'temperature', value: { number: 37 } }]);
  });

  test('the specimen, or the order, tells another fluid from blood', () => {
    const local = obx({ 3: 'K^Potassium^L' });
    expect(typeOf(obr(), local, 'SPM|1|||UR^Urine')).toBe('urine-potassium');
    expect(typeOf(obr({ 4: 'U1^Urine electrolytes' }), local)).toBe('urine-potassium');
    expect(typeOf(obr({ 4: 'UE^Na, K, Ur, Cr' }), local)).toBe('potassium');
    expect(typeOf(obr({ 15: 'CSF' }), local)).toBe('potassium (other fluid)');
    expect(typeOf(obr({ 4: 'F1^Fluids and electrolytes' }), local)).toBe('potassium');
    expect(typeOf(obr(), local, 'SPM|1|||UR', 'SPM|2|||SER')).toBe('potassium');
    expect(typeOf(obr(), obx(), 'SPM|1|||UR')).toBe('unreadable-potassium');
  });

  test('in an OUL^R22, a specimen comes before its orders', () => {
    const local = obx({ 3: 'K' });
    const { events } = hl7([
      msh({ 9: 'OUL^R22' }),
      pid(),
      'SPM|1|||SER',
      obr(),
      local,
      'SPM|2|||UR',
      obr({ 3: 'F2' }),
      local,
    ]);
    expect(events.map(({ type }) => type)).toEqual(['potassium', 'urine-potassium']);
  });
});

test.each([
  '51618-7',
  '29349-8',
  '77^Potassium Lvl',
  '77^Potassium ISE',
  '77^Potassium, Plasma (Heparin)',
  '77^血钾',
  '77^Potassium SerPl-sCnc',
  '77^POTASSIUM (POCT)',
  '77^Potassium, i-STAT',
  '77^Potassium Post-Dialysis',
  '1234-5^Potassium^L',
])('%s is potassium in blood', (code) => expect(typeOf(obr(), obx({ 3: code }))).toBe('potassium'));

test.each([
  ['77^Potassium, dialysis', ''],
  ['2821-7^Potassium^LN', ''],
  ['K', 'EFF^CRRT effluent'],
])('%s with the specimen "%s" is not', (code, specimen) => {
  expect(typeOf(obr(), obx({ 3: code }), `SPM|1|||${specimen}`)).not.toBe('potassium');
});
