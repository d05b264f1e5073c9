import type { Topic } from '../../schemas/topics';

/** Where a stage stands in the diagram. */
export interface Box {
  readonly name: string;
  readonly input: Topic;
  readonly output: Topic;
  /** What stops with it, for a person. */
  readonly gives: string;
}

export const FLOW = {
  helstm: { name: 'helstm', input: 'clinical-events', output: 'risk-scores', gives: 'Risk scores' },
  mortality: { name: 'mortality', input: 'risk-scores', output: 'alerts.mortality', gives: 'Mortality alerts' },
  potassium: {
    name: 'potassium',
    input: 'risk-scores',
    output: 'alerts.potassium',
    gives: 'Predicted potassium alerts',
  },
  criticalResults: {
    name: 'critical-results',
    input: 'clinical-events',
    output: 'alerts.potassium',
    gives: 'Critical potassium alerts',
  },
} as const satisfies Record<string, Box>;

/** The stages that watch over intensive care. They need nothing that is not in the package. */
export const ICU_STAGES: readonly Box[] = [FLOW.helstm, FLOW.mortality, FLOW.potassium, FLOW.criticalResults];
