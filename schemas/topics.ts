import type { SchemaName } from './index';
import type { Alert, AlertAction, ClinicalMessage, DeadLetter, RiskScore } from './records';

/** The record that each topic carries. Every topic is keyed by patient. */
export interface TopicRecords {
  'clinical-events': ClinicalMessage;
  'risk-scores': RiskScore;
  'alerts.mortality': Alert;
  'alerts.potassium': Alert;
  'alert-actions': AlertAction;
  'dead-letters': DeadLetter;
}

export type Topic = keyof TopicRecords;

export const TOPIC_SCHEMAS: Record<Topic, SchemaName> = {
  'clinical-events': 'clinical-message',
  'risk-scores': 'risk-score',
  'alerts.mortality': 'alert',
  'alerts.potassium': 'alert',
  'alert-actions': 'alert-action',
  'dead-letters': 'dead-letter',
};

export const TOPICS = Object.keys(TOPIC_SCHEMAS) as Topic[];
