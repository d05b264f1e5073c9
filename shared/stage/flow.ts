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
  postop: { name: 'postop', input: 'clinical-events', output: 'assessments', gives: 'Postoperative risks' },
  postopAlerts: { name: 'postop-alerts', input: 'assessments', output: 'alerts.postop', gives: 'Postoperative alerts' },
  screening: { name: 'screening', input: 'clinical-events', output: 'assessments', gives: 'Screening results' },
  screeningAlerts: {
    name: 'screening-alerts',
    input: 'assessments',
    output: 'alerts.screening',
    gives: 'Screening alerts',
  },
  triage: { name: 'triage', input: 'clinical-events', output: 'referrals', gives: 'Referrals' },
} as const satisfies Record<string, Box>;

/** The stages that watch over intensive care. They need nothing that is not in the package. */
export const ICU_STAGES: readonly Box[] = [FLOW.helstm, FLOW.mortality, FLOW.potassium, FLOW.criticalResults];

/** The stages of each service that needs a text encoder. A site may do without any of them. */
export const TEXT_STAGES = {
  postop: [FLOW.postop, FLOW.postopAlerts],
  screening: [FLOW.screening, FLOW.screeningAlerts],
  triage: [FLOW.triage],
} as const;

export type TextService = keyof typeof TEXT_STAGES;

export const TEXT_SERVICES = Object.keys(TEXT_STAGES) as TextService[];

export const isTextService = (name: string): name is TextService => Object.hasOwn(TEXT_STAGES, name);
