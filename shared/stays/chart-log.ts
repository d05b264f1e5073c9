import { readSchema } from '../../schemas';
import type { ClinicalEvent } from '../../schemas/records';
import { clinicalEvent } from '../events/event';
import { storedFormat } from '../stage/stored-format';
import type { Chart } from './chart';
import type { Version } from './versions';

/** What one save appends. Bare events, in columns, take about 11 bytes each. */
interface Chunk {
  types: string[];
  typeIndices: number[];
  timeSteps: number[];
  numbers: number[];
  others: Version[];
}

const eventSchema = (readSchema('clinical-message').fields[2].type as { items: object }).items;

const chunks = storedFormat<Chunk>('history', 1, [
  { name: 'types', type: { type: 'array', items: 'string' } },
  { name: 'typeIndices', type: { type: 'array', items: 'int' } },
  { name: 'timeSteps', type: { type: 'array', items: 'long' } },
  { name: 'numbers', type: { type: 'array', items: 'double' } },
  {
    name: 'others',
    type: {
      type: 'array',
      items: {
        type: 'record',
        name: 'Version',
        fields: [
          { name: 'event', type: eventSchema },
          { name: 'known', type: 'double' },
        ],
      },
    },
  },
]);

/** The bytes to append to a log for what the charts have taken since they were last saved. */
export function saveCharts(...charts: Chart[]): Buffer {
  const chunk: Chunk = { types: [], typeIndices: [], timeSteps: [], numbers: [], others: [] };
  const indices = new Map<string, number>();
  let time = 0;
  for (const chart of charts) {
    const { firstRow, versions } = chart.takeUnsaved();
    const { times, numbers, entries } = chart.timeline;
    for (const version of versions) chunk.others.push(version);
    for (let row = firstRow; row < times.length; row++) {
      if (chart.hasVersions(row)) continue;
      const entry = entries[row];
      if (typeof entry !== 'string') {
        chunk.others.push({ event: entry, known: 0 });
        continue;
      }
      let index = indices.get(entry);
      if (index === undefined) indices.set(entry, (index = chunk.types.push(entry) - 1));
      chunk.typeIndices.push(index);
      chunk.timeSteps.push(times[row] - time);
      chunk.numbers.push(numbers[row]);
      time = times[row];
    }
  }
  return chunk.numbers.length + chunk.others.length === 0 ? Buffer.alloc(0) : chunks.encode(chunk);
}

/** Hands each event of a log to `add`. A chunk's come in time order, so that a timeline has few rows to shift. */
export function readLog(log: Buffer, add: (event: ClinicalEvent, known: number) => void): void {
  for (const { types, typeIndices, timeSteps, numbers, others } of chunks.decodeAll(log)) {
    others.sort((a, b) => a.event.time - b.event.time);
    let next = 0;
    const addOthersThrough = (time: number): void => {
      for (; next < others.length && others[next].event.time <= time; next++)
        add(others[next].event, others[next].known);
    };
    let time = 0;
    numbers.forEach((number, row) => {
      addOthersThrough((time += timeSteps[row]));
      add(clinicalEvent(types[typeIndices[row]], { number }, time), 0);
    });
    addOthersThrough(Infinity);
  }
}
