import { assessedAlertStage } from '../../shared/alerts/assessed';
import type { Thresholds } from '../../shared/alerts/bands';
import { assessmentStage } from '../../shared/cases/assess';
import type { RiskModel } from '../../shared/cases/model';
import { DIAGNOSIS, OPERATION_BEGAN, OPERATION_BOOKED } from '../../shared/events/narrative';
import type { Stage } from '../../shared/stage/stage';
import { openOperations } from './operations';

/** Scores when an operation is booked or begins, and again when its pre-operative values change. */
export function postopStages(model: RiskModel, thresholds?: Thresholds): Stage[] {
  const types = [OPERATION_BOOKED, OPERATION_BEGAN, DIAGNOSIS];
  return [
    assessmentStage({ kind: 'postop', model, thresholds, types, subjectsOf: openOperations }),
    assessedAlertStage('postop'),
  ];
}
