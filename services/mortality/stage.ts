import { predictedAlertStage } from '../../shared/alerts/predicted';
import type { Stage } from '../../shared/stage/stage';

export function mortalityStage(): Stage<'risk-scores', 'alerts.mortality'> {
  return predictedAlertStage('mortality', 'alerts.mortality', [
    { risk: 'mortality', direction: null, outcome: 'death in hospital' },
  ]);
}
