import type { SchemaName } from './index';
import type { Alert, AlertAction, Assessment, ClinicalMessage, DeadLetter, Referral, RiskScore } from './records';

/** The record that each topic carries. Every topic is keyed by patient. */
export interface TopicRecords {
  'clinical-events': ClinicalMessage;
  'risk-scores': RiskScore;
  'alerts.mortality': Alert;
  'alerts.potassium': Alert;
  assessments: Assessment;
  'alerts.postop': Alert;
  'alerts.screening': Alert;
  referrals: Referral;
  'alert-actions': AlertAction;
  'dead-letters': DeadLetter;
}

export type Topic = keyof TopicRecords;

export const TOPIC_SCHEMAS: Record<Topic, SchemaName> = {
  'clinical-events': 'clinical-message',
  'risk-scores': 'risk-score',
  'alerts.mortality': 'alert',
  'alerts.potassium': 'alert',
  assessments: 'assessment',
  'alerts.postop': 'alert',
  'alerts.screening': 'alert',
  referrals: 'referral',
  'alert-actions': 'alert-action',
  'dead-letters': 'dead-letter',
};

export const TOPICS = Object.keys(TOPIC_SCHEMAS) as Topic[];

export type AlertTopic = Extract<Topic, `alerts.${string}`>;

export const ALERT_TOPICS = TOPICS.filter((topic) => TOPIC_SCHEMAS[topic] === 'alert') as AlertTopic[];
