import type { ClinicalMessage } from '../../schemas/records';
import { clinicalEvent } from '../events/event';

const PARTS = new Map(Object.entries({ 'gcs-eye': 0, 'gcs-verbal': 1, 'gcs-motor': 2, gcs: 3 }));

/** Where a time has all three parts of the Glasgow Coma Scale and no total, adds it to the message of the last part. */
export function addGcsTotals(messages: readonly ClinicalMessage[]): void {
  const assessments = new Map<number, { scores: (number | null)[]; message: ClinicalMessage }>();
  for (const message of messages) {
    for (const { type, value, time } of message.events) {
      const part = type.startsWith('gcs') ? PARTS.get(type) : undefined;
      if (part === undefined) continue;
      const scores = assessments.get(time)?.scores ?? [null, null, null, null];
      // Of two scores for one part the lower is taken, so that the order of rows cannot matter.
      if (value.number !== null) scores[part] = Math.min(value.number, scores[part] ?? Infinity);
      assessments.set(time, { scores, message });
    }
  }
  for (const [time, { scores, message }] of assessments) {
    const [eye, verbal, motor, total] = scores;
    if (eye === null || verbal === null || motor === null || total !== null) continue;
    message.events.push(clinicalEvent('gcs', { number: eye + verbal + motor }, time));
  }
}
