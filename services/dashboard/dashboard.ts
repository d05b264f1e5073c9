import { setMaxListeners } from 'node:events';
import { Gauge } from 'prom-client';
import type { Status } from '../../shared/client/api';
import type { Service, ServiceContext } from '../../shared/service';
import { FLOW, ICU_STAGES, isTextService, TEXT_SERVICES, TEXT_STAGES } from '../../shared/stage/flow';
import { SECOND_MS } from '../../shared/time';
import { BoardUpdates } from './board-updates';
import { type Backlog, Notifier } from './notifier';
import type { DashboardOptions } from './options';
import { addPages } from './pages';
import { addRoutes } from './routes';
import { ownProblems, statusOf } from './status';
import { Store } from './store';
import { Streams } from './streams';
import { isUrgent, View } from './view';
import type { Queue } from './webhook';
import { readWebhookFile } from './webhook-file';
import { WorkerWatch } from './worker-watch';

/** Scores reach the boards at each tick. Alerts and answers go sooner, gathered for this long. */
const TICK_MS = SECOND_MS;
const URGENT_MS = 25;
const TICKS_A_CHECKPOINT = 5;
const TICKS_A_FORGETTING = 60;

/** One more subscriber to the topics, which shows them to people and calls them to alerts. */
export async function startDashboard(
  folder: string,
  options: DashboardOptions,
  context: ServiceContext,
): Promise<Service> {
  const { log, transport } = context;
  const settings = options.webhooks === undefined ? [] : readWebhookFile(options.webhooks);
  const store = await Store.open(folder);
  const view = new View(store, options, context);
  const { feeds, ward } = view;
  const outbox = store.table<Queue>('outbox');
  try {
    if ((await Promise.all(feeds.map((feed) => feed.recognisesLog()))).includes(false)) {
      log.warn('the stored board is of another log, and is rebuilt');
      store.clear();
    }
    await Promise.all(feeds.map((feed) => feed.open()));
  } catch (error) {
    await store.close();
    throw error;
  }

  const optional = TEXT_SERVICES.filter((name) => !options.without?.includes(name)).flatMap((name) => [
    ...TEXT_STAGES[name],
  ]);
  const watches = [...ICU_STAGES, ...optional].map(
    (stage) => new WorkerWatch(stage, feeds, transport, options.stallSeconds * SECOND_MS, !ICU_STAGES.includes(stage)),
  );
  const urgent = feeds.filter(({ topic }) => isUrgent(topic));
  const scores = feeds.filter(({ topic }) => topic === 'risk-scores');
  const [scorer] = watches.filter(({ stage }) => stage === FLOW.helstm);
  const backlog: Backlog = {
    hasCaughtUp: () => urgent.every(({ hasCaughtUp }) => hasCaughtUp),
    doneThrough(kind) {
      // No ICU alert waits for an encoder.
      const stages = isTextService(kind) ? TEXT_STAGES[kind] : ICU_STAGES;
      const awaited = watches.filter(({ stage }) => stages.includes(stage));
      return Math.min(...awaited.map(({ doneThrough }) => doneThrough), ...urgent.map(({ currentAt }) => currentAt));
    },
    placedThrough: () =>
      Math.min(scorer.doneThrough, ...scores.map(({ hasCaughtUp, currentAt }) => (hasCaughtUp ? currentAt : 0))),
  };
  const notifier = new Notifier(ward, backlog, options, { settings, outbox, log });
  const status = (): Status => statusOf(view, watches, notifier.webhooks, context.notices(), options);
  const streams = new Streams();
  const boards = new BoardUpdates(ward, status);
  addPages(context.http);
  addRoutes(context, { view, streams, boards, status, options });

  const gauge = (name: string, help: string, read: () => number): Gauge =>
    new Gauge({
      name: `vitalgate_dashboard_${name}`,
      help,
      registers: [context.metrics],
      collect() {
        this.set(read());
      },
    });
  gauge('subscribers', 'Open event streams and boards.', () => streams.open.size);
  gauge('problems', 'Problems that every page of the board shows.', () => status().problems.length);
  gauge('waiting_webhooks', 'Alerts whose notifications a webhook has not taken.', () => outbox.rows.size);

  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  let hasUrgentNews = false;
  let soon: NodeJS.Timeout | undefined;
  const following = feeds.map((feed) =>
    feed.follow((batch) => {
      if (isUrgent(feed.topic)) {
        hasUrgentNews = true;
        soon ??= setTimeout(() => {
          soon = undefined;
          boards.send();
        }, URGENT_MS);
      }
      return view.take(batch, (tracked, entry) => notifier.take(tracked, entry, Date.now()));
    }, stopping.signal),
  );

  let ticks = 0;
  const ticker = setInterval(() => {
    const now = Date.now();
    for (const watch of watches) void watch.poll();
    notifier.tick(now);
    if (++ticks % TICKS_A_FORGETTING === 0 && backlog.hasCaughtUp()) ward.forget(now);
    if (hasUrgentNews || ticks % TICKS_A_CHECKPOINT === 0) void store.save();
    hasUrgentNews = false;
    boards.age(now);
    boards.send();
  }, TICK_MS);

  return {
    problems: () => ownProblems(view, options, Date.now()),
    async stop() {
      stopping.abort();
      clearInterval(ticker);
      streams.stop();
      await Promise.all([...following, ...notifier.webhooks.map((webhook) => webhook.stop())]);
      clearTimeout(soon);
      await store.close();
    },
  };
}
