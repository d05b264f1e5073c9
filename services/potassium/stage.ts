import { predictedAlertStage } from '../../shared/alerts/predicted';
import { FLOW } from '../../shared/stage/flow';
import type { Stage } from '../../shared/stage/stage';

export function potassiumStage(): Stage<'risk-scores', 'alerts.potassium'> {
  return predictedAlertStage(FLOW.potassium, [
    { risk: 'potassiumLow', direction: 'low', outcome: 'a low potassium at the next sample' },
    { risk: 'potassiumHigh', direction: 'high', outcome: 'a high potassium at the next sample' },
  ]);
}
