import { loadModel } from '../../shared/helstm/model';
import type { Stage } from '../../shared/stage/stage';
import { criticalResultsStage } from '../critical-results/stage';
import { helstmStage } from '../helstm/stage';
import { mortalityStage } from '../mortality/stage';
import { potassiumStage } from '../potassium/stage';
import { chosenThresholds, DEFAULT_LIMITS, STAGE_NAMES, type StageOptions } from './stage-options';

/** Builds the named stages. The model is loaded only for helstm. */
export function createStages(options: StageOptions, names: readonly string[] = STAGE_NAMES): Stage[] {
  const thresholds = chosenThresholds(options);
  const limits = { low: options.criticalLow ?? DEFAULT_LIMITS.low, high: options.criticalHigh ?? DEFAULT_LIMITS.high };
  const builders: Record<string, () => Stage> = {
    helstm: () => helstmStage(loadModel(options.model), { ...options, thresholds }),
    mortality: mortalityStage,
    potassium: potassiumStage,
    'critical-results': () => criticalResultsStage(limits),
  };
  return STAGE_NAMES.filter((name) => names.includes(name)).map((name) => builders[name]());
}
