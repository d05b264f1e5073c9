#!/usr/bin/env node
import { Command } from 'commander';
import { UserError } from '../../shared/errors';
import { addDeadLetters } from './commands/dead-letters';
import { addDemo } from './commands/demo';
import { addInspect } from './commands/inspect';
import { addServe } from './commands/serve';
import { addTail } from './commands/tail';
import { addPredict } from './commands/predict';
import { addReplay } from './commands/replay';
import { addEvaluate } from './commands/evaluate';
import { addTrain } from './commands/train';
import { acceptSettings } from './settings';

const program = new Command('vitalgate').description(
  "Turns a hospital's event feeds into few, timely alerts. Research software, and no approved medical device.",
);

// Each command declares its options here and imports its work only when it runs, which keeps --help quick.
addDemo(program);
addServe(program);
addTail(program);
addInspect(program);
addReplay(program);
addDeadLetters(program);
addEvaluate(program);
addTrain(program);
addPredict(program);
acceptSettings(program);

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit(0);
});

program.parseAsync().catch((error: unknown) => {
  const fromSystem = error instanceof Error && 'syscall' in error;
  console.error(error instanceof UserError || fromSystem ? `vitalgate: ${error.message}` : error);
  process.exit(1);
});
