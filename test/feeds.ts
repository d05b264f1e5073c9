import { connect } from 'node:net';
import { loadFeedSettings } from '../shared/feeds/settings';
import { readFhir } from '../shared/fhir/read';
import { readHl7 } from '../shared/hl7/read';
import { Chart } from '../shared/stays/chart';

export const RECEIVED = Date.UTC(2024, 2, 1, 12);
export const at = (clock) => Date.parse(`2024-03-01T${clock}Z`);

/** A segment from its fields by number. */
export function segment(name, fields) {
  const last = Math.max(...Object.keys(fields).map(Number));
  const first = name === 'MSH' ? 2 : 1;
  return [name, ...Array.from({ length: last - first + 1 }, (_, index) => fields[index + first] ?? '')].join('|');
}

export const msh = (fields = {}) =>
  segment('MSH', {
    2: '^~\\&',
    3: 'LAB',
    4: 'NORTH',
    7: '202403011000+0000',
    9: 'ORU^R01',
    10: '1',
    11: 'P',
    12: '2.5.1',
    ...fields,
  });
export const pid = (fields = {}) => segment('PID', { 3: '100', ...fields });
export const obr = (fields = {}) => segment('OBR', { 3: 'F1', 4: 'BMP^Basic panel', 7: '202403010900', ...fields });
export const obx = (fields = {}) =>
  segment('OBX', { 2: 'NM', 3: '2823-3^Potassium^LN', 5: '6.5', 6: 'mmol/L', 11: 'F', ...fields });
export const oru = (...results) => [msh(), pid(), obr(), ...results].join('\r');

export const observation = (fields = {}) => ({
  resourceType: 'Observation',
  id: 'o1',
  status: 'final',
  subject: { reference: 'Patient/100' },
  code: loinc('2823-3'),
  effectiveDateTime: '2024-03-01T09:00:00Z',
  valueQuantity: { value: 6.5, unit: 'mmol/L' },
  ...fields,
});
export const loinc = (code) => ({ coding: [{ system: 'http://loinc.org', code }] });
export const bundle = (...entry) => ({ resourceType: 'Bundle', type: 'collection', entry });

/** A reading, with its events in one list and its faults as text. */
export function summary({ messages, faults, skipped }) {
  const events = messages.flatMap((message) => message.events);
  return { messages, events, skipped, faults: faults.map(({ where, what }) => `${where}: ${what}`) };
}

export function hl7(message, options = {}, received = RECEIVED) {
  const bytes = Buffer.isBuffer(message) ? message : Buffer.from([message].flat().join('\r'));
  return summary(readHl7(bytes, loadFeedSettings(options), received));
}

export const fhir = (resource, options = {}) => summary(readFhir(resource, loadFeedSettings(options), RECEIVED));

/** The events that stand after these readings have arrived in turn. */
export function standing(...readings) {
  const chart = new Chart();
  readings.forEach(({ events }, index) => events.forEach((event) => chart.add(event, RECEIVED + index)));
  return chart.timeline.events();
}

export const numbers = (events) => events.map(({ value }) => value.number);

/** A bare connection that keeps the ACKs that it gets. */
export function sender(port, open = connect, options = {}) {
  const socket = open({ port, host: '127.0.0.1', ...options });
  let text = '';
  socket.on('data', (chunk) => (text += chunk.toString('latin1'))).on('error', () => {});
  const acks = () => text.split('\x1c\r').slice(0, -1);
  const codes = () => acks().map((ack) => /\rMSA\|(\w\w\|[^|\r]*)/.exec(ack)[1]);
  return { socket, acks, codes, closed: new Promise((resolve) => socket.on('close', resolve)) };
}
