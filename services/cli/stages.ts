import { loadModel, type Model } from '../../shared/helstm/model';
import type { Stage } from '../../shared/stage/stage';
import { criticalResultsStage } from '../critical-results/stage';
import { helstmStage } from '../helstm/stage';
import { mortalityStage } from '../mortality/stage';
import { potassiumStage } from '../potassium/stage';
import { DEFAULT_LIMITS, STAGE_NAMES, type StageOptions } from './stage-options';

/** Builds the named stages. The model is loaded only for helstm, unless it is given. */
export function createStages(options: StageOptions, names: readonly string[] = STAGE_NAMES, model?: Model): Stage[] {
  const thresholds = {
    mortality: options.mortalityThresholds,
    potassiumLow: options.potassiumLowThresholds,
    potassiumHigh: options.potassiumHighThresholds,
  };
  const limits = { low: options.criticalLow ?? DEFAULT_LIMITS.low, high: options.criticalHigh ?? DEFAULT_LIMITS.high };
  const builders: Record<string, () => Stage> = {
    helstm: () => helstmStage(model ?? loadModel(options.model), { ...options, thresholds }),
    mortality: mortalityStage,
    potassium: potassiumStage,
    'critical-results': () => criticalResultsStage(limits),
  };
  return STAGE_NAMES.filter((name) => names.includes(name)).map((name) => builders[name]());
}
