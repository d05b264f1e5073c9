import { resolve } from 'node:path';
import { jsonPrinter } from '../../schemas/json';
import type { Alert, RiskScore } from '../../schemas/records';
import { UserError } from '../../shared/errors';
import type { History } from '../../shared/history/history';
import { chain } from '../../shared/stage/chain';
import type { HistoryCommandOptions } from './history-options';
import { LineWriter } from './line-writer';
import { Progress } from './progress';
import type { PublishOptions } from './publish-options';
import { grouped, readHistories, refuseToOverwrite } from './read-history';
import type { StageOptions } from './stage-options';
import { createStages } from './stages';

export type ReplayOptions = HistoryCommandOptions &
  StageOptions &
  PublishOptions & { scores?: string; alerts?: string };

export async function replay(paths: string[], options: ReplayOptions): Promise<void> {
  const publishes = options.kafka !== undefined || options.data !== undefined;
  if (publishes && (options.scores ?? options.alerts) !== undefined) {
    throw new UserError('--scores and --alerts are for scoring here. With --kafka or --data, read them with `tail`.');
  }
  if (!publishes && options.speed !== undefined) throw new UserError('--speed needs --kafka or --data');
  const outputs = [options.scores, options.alerts, options.rejects].filter(
    (path) => path !== undefined && path !== '-',
  );
  if (new Set(outputs.map((path) => resolve(path ?? ''))).size < outputs.length) {
    throw new UserError('--scores, --alerts and --rejects each need a file of their own');
  }
  for (const output of outputs) refuseToOverwrite(output ?? '', paths);

  let summary = '';
  await readHistories(paths, options, async (histories) => {
    if (!publishes) summary = await score(histories, options);
    else {
      const { publishHistory } = await import('./publish-history');
      summary = `Published ${grouped(await publishHistory(histories, options))} messages.`;
    }
  });
  console.error(summary);
}

/** Runs the stages over each patient in turn, and returns a summary. Alerts go to standard output by default. */
async function score(histories: History[], options: ReplayOptions): Promise<string> {
  const stages = createStages(options);
  const started = performance.now();
  const alertFile = new LineWriter(options.alerts ?? '-');
  const sharesOutput = options.scores === (options.alerts ?? '-');
  const scoreFile =
    options.scores === undefined ? undefined : sharesOutput ? alertFile : new LineWriter(options.scores);
  const printScore = jsonPrinter('risk-scores');
  const printAlert = jsonPrinter('alerts.potassium');
  const raised = new Map<string, number>();
  const unscored = new Map<string, number>();
  let [patients, events, scores] = [0, 0, 0];

  const onScore = (record: RiskScore): void => {
    scores++;
    if (record.status !== 'scored') unscored.set(record.status, (unscored.get(record.status) ?? 0) + 1);
    scoreFile?.write(printScore(record));
  };
  const onAlert = (alert: Alert): void => {
    const name = `${alert.basis} ${alert.kind}`;
    if (alert.status === 'raised') raised.set(name, (raised.get(name) ?? 0) + 1);
    alertFile.write(printAlert(alert));
  };
  const listeners = { 'risk-scores': onScore, 'alerts.mortality': onAlert, 'alerts.potassium': onAlert };

  const progress = new Progress();
  for (const history of histories) {
    for await (const { patient, messages } of history.patients()) {
      const take = chain(stages, patient, listeners);
      for (const message of messages) {
        take(message);
        events += message.events.length;
      }
      patients++;
      await alertFile.drain();
      await scoreFile?.drain();
      if (options.alerts !== undefined) progress.show(() => `${grouped(patients)} patients, ${grouped(events)} events`);
    }
  }
  progress.clear();
  await alertFile.close();
  if (!sharesOutput) await scoreFile?.close();

  const seconds = (performance.now() - started) / 1000;
  const list = (counts: Map<string, number>): string =>
    [...counts].map(([name, count]) => `${grouped(count)} ${name.replaceAll('_', ' ')}`).join(', ') || 'none';
  return [
    `Replayed ${grouped(events)} events of ${grouped(patients)} patients in ${seconds.toFixed(1)} s ` +
      `(${grouped(Math.round(events / seconds))} a second).`,
    `Scores: ${grouped(scores)}; without a risk: ${list(unscored)}.`,
    `Alerts raised: ${list(raised)}.`,
  ].join('\n');
}
