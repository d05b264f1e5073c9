import { UserError } from '../../shared/errors';
import { pickThresholds } from '../../shared/evaluation/budget';
import { resultsOf } from '../../shared/evaluation/results';
import { resultTables } from '../../shared/evaluation/tables';
import { loadModel, RISKS, SHIPPED_MODEL } from '../../shared/helstm/model';
import { SEEN_FILE, SeenPatients } from '../../shared/model/seen-patients';
import { helstmStage } from '../helstm/stage';
import { budgetOf, type BudgetOptions } from './budget-options';
import type { HistoryCommandOptions } from './history-options';
import { observeHistories } from './observe-history';
import { grouped, readHistories } from './read-history';
import { chosenThresholds, type ModelOptions } from './stage-options';

export type EvaluateOptions = HistoryCommandOptions &
  ModelOptions &
  BudgetOptions & { json?: boolean; includeSeen?: boolean; pickThresholds?: boolean };

export async function evaluate(paths: string[], options: EvaluateOptions): Promise<void> {
  const folder = options.model ?? SHIPPED_MODEL;
  const model = loadModel(folder);
  const stage = helstmStage(model, { icuUnits: options.icuUnits, reasons: false });
  const seen = SeenPatients.read(folder);
  if (!seen) console.error(`The model has no ${SEEN_FILE}, so patients that it was trained on cannot be left out.`);

  await readHistories(paths, options, async (histories) => {
    let seenPatients = 0;
    const stays = await observeHistories(histories, options.icuUnits, (history, patient) => {
      if (!seen?.has(history, patient)) return stage;
      seenPatients++;
      return options.includeSeen ? stage : undefined;
    });
    const leftOut = options.includeSeen ? 0 : seenPatients;
    if (stays.length === 0) {
      throw new UserError(
        leftOut > 0
          ? `nothing is left to evaluate: the model was trained or tuned on ${grouped(leftOut)} of these patients. ` +
              'Its card has cross-validated figures; --include-seen scores them all the same, which flatters it.'
          : 'nothing to evaluate: no stay could be scored. `vitalgate replay` says why.',
      );
    }

    const chosen = chosenThresholds(options);
    const budget = budgetOf(options);
    for (const risk of RISKS) {
      const own = model.manifest.outputs[risk]?.thresholds;
      chosen[risk] =
        own && (options.pickThresholds ? pickThresholds(risk, stays, budget[risk]) : (chosen[risk] ?? own));
    }
    const results = { model: model.id, leftOut, seenIncluded: seenPatients - leftOut, ...resultsOf(stays, chosen) };
    if (options.json) return console.log(JSON.stringify(results, null, 2));

    console.log(`${model.id} on ${grouped(stays.length)} stays.`);
    console.log(
      results.seenIncluded > 0
        ? `These figures flatter it: it was trained or tuned on ${grouped(results.seenIncluded)} of the patients.\n`
        : `Left out: ${grouped(leftOut)} patients that it was trained or tuned on.\n`,
    );
    console.log(resultTables(results) || 'The data has too few outcomes for any task.');
    if (options.pickThresholds) {
      console.log('\nThese thresholds were picked on these stays. To use them, pass them as --mortality-thresholds,');
      console.log('--potassium-low-thresholds and --potassium-high-thresholds.');
    }
  });
}
