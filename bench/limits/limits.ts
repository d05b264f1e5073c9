import { table } from '../../shared/table';
import { type Caps, withFolder } from '../command';
import { tryFeeds } from './feeds';
import { tryFiles } from './files';
import { tryKafka } from './kafka';

const CAPS: Caps = { heapMegabytes: 2048, seconds: 60 };

export interface Outcome {
  what: string;
  answer: string;
  seconds: number;
  megabytes: number;
}

/** Input at each stated limit and past it, under a cap on the heap and on time. It needs no data. */
export async function run(): Promise<void> {
  for (const attempt of [tryFeeds, tryFiles, tryKafka]) {
    const outcomes = await withFolder((folder) => attempt(folder, CAPS));
    const rows = outcomes.map(({ what, answer, seconds, megabytes }) => [
      what,
      answer,
      seconds.toFixed(1),
      megabytes.toFixed(0),
    ]);
    console.log(`${table([['Input', 'Answer', 'Seconds', 'MB'], ...rows])}\n`);
  }
}
