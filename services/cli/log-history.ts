import { checkMessage, patientFault } from '../../shared/events/check';
import type { History, PatientHistory } from '../../shared/history/history';
import { sortByPatient } from '../../shared/history/sort/sorter';
import { follow } from '../../shared/runner/follow';
import { Undecodable } from '../../shared/wire/codec';
import type { LogOptions } from './log-options';
import { withLog } from './open-log';

/** What `serve` has taken in, as far back as `clinical-events` is kept. Its deaths and discharges give the outcomes. */
export function logHistory(options: LogOptions): History {
  const tally = { read: 0, used: 0, rejected: 0, skipped: {} };

  function patients(): AsyncIterable<PatientHistory> {
    return sortByPatient((sorter) =>
      withLog(options, 'read', (log) => {
        // Partitions are read side by side, and only one at a time may move events to disk.
        let sorting = Promise.resolve();
        return follow(log, 'clinical-events', { fromBeginning: true, exitAtEnd: true }, (records) => {
          return (sorting = sorting.then(() => {
            for (const record of records) {
              const isUsable = !(record instanceof Undecodable) && patientFault(record.patient) === null;
              if (isUsable) sorter.addMessage(checkMessage(record, () => undefined));
              tally.read++;
              tally[isUsable ? 'used' : 'rejected']++;
            }
            return sorter.pause();
          }));
        });
      }),
    );
  }
  return {
    name: 'the live log',
    files: () => [],
    format: 'live log',
    credit: null,
    tally,
    notes: new Set(),
    labels: new Map(),
    patients,
  };
}
