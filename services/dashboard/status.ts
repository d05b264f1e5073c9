import type { Status } from '../../shared/client/api';
import { DAY_MS, SECOND_MS } from '../../shared/time';
import { clinicalNow, type DashboardOptions } from './options';
import { isUrgent, type View } from './view';
import type { Webhook } from './webhook';
import type { WorkerWatch } from './worker-watch';

const WORKER_FAULTS = {
  stalled: (name: string) => `have stopped: the ${name} worker is stalled.`,
  behind: (name: string) => `are late: the ${name} worker is behind.`,
  unknown: (name: string) => `may have stopped: the ${name} worker cannot be checked.`,
};

/** The dashboard's own faults, which also make the process not ready. */
export function ownProblems({ feeds, store }: View, { stallSeconds }: DashboardOptions, now: number): string[] {
  const isCutOff = feeds.some(({ answeredAt }) => now - answeredAt > stallSeconds * SECOND_MS);
  return [
    ...(isCutOff ? ['The dashboard cannot read the topics, so new alerts are not shown.'] : []),
    ...(store.failure ? [`The dashboard cannot write to its folder: ${store.failure}`] : []),
  ];
}

/** Everything that could make a quiet board untrue. */
export function statusOf(
  view: View,
  watches: WorkerWatch[],
  webhooks: Webhook[],
  notices: string[],
  options: DashboardOptions,
): Status {
  const now = Date.now();
  const problems = ownProblems(view, options, now);
  const shown = view.feeds.filter(({ topic }) => topic === 'risk-scores' || isUrgent(topic));
  const isBehind = shown.some((feed) => !feed.hasCaughtUp || now - feed.currentAt > options.stallSeconds * SECOND_MS);
  if (isBehind && problems.length === 0) problems.push('The dashboard is catching up, so what it shows is incomplete.');
  if (shown.some(({ skippedAt }) => now - skippedAt < DAY_MS)) {
    problems.push('Alerts may be missing: records were deleted from the log before the dashboard read them.');
  }
  if (now - view.unreadableAt < DAY_MS) problems.push('An alert or a score of the last 24 hours could not be read.');

  problems.push(...notices.map((notice) => `The service ${notice}.`));
  const workers = watches.flatMap((watch) => {
    const worker = watch.summary(now);
    // A stage that follows a model's has nothing to read until that has assessed someone.
    if (worker.state === 'off') return watch.stage.input === 'clinical-events' ? worker : [];
    if (worker.state !== 'working') problems.push(`${watch.stage.gives} ${WORKER_FAULTS[worker.state](worker.name)}`);
    return worker;
  });

  const feeds = view.quietFeeds.summary(now);
  const [any, ...kinds] = feeds;
  if (any.quiet) problems.push(any.last ? 'The feed is quiet: no data is coming in.' : 'No data has come in yet.');
  else for (const { name, quiet } of kinds) if (quiet) problems.push(`${name} are not coming in.`);

  const receivers = webhooks.map((webhook) => webhook.summary());
  for (const { name, failure } of receivers) if (failure) problems.push(`Notifications are not reaching ${name}.`);

  return {
    now: new Date(clinicalNow(options)).toISOString(),
    mode: options.syntheticClock ? 'demo' : options.shadow ? 'shadow' : 'live',
    staleMinutes: options.staleMinutes,
    problems,
    workers,
    feeds,
    deadLetters: view.letters.summary(now),
    webhooks: receivers,
  };
}
