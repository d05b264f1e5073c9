import { clinicalEvent } from '../../shared/events/event';
import { LOGS, publish, read } from '../logs';
import { flags, launch, START, startServe } from './live';

test.each(Object.keys(LOGS))(
  'on %s, bad messages are listed once, and the critical result behind them alerts',
  async (kind) => {
    const { redis, ...options } = await LOGS[kind]();
    const server = await startServe({ ...options, redis });
    const message = (patient, ...events) => ({
      patient,
      known: START,
      events: events.map(([type, value]) => clinicalEvent(type, value, START)),
    });

    await server.transport.publish('clinical-events', 'a', Buffer.from('{"not": "Avro"}'));
    await publish(server, [
      message('a', ['heart-rate', { number: 9999 }], ['potassium', { number: 6.4 }]),
      message('b', ['potassium', { number: 6.4, unit: 'furlongs' }]),
    ]);

    const alerts = await read(server, 'alerts.potassium', 2);
    expect(alerts.map(({ patient, severity }) => `${patient} ${severity}`).sort()).toEqual(['a critical', 'b warning']);
    // helstm and critical-results each refuse all three.
    await read(server, 'dead-letters', 6);
    const tail = launch('tail', 'dead-letters', '--from-beginning', '--exit-at-end', ...flags(options));
    expect(await tail.exited).toBe(0);
    const letters = tail.stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(letters).toHaveLength(3);
    expect(letters).toContainEqual(
      expect.objectContaining({ source: 'clinical-events', bytes: btoa('{"not": "Avro"}') }),
    );
    expect(letters).toContainEqual(
      expect.objectContaining({ patient: 'b', reason: expect.stringMatching(/unit.*furlongs/) }),
    );
  },
);
