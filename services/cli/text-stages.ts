import { UserError } from '../../shared/errors';
import type { TextService } from '../../shared/stage/flow';
import type { Stage } from '../../shared/stage/stage';
import type { EncoderSource } from '../../shared/text/encoder';
import type { TriageModel } from '../../shared/triage/model';
import type { TextOptions } from './text-options';

export interface LoadedService {
  stages: Stage[];
  triage?: TriageModel;
}

export function modelFolderOf(service: TextService, folder: string | undefined, option: string): string {
  if (folder !== undefined) return folder;
  throw new UserError(
    `no ${service} model is shipped: make one with \`vitalgate train ${service}\`, and name it with ${option}`,
  );
}

/** Loads a text service's model, and with it TensorFlow.js, which nothing else that serves needs. */
export async function loadTextService(
  service: TextService,
  options: TextOptions,
  source: EncoderSource,
): Promise<LoadedService> {
  if (service === 'postop') {
    const [{ loadPostop }, { postopStages }] = await Promise.all([
      import('../../shared/postop/model'),
      import('../postop/stages'),
    ]);
    return { stages: postopStages(await loadPostop(options.postopModel, source), options.postopThresholds) };
  }
  const folder = modelFolderOf(service, options[`${service}Model`], `--${service}-model`);
  if (service === 'screening') {
    const [{ loadScreening }, { screeningStages }] = await Promise.all([
      import('../../shared/screening/model'),
      import('../screening/stages'),
    ]);
    return { stages: screeningStages(await loadScreening(folder, source), options.screeningThresholds) };
  }
  const [{ loadTriage }, { triageStage }] = await Promise.all([
    import('../../shared/triage/model'),
    import('../triage/stage'),
  ]);
  const triage = await loadTriage(folder, source);
  return { stages: [triageStage(triage)], triage };
}
