import { openWire } from '../../../shared/wire/open';
import { patientOrder } from '../../../shared/wire/patient-order';
import { batchOf, MESSAGE } from './samples';

let codec;
const encode = (patient) => codec.encode({ ...MESSAGE, patient });

beforeAll(async () => (codec = (await openWire())['clinical-events']));

test("brings each patient's records together in their order, whatever their keys", () => {
  const patients = Array.from({ length: 600 }, (_, index) => ['a', 'Zoë', ''][index % 3]);
  const order = [...patientOrder(codec, batchOf(...patients.map(encode)), 599)];
  const groups = [...new Set(order.map((index) => patients[index]))];
  const indices = [...Array(599).keys()];
  expect(order).toEqual(groups.flatMap((patient) => indices.filter((index) => patients[index] === patient)));
});

test("keeps the log's order where a record's patient is not plain to see", () => {
  for (const odd of [Buffer.from('not Avro'), encode('x'.repeat(64))]) {
    expect([...patientOrder(codec, batchOf(encode('a'), encode('b'), odd, encode('a')), 4)]).toEqual([0, 1, 2, 3]);
  }
});
