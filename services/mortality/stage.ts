import { predictedAlertStage } from '../../shared/alerts/predicted';
import { FLOW } from '../../shared/stage/flow';
import type { Stage } from '../../shared/stage/stage';

export function mortalityStage(): Stage<'risk-scores', 'alerts.mortality'> {
  return predictedAlertStage(FLOW.mortality, [{ risk: 'mortality', direction: null, outcome: 'death in hospital' }]);
}
