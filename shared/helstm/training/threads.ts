import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { PACKAGE_ROOT } from '../../../schemas';
import type { Fitted, Job } from './fit';
import type { WorkerMessage } from './worker';

const WORKER = join(PACKAGE_ROOT, 'dist/shared/helstm/training/worker.js');

/** Trains each job's network on a thread of its own, `threads` at a time. The results do not depend on how many. */
export async function fitAll(
  jobs: Job[],
  threads: number,
  listen: (job: number, message: WorkerMessage) => void,
): Promise<Fitted[]> {
  const results: Fitted[] = [];
  let next = 0;
  async function work(): Promise<void> {
    for (let index = next++; index < jobs.length; index = next++) {
      const worker = new Worker(WORKER, { workerData: jobs[index] });
      results[index] = await new Promise<Fitted>((resolve, reject) => {
        worker.on('error', reject).on('message', (message: WorkerMessage) => {
          listen(index, message);
          if ('fitted' in message) resolve(message.fitted);
        });
      });
      await worker.terminate();
    }
  }
  await Promise.all(Array.from({ length: threads }, work));
  return results;
}
