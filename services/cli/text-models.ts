// Each of these loads TensorFlow.js, which nothing else that serves needs.
import type { AssessmentKind } from '../../schemas/records';
import type { RiskModel } from '../../shared/cases/model';
import { UserError } from '../../shared/errors';
import type { EncoderSource } from '../../shared/text/encoder';
import type { TriageModel } from '../../shared/triage/model';

function required(kind: string, folder: string | undefined): string {
  if (folder !== undefined) return folder;
  throw new UserError(
    `no ${kind} model is shipped: make one with \`vitalgate train ${kind}\`, and name it with --${kind}-model, or for predict with --model`,
  );
}

export async function loadRiskModel(
  kind: AssessmentKind,
  folder: string | undefined,
  source: EncoderSource,
): Promise<RiskModel> {
  if (kind === 'postop') return (await import('../../shared/postop/model')).loadPostop(folder, source);
  const named = required(kind, folder);
  return (await import('../../shared/screening/model')).loadScreening(named, source);
}

export async function loadTriageModel(folder: string | undefined, source: EncoderSource): Promise<TriageModel> {
  const named = required('triage', folder);
  return (await import('../../shared/triage/model')).loadTriage(named, source);
}
