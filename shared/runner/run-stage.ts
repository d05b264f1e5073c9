import type { RunnerContext, Service } from '../service';
import type { Stage } from '../stage/stage';
import { SECOND_MS } from '../time';
import type { Claim } from '../transport/transport';
import { StageHealth } from './health';
import { reportingOutages, STAND_IN_BYTES, StandInStore, StoreDown } from './store-outage';
import { type RunnerOptions, Worker } from './worker';

const STORE_POLL_MS = SECOND_MS;

/** Runs a stage on every partition that its group hands to this process. */
export function runStage(stage: Stage, context: RunnerContext, options: RunnerOptions): Service {
  const { transport } = context;
  const health = new StageHealth(stage, context);

  async function work(claim: Claim): Promise<void> {
    const log = context.log.child({ partition: claim.partition });
    const progress = health.watch(claim.partition);
    const workerWith = (changes: Partial<Claim>): Worker => {
      const { partition, revoked, committed, outputEnd, input, output, store } = claim;
      const whole = {
        partition,
        revoked,
        committed,
        outputEnd,
        input,
        output,
        store,
        commit: claim.commit.bind(claim),
      };
      return new Worker(stage, { ...whole, ...changes }, context, options, progress, log);
    };

    const worker = workerWith({ store: reportingOutages(claim.store) });
    try {
      await worker.run();
    } catch (error) {
      if (!(error instanceof StoreDown) || claim.revoked.aborted || (await transport.isReady())) throw error;

      // The log holds the truth, so alerts need not wait for the store. Once it is back, the next claim catches it up.
      log.warn(`${error.message}; going on from the log alone`);
      const storeBack = new AbortController();
      const standIn = workerWith({
        ...(await worker.outcome()),
        store: new StandInStore(STAND_IN_BYTES / transport.partitions),
        revoked: AbortSignal.any([claim.revoked, storeBack.signal]),
      });
      const poll = setInterval(() => {
        void transport.isReady().then((ready) => {
          if (ready) storeBack.abort();
        });
      }, STORE_POLL_MS);
      await standIn.run().finally(() => clearInterval(poll));
      throw error;
    }
  }

  const membership = transport.join(stage, async (claim) => {
    try {
      await work(claim);
    } catch (error) {
      if (!claim.revoked.aborted) health.failed(claim.partition);
      throw error;
    } finally {
      health.release(claim.partition);
    }
  });

  return {
    problems: () => (membership.isJoined() ? health.problems() : [`${stage.name} has not joined its group`]),
    stop: () => membership.leave(),
  };
}
