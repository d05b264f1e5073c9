export type { Topic } from '../../schemas/topics';
export type {
  ActionRequest,
  Notification,
  Patient,
  PatientChart,
  Snapshot,
  Status,
  TrackedAlert,
  TriageAnswer,
} from './api';
export { Client, type ClientOptions, type Filter, type SubscribeOptions } from './client';
export type { Alert, AlertAction, Assessment, Json, Reason, Referral, RiskScore, TopicEvent } from './records';
export { RequestError } from './request';
