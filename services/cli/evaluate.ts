import { existsSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { UserError } from '../../shared/errors';
import { pickThresholds } from '../../shared/evaluation/budget';
import { report } from '../../shared/evaluation/report/report';
import { resultsOf } from '../../shared/evaluation/results';
import { resultTables } from '../../shared/evaluation/tables';
import { loadModel, RISKS, SHIPPED_MODEL } from '../../shared/helstm/model';
import type { History } from '../../shared/history/history';
import { SEEN_FILE, SeenPatients } from '../../shared/model/seen-patients';
import { helstmStage } from '../helstm/stage';
import { budgetOf, type BudgetOptions } from './budget-options';
import type { HistoryCommandOptions } from './history-options';
import type { LogOptions } from './log-options';
import { observeHistories } from './observe-history';
import { grouped, readHistories } from './read-history';
import { chosenThresholds, type ModelOptions } from './stage-options';

export type EvaluateOptions = HistoryCommandOptions &
  LogOptions &
  ModelOptions &
  BudgetOptions & { json?: boolean; report?: string; includeSeen?: boolean; pickThresholds?: boolean };

export async function evaluate(paths: string[], options: EvaluateOptions): Promise<void> {
  if (options.report !== undefined && !existsSync(dirname(options.report))) {
    throw new UserError(`there is no folder to write ${options.report} in`);
  }
  if (paths.length > 0)
    return readHistories(paths, options, (histories) => judge(histories, options), { outputs: [options.report] });
  if (options.data === undefined && !options.kafka) {
    throw new UserError('name the history to evaluate on: a path, or the live log with --data or --kafka');
  }
  const history = (await import('./log-history')).logHistory(options);
  await judge([history], options);
  console.error(
    `The live log: ${grouped(history.tally.read)} messages read, ${grouped(history.tally.rejected)} unreadable`,
  );
}

async function judge(histories: History[], options: EvaluateOptions): Promise<void> {
  const folder = options.model ?? SHIPPED_MODEL;
  const model = loadModel(folder);
  const stage = helstmStage(model, { icuUnits: options.icuUnits, reasons: false });
  const seen = SeenPatients.read(folder);

  let seenPatients = 0;
  const stays = await observeHistories(histories, options.icuUnits, (history, patient) => {
    if (!seen?.has(history, patient)) return stage;
    seenPatients++;
    return options.includeSeen ? stage : undefined;
  });
  const leftOut = options.includeSeen ? 0 : seenPatients;
  if (stays.length === 0 && leftOut === 0) {
    throw new UserError('nothing to evaluate: no stay could be scored. `vitalgate replay` says why.');
  }
  if (stays.length === 0 && options.pickThresholds) {
    throw new UserError('the model was trained on all these patients: pick thresholds on others');
  }

  const thresholds = chosenThresholds(options);
  const budget = budgetOf(options);
  for (const risk of RISKS) {
    const own = model.manifest.outputs[risk]?.thresholds;
    thresholds[risk] =
      own && (options.pickThresholds ? pickThresholds(risk, stays, budget[risk]) : (thresholds[risk] ?? own));
  }
  const results = { model: model.id, leftOut, seenIncluded: seenPatients - leftOut, ...resultsOf(stays, thresholds) };

  const remarks = [
    !seen
      ? `The model has no ${SEEN_FILE}, so patients that it was trained on could not be left out.`
      : results.seenIncluded > 0
        ? `These figures flatter the model: it was trained or tuned on ${grouped(seenPatients)} of the patients.`
        : `Left out: ${grouped(leftOut)} patients with an id that the model was trained or tuned on.`,
    ...(seen?.isPartial ? ['Those of the model that it was tuned from are not known, and could not be left out.'] : []),
    ...(options.pickThresholds ? ['The thresholds were picked on these stays.'] : []),
  ].join(' ');
  if (options.report !== undefined) writeFileSync(options.report, report(model.id, remarks, stays, results));
  if (options.json) {
    console.error(remarks);
    console.log(JSON.stringify(results, null, 2));
    return;
  }
  const nothing =
    stays.length === 0
      ? "No patient is left. The model's card has cross-validated figures, and --include-seen scores them all the same."
      : 'The data has too few outcomes for any task.';
  console.log(`${model.id} on ${grouped(stays.length)} stays. ${remarks}\n\n${resultTables(results) || nothing}`);
  if (options.pickThresholds) {
    console.log(
      '\nTo use them, pass --mortality-thresholds, --potassium-low-thresholds and --potassium-high-thresholds.',
    );
  }
}
