import type { SchemaName } from './index';
import type { Alert, ClinicalMessage, DeadLetter, RiskScore } from './records';

/** The record that each topic carries. Every topic is keyed by patient. */
export interface TopicRecords {
  'clinical-events': ClinicalMessage;
  'risk-scores': RiskScore;
  'alerts.mortality': Alert;
  'alerts.potassium': Alert;
  'dead-letters': DeadLetter;
}

export type Topic = keyof TopicRecords;

export const TOPIC_SCHEMAS: Record<Topic, SchemaName> = {
  'clinical-events': 'clinical-message',
  'risk-scores': 'risk-score',
  'alerts.mortality': 'alert',
  'alerts.potassium': 'alert',
  'dead-letters': 'dead-letter',
};

export const TOPICS = Object.keys(TOPIC_SCHEMAS) as Topic[];
