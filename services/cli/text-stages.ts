import type { TextService } from '../../shared/stage/flow';
import type { Stage } from '../../shared/stage/stage';
import type { EncoderSource } from '../../shared/text/encoder';
import type { TriageModel } from '../../shared/triage/model';
import { postopStages } from '../postop/stages';
import { screeningStages } from '../screening/stages';
import { triageStage } from '../triage/stage';
import { loadRiskModel, loadTriageModel } from './text-models';
import type { TextOptions } from './text-options';

export interface LoadedService {
  stages: Stage[];
  triage?: TriageModel;
}

export async function loadTextService(
  service: TextService,
  options: TextOptions,
  source: EncoderSource,
): Promise<LoadedService> {
  if (service === 'triage') {
    const triage = await loadTriageModel(options.triageModel, source);
    return { stages: [triageStage(triage)], triage };
  }
  const model = await loadRiskModel(service, options[`${service}Model`], source);
  return {
    stages: { postop: postopStages, screening: screeningStages }[service](model, options[`${service}Thresholds`]),
  };
}
