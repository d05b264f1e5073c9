export type { Topic } from '../../schemas/topics';
export type { ActionRequest, Notification, Patient, PatientChart, Snapshot, Status, TrackedAlert } from './api';
export { Client, type ClientOptions, type Filter, type SubscribeOptions } from './client';
export type { Alert, AlertAction, Json, Reason, RiskScore, TopicEvent } from './records';
export { RequestError } from './request';
