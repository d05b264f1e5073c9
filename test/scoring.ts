import type { Alert, ClinicalEvent, ClinicalMessage, RiskScore, Value } from '../schemas/records';
import { createStages } from '../services/cli/stages';
import { clinicalEvent, type EventDetails } from '../shared/events/event';
import { chain } from '../shared/stage/chain';
import type { SavedState, Stage } from '../shared/stage/stage';
import { HOUR_MS } from '../shared/time';

export const PATIENT = 'p1';
export const at = (hours: number) => Date.UTC(2024, 2, 1, 8) + Math.round(hours * HOUR_MS);

export function event(type: string, value: number | Partial<Value>, hours: number, details?: EventDetails) {
  return clinicalEvent(type, typeof value === 'number' ? { number: value } : value, at(hours), details);
}

export function message(knownHours: number, ...events: ClinicalEvent[]): ClinicalMessage {
  return { patient: PATIENT, known: at(knownHours), events };
}

export const vitals = (hours: number, details?: EventDetails) => [
  event('heart-rate', 80 + (Math.round(hours * 7) % 15), hours, details),
  event('systolic-bp', 120 - (Math.round(hours * 5) % 20), hours, details),
  event('temperature', 37, hours, details),
];

const STAGES = createStages({ vectors: true });
export const stageNamed = (name: string) => STAGES.find((stage) => stage.name === name) as Stage;

/** Runs one patient's messages through all the stages. */
export function replay(messages: ClinicalMessage[], stages = STAGES) {
  const scores: RiskScore[] = [];
  const alerts: Alert[] = [];
  const keep = (alert: Alert) => alerts.push(alert);
  const listeners = {
    'risk-scores': (score: RiskScore) => scores.push(score),
    'alerts.mortality': keep,
    'alerts.potassium': keep,
  };
  messages.forEach(chain(stages, messages[0].patient, listeners));
  return { scores, alerts, last: scores[scores.length - 1] };
}

/** Runs a stage as a live worker would: it saves after the records that `saves` picks, and restarts after some. */
export function runStored<Output>(
  stage: Stage,
  records: Parameters<ReturnType<Stage['open']>['step']>[0][],
  saves: (index: number) => 'no' | 'save' | 'restart',
) {
  const outputs: Output[] = [];
  let stored: SavedState = { head: Buffer.alloc(0), log: Buffer.alloc(0) };
  let state = stage.open(PATIENT);
  let reloads = 0;
  const save = () => {
    const { head, log, replacesLog } = state.save();
    stored = { head, log: replacesLog ? log : Buffer.concat([stored.log, log]) };
  };
  records.forEach((record, index) => {
    if (state.needsLog?.(record)) {
      save();
      state = stage.open(PATIENT, stored);
      reloads++;
    }
    state.step(record, (output) => outputs.push(output as Output));
    if (saves(index) !== 'no') save();
    if (saves(index) === 'restart') state = stage.open(PATIENT, stored);
  });
  return { outputs, stored, reloads, state };
}
