import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { Webhook } from 'standardwebhooks';
import { Ward } from '../../../services/dashboard/ward';
import { Client } from '../../../shared/client';
import { notification } from '../../../shared/client/api';
import { clinicalEvent } from '../../../shared/events/event';
import { afterTest, temporaryFolder, until } from '../../logs';

let last = 0;

/** A message of now, and later than any before it. */
export function message(patient, events, known = (last = Math.max(last + 1, Date.now()))) {
  return { patient, known, events: events.map(([type, value, details]) => clinicalEvent(type, value, known, details)) };
}

export const potassium = (patient, number, known?) => message(patient, [['potassium', { number }]], known);

export function admission(patient, unit, bed = '1', stay = `${patient} stay`) {
  return message(patient, [
    ['admission', {}, { stay }],
    ['location', { category: unit, text: bed }, { stay }],
  ]);
}

export function emptyWard() {
  const rows = new Map();
  return new Ward({ rows, set: rows.set.bind(rows), delete: rows.delete.bind(rows) });
}

export function jsonFile(content) {
  const file = join(temporaryFolder(), 'settings.json');
  writeFileSync(file, JSON.stringify(content));
  return file;
}

/** Waits until the patient's row passes `check`. */
export function rowOf(server, patient, check = () => true) {
  return until(async () => {
    const [row] = (await new Client(server.url).snapshot({ patients: [patient] })).patients;
    return row && check(row) && row;
  });
}

export async function alertOf(server, patient, check = () => true) {
  return (await rowOf(server, patient, ({ alerts }) => alerts.some(check))).alerts.find(check);
}

/** A webhook's receiver, which checks each signature with the standard's own library. */
export async function receiver() {
  const secret = `whsec_${Buffer.alloc(32, 7).toString('base64')}`;
  const self = { status: 200, taken: [], refused: [] };
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray());
    const call = notification.parse(new Webhook(secret).verify(body, request.headers));
    (self.status === 200 ? self.taken : self.refused).push({
      ...call,
      id: request.headers['webhook-id'],
      path: request.url,
    });
    response.writeHead(self.status, { location: '/elsewhere' }).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => server.close().closeAllConnections());
  self.settings = { name: 'pager', url: `http://127.0.0.1:${server.address().port}/`, secret };
  self.calls = () => self.taken.map(({ alert, type }) => `${alert.patient} ${type}`);
  return self;
}
