// The thread that trains one network. threads.ts starts it.
import { parentPort, workerData } from 'node:worker_threads';
import { startBackend } from '../../tensorflow/backend';
import { type EpochReport, fit, type Fitted, type Job } from './fit';

export type WorkerMessage = { backend: string } | { done: number } | { report: EpochReport } | { fitted: Fitted };

const post = (message: WorkerMessage): void => parentPort?.postMessage(message);

void startBackend().then((backend) => {
  post({ backend });
  const fitted = fit(workerData as Job, { onBatch: (done) => post({ done }), onEpoch: (report) => post({ report }) });
  post({ fitted });
});
