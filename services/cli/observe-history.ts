import type { RiskScore } from '../../schemas/records';
import { observe, type ObservedStay } from '../../shared/evaluation/observe';
import type { History } from '../../shared/history/history';
import { chain } from '../../shared/stage/chain';
import type { Stage } from '../../shared/stage/stage';
import { icuTest } from '../../shared/stays/icu-units';
import { Progress } from './progress';
import { grouped } from './read-history';

/** Replays each patient through the helstm stage that `stageFor` gives, or leaves them out where it gives none. */
export async function observeHistories(
  histories: History[],
  icuUnits: string[] | undefined,
  stageFor: (history: History, patient: string) => Stage | undefined,
): Promise<ObservedStay[]> {
  const isIcu = icuTest(icuUnits);
  const progress = new Progress();
  const stays: ObservedStay[] = [];
  let patients = 0;
  for (const history of histories) {
    for await (const patient of history.patients()) {
      const stage = stageFor(history, patient.patient);
      if (!stage) continue;
      const scores: RiskScore[] = [];
      const take = chain([stage], patient.patient, { 'risk-scores': (score) => scores.push(score) });
      for (const message of patient.messages) take(message);
      stays.push(...observe(patients++, patient, scores, isIcu));
      progress.show(() => `Scoring: ${grouped(patients)} patients`);
    }
  }
  progress.clear();
  return stays;
}
