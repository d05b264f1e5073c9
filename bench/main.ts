import { Argument, Command } from 'commander';
import { existsSync } from 'node:fs';
import { cpus } from 'node:os';
import { resolve } from 'node:path';

interface Benchmark {
  run(data: string): Promise<void>;
}

const BENCHMARKS: Record<string, () => Promise<Benchmark>> = {
  recurrence: () => import('./recurrence'),
  training: () => import('./training'),
  accuracy: () => import('./accuracy'),
  paper: () => import('./paper'),
  encoder: () => import('./encoder'),
  postop: () => import('./postop'),
  'postop-speed': async () => ({ run: (await import('./postop')).speed }),
  screening: () => import('./screening'),
  triage: () => import('./triage'),
  'triage-heads': async () => ({ run: (await import('./triage')).heads }),
  replay: () => import('./replay'),
  mimic: () => import('./mimic'),
  extremes: () => import('./extremes'),
  commands: () => import('./scale/commands'),
  'text-commands': () => import('./scale/text-commands'),
  live: () => import('./scale/live'),
  limits: () => import('./limits/limits'),
  kafka: () => import('./kafka'),
  'kafka-latency': () => import('./kafka-latency'),
  sizing: () => import('./sizing'),
  board: () => import('./board'),
  mllp: () => import('./mllp'),
};

const program = new Command('npm run bench --')
  .addArgument(new Argument('[names...]', 'the benchmarks to run (default: all)').choices(Object.keys(BENCHMARKS)))
  .option('--data <dir>', 'the folder of public data sets that docs/figures.md describes', '../shared/data')
  .action(async (names: string[], { data }: { data: string }) => {
    if (!existsSync(data)) program.error(`There is no ${data}. Name the folder of data sets with --data.`);
    console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.versions.node}`);
    for (const name of names.length > 0 ? names : Object.keys(BENCHMARKS)) {
      console.log(`\n## ${name}\n`);
      await (await BENCHMARKS[name]()).run(resolve(data));
    }
  });

void program.parseAsync();
