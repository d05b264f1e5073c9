// What the package exports as `vitalgate/schemas`.
export { type AvroRecord, readSchema, SCHEMA_NAMES, type SchemaName } from './index';
export type * from './records';
export { type Topic, TOPIC_SCHEMAS, type TopicRecords, TOPICS } from './topics';
