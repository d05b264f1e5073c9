import { Hl7Message } from '@medplum/core';
import { Hl7Client } from '@medplum/hl7';
import { freePorts } from '../../infra/servers';
import { msh, obr, obx, pid } from '../feeds';
import { connect, LOGS, read, until } from '../logs';
import { launchServe } from './live';

test.each(Object.keys(LOGS))(
  "on the %s log, no message that Medplum's client saw acknowledged is lost",
  async (kind) => {
    const [mllpPort] = await freePorts(1);
    const log = await LOGS[kind]();
    const acknowledged = [];
    let sent = 0;

    /** Sends until the connection fails, and so is always in the middle of a message when the server dies. */
    async function send(patient) {
      const client = new Hl7Client({ host: '127.0.0.1', port: mllpPort });
      client.addEventListener('error', () => {});
      const connection = await client.connect();
      const closed = new Promise((resolve) => connection.socket.on('close', () => resolve(null)));
      for (;;) {
        const id = String(sent++);
        const message = Hl7Message.parse(
          [msh({ 10: id }), pid({ 3: patient }), obr({ 3: id }), obx({ 5: '4' })].join('\r'),
        );
        const ack = await Promise.race([connection.sendAndWait(message).catch(() => null), closed]);
        if (ack === null) return;
        expect(ack.getSegment('MSA').toString()).toBe(`MSA|AA|${id}`);
        acknowledged.push(id);
      }
    }

    for (let round = 1; round <= 3; round++) {
      // On Kafka, stages that were killed would keep the next ones waiting for their partitions.
      const server = launchServe({ ...log, mllpPort }, ...(kind === 'kafka' ? ['ingest'] : []));
      await server.url();
      const senders = ['a', 'b', 'c', 'd'].map(send);
      const enough = acknowledged.length + 150;
      await until(() => acknowledged.length >= enough);
      await server.end('SIGKILL');
      await Promise.all(senders);
    }

    const stored = await read(await connect(log), 'clinical-events');
    const ids = new Set(stored.map(({ events }) => events[0].id.split('|')[0]));
    expect(acknowledged.filter((id) => !ids.has(id))).toEqual([]);
  },
);
