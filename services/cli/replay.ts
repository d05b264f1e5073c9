import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { jsonPrinter } from '../../schemas/json';
import type { Alert, RiskScore } from '../../schemas/records';
import { ALERT_TOPICS, type Topic, type TopicRecords } from '../../schemas/topics';
import { UserError } from '../../shared/errors';
import { quoted } from '../../shared/events/check-value';
import type { History } from '../../shared/history/history';
import { chain, type Listeners } from '../../shared/stage/chain';
import type { HistoryCommandOptions } from './history-options';
import { LineWriter } from './line-writer';
import { Progress } from './progress';
import type { PublishOptions } from './publish-options';
import { counted, grouped, readHistories } from './read-history';
import type { StageOptions } from './stage-options';
import { createStages } from './stages';
import { textStagesFor } from './replay-text';
import type { TextOptions } from './text-options';

export type ReplayOptions = HistoryCommandOptions &
  StageOptions &
  TextOptions &
  PublishOptions & { scores?: string; alerts?: string; assessments?: string; referrals?: string };

const UNITS_SHOWN = 10;

export async function replay(paths: string[], options: ReplayOptions): Promise<void> {
  const publishes = options.kafka !== undefined || options.data !== undefined;
  const results = [options.scores, options.alerts, options.assessments, options.referrals];
  if (publishes && results.some((path) => path !== undefined)) {
    throw new UserError(
      '--scores, --alerts and the like are for scoring here. With --kafka or --data, read them with `tail`.',
    );
  }
  if (!publishes && options.speed !== undefined) throw new UserError('--speed needs --kafka or --data');
  const outputs = [...results, options.rejects].filter((path) => path !== undefined && path !== '-');
  if (new Set(outputs.map((path) => resolve(path ?? ''))).size < outputs.length) {
    throw new UserError('--scores, --alerts, --rejects and the like each need a file of their own');
  }

  let summary = '';
  async function work(histories: History[]): Promise<void> {
    if (!publishes) summary = await score(histories, options);
    else {
      const { publishHistory } = await import('./publish-history');
      const isNew = options.data !== undefined && !existsSync(options.data);
      summary = `Published ${counted(await publishHistory(histories, options), 'message')}.`;
      if (isNew)
        summary += ` The folder is new, so nothing reads it yet: \`vitalgate serve --data ${options.data}\` does.`;
    }
  }
  await readHistories(paths, options, work, { outputs: results.filter((path) => path !== '-') });
  console.error(summary);
}

/** Runs the stages over each patient in turn, and returns a summary. Alerts go to standard output by default. */
async function score(histories: History[], options: ReplayOptions): Promise<string> {
  const stages = createStages(options);
  const started = performance.now();
  const textStages = textStagesFor(options);
  const files = new Map<string, LineWriter>();
  function writerOf<T extends Topic>(
    topic: T,
    path: string | undefined,
  ): ((record: TopicRecords[T]) => void) | undefined {
    if (path === undefined) return undefined;
    const [file, print] = [files.get(path) ?? new LineWriter(path), jsonPrinter(topic)];
    files.set(path, file);
    return (record) => file.write(print(record));
  }
  const writeAlert = writerOf('alerts.potassium', options.alerts ?? '-');
  const writeScore = writerOf('risk-scores', options.scores);
  const raised = new Map<string, number>();
  const unscored = new Map<string, number>();
  const otherUnits = new Set<string>();
  let [patients, events, scores] = [0, 0, 0];

  const onScore = (record: RiskScore): void => {
    scores++;
    if (record.status !== 'scored') unscored.set(record.status, (unscored.get(record.status) ?? 0) + 1);
    if (record.status === 'outside_icu' && record.unit !== null && otherUnits.size < UNITS_SHOWN)
      otherUnits.add(record.unit);
    writeScore?.(record);
  };
  const onAlert = (alert: Alert): void => {
    const name = `${alert.basis} ${alert.kind}`;
    if (alert.status === 'raised') raised.set(name, (raised.get(name) ?? 0) + 1);
    writeAlert?.(alert);
  };
  const listeners: Listeners = {
    'risk-scores': onScore,
    assessments: writerOf('assessments', options.assessments),
    referrals: writerOf('referrals', options.referrals),
    ...Object.fromEntries(ALERT_TOPICS.map((topic) => [topic, onAlert])),
  };

  const progress = new Progress();
  for (const history of histories) {
    for await (const { patient, messages } of history.patients()) {
      const take = chain([...stages, ...(await textStages(messages))], patient, listeners);
      for (const message of messages) {
        take(message);
        events += message.events.length;
      }
      patients++;
      for (const file of files.values()) await file.drain();
      if (options.alerts !== undefined) progress.show(() => `${grouped(patients)} patients, ${grouped(events)} events`);
    }
  }
  progress.clear();
  for (const file of files.values()) await file.close();

  const seconds = (performance.now() - started) / 1000;
  const list = (counts: Map<string, number>): string =>
    [...counts].map(([name, count]) => `${grouped(count)} ${name.replaceAll('_', ' ')}`).join(', ') || 'none';
  return [
    `Replayed ${counted(events, 'event')} of ${counted(patients, 'patient')} in ${seconds.toFixed(1)} s ` +
      `(${grouped(Math.round(events / seconds))} a second).`,
    `Scores: ${grouped(scores)}; without a risk: ${list(unscored)}.`,
    ...(otherUnits.size > 0
      ? [
          `Not taken for ICUs, which --icu-units names: ${[...otherUnits].map(quoted).join(', ')}${otherUnits.size === UNITS_SHOWN ? ', …' : '.'}`,
        ]
      : []),
    `Alerts raised: ${list(raised)}.`,
  ].join('\n');
}
