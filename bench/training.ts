import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EVENT_FLOATS } from '../shared/helstm/layout';
import { dimensionsOf } from '../shared/helstm/model';
import { Batcher } from '../shared/helstm/training/batch';
import type { Job } from '../shared/helstm/training/fit';
import { DEFAULT_RECIPE } from '../shared/helstm/training/recipe';
import { fitAll } from '../shared/helstm/training/threads';
import { Vocabulary } from '../shared/helstm/vocabulary';
import { Random } from '../shared/random';
import { table } from '../shared/table';
import { physionetCorpus } from './corpus';
import { BENCH_CACHE, runPeer } from './python';

const PEER_FOLDER = join(BENCH_CACHE, 'jax-cell');

/** An epoch over sets A and B with the default recipe, beside the same cell in JAX, on one core and on two. */
export async function run(data: string): Promise<void> {
  const recipe = DEFAULT_RECIPE;
  const { corpus, census } = await physionetCorpus(data, ['a', 'b']);
  const job: Job = {
    corpusFile: corpus.file,
    kinds: census.kinds,
    inputs: census.inputs(recipe.leastStays, recipe.mostInputs),
    recipe,
    seed: 1,
    training: corpus.examples,
    validation: [],
    lastEpoch: 2,
  };
  const events = writePeerJob(job);

  const allowed = allowedCores();
  const rows = [['Cores', 'Networks at once', 'Vitalgate, s an epoch', 'JAX, s an epoch', 'Times as fast']];
  let sampled = 0;
  for (const cores of [1, 2].filter((count) => count <= allowed.length)) {
    pinTo(allowed.slice(0, cores));
    const ours = await secondEpochSeconds(job, cores);
    // One JAX network can use both cores, and one of ours cannot, so JAX gets the better of the two ways.
    const peers = [...new Set([1, cores])].map((copies) => {
      const peer = runPeer('jax_cell.py', ['jax'], [PEER_FOLDER, copies]) as Record<'seconds' | 'batches', number>;
      sampled = peer.batches;
      return { copies, seconds: peer.seconds / copies };
    });
    const [{ copies, seconds }] = peers.sort((a, b) => a.seconds - b.seconds);
    const figures = [ours, seconds, seconds / ours].map((figure) => figure.toFixed(1));
    rows.push([String(cores), `${cores}, and JAX ${copies}`, ...figures]);
  }
  pinTo(allowed);
  corpus.close();

  console.log(table(rows));
  console.log(
    `\n${events.toLocaleString('en')} events, ${recipe.neurons} neurons, ${recipe.batchStays} stays a batch. ` +
      'With two networks at once, the time is halved. Ours is a whole second epoch, with the building of batches and ' +
      `the full readout. JAX's is the cell and a linear readout on ${sampled} ready batches, scaled by events.`,
  );
}

/** The slowest network's second epoch, shared among the networks. The first warms the compiler up. */
async function secondEpochSeconds(job: Job, networks: number): Promise<number> {
  const seconds: number[] = [];
  const jobs = Array.from({ length: networks }, (_, index) => ({ ...job, seed: job.seed + index }));
  await fitAll(jobs, networks, (index, message) => {
    if ('report' in message) seconds[index] = message.report.seconds;
  });
  return Math.max(...seconds) / networks;
}

/** Writes an epoch's events, less those that training drops at random, and returns how many there are. */
function writePeerJob({ corpusFile, kinds, inputs, recipe, training }: Job): number {
  const dimensions = dimensionsOf({ form: recipe, inputs });
  const stays = training.map((example) => ({ example, queries: [{ hours: Infinity, died: null, potassium: null }] }));
  const batcher = new Batcher(corpusFile, kinds, new Vocabulary(inputs), dimensions);
  const { sequences } = batcher.build(stays, { ...recipe, random: new Random(1) });
  const lengths = sequences.map(({ events }) => events.length / EVENT_FLOATS);
  const bytes = sequences.map(({ events }) => Buffer.from(events.buffer, events.byteOffset, events.byteLength));
  mkdirSync(PEER_FOLDER, { recursive: true });
  writeFileSync(join(PEER_FOLDER, 'events.f32'), Buffer.concat(bytes));
  writeFileSync(join(PEER_FOLDER, 'job.json'), JSON.stringify({ ...recipe, inputs: inputs.length, lengths }));
  return lengths.reduce((sum, length) => sum + length);
}

function allowedCores(): number[] {
  const answer = execFileSync('taskset', ['--pid', String(process.pid)], { encoding: 'utf8' });
  const bits = BigInt(`0x${answer.slice(answer.lastIndexOf(' ')).trim()}`).toString(2);
  return Array.from(bits)
    .reverse()
    .flatMap((bit, core) => (bit === '1' ? core : []));
}

/** Later threads and child processes inherit the cores. */
function pinTo(cores: number[]): void {
  execFileSync('taskset', ['--all-tasks', '--pid', '--cpu-list', cores.join(','), String(process.pid)]);
}
