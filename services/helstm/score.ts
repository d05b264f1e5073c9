import type { ClinicalMessage, Risk, RiskScore, ScoreStatus } from '../../schemas/records';
import { bandOf, type Thresholds } from '../../shared/alerts/bands';
import { calibratedRisk, type Model } from '../../shared/helstm/model';
import type { IcuTest } from '../../shared/stays/derive';
import { isYoungerThan, type Stay } from '../../shared/stays/stay';
import { HOUR_MS } from '../../shared/time';
import type { Checkpoint } from './track';

/** What all patients of a helstm stage share. */
export interface Scoring {
  model: Model;
  thresholds: Record<Risk, Thresholds | undefined>;
  isIcu: IcuTest;
  /** Whether scores carry the hidden state. */
  vectors: boolean;
  reasons: boolean;
  rewinds: number;
}

/** Why a stay lies outside the model's population, if it does. */
export function whyNotScored(stay: Stay, model: Model): ScoreStatus | undefined {
  if (stay.ended !== null) return 'ended';
  if (isYoungerThan(stay, model.manifest.population.leastAge)) return 'child';
  return stay.inIcu === false ? 'outside_icu' : undefined;
}

export function blankScore(stay: Stay, message: ClinicalMessage, status: ScoreStatus, model: Model): RiskScore {
  return {
    patient: message.patient,
    stay: stay.name,
    time: stay.newest,
    known: message.known,
    began: stay.began,
    hours: (stay.newest - stay.hourZero) / HOUR_MS,
    status,
    mortality: null,
    potassiumLow: null,
    potassiumHigh: null,
    bands: null,
    reasons: [],
    withdrawn: [],
    unit: stay.unit,
    bed: stay.bed,
    otherStays: [],
    historyLost: false,
    model: model.id,
    vector: null,
  };
}

/** Adds the risks of the state in the model's kernel, if there is enough data behind it. */
export function fillScore(score: RiskScore, stay: Stay, head: Checkpoint, scoring: Scoring): void {
  const { model, thresholds } = scoring;
  const { outputs, population } = model.manifest;
  // Where no feed says where the patient lies, laboratory results alone may be an outpatient's.
  if (head.measurements < population.leastMeasurements || !(stay.inIcu ?? head.monitored)) return;
  const logits = model.kernel.readOut();
  score.status = 'scored';
  score.mortality = outputs.mortality && calibratedRisk(model, outputs.mortality, logits[0]);
  score.potassiumLow = outputs.potassiumLow && calibratedRisk(model, outputs.potassiumLow, logits[1]);
  score.potassiumHigh = outputs.potassiumHigh && calibratedRisk(model, outputs.potassiumHigh, logits[2]);
  score.bands = {
    mortality: bandOf(score.mortality, thresholds.mortality),
    potassiumLow: bandOf(score.potassiumLow, thresholds.potassiumLow),
    potassiumHigh: bandOf(score.potassiumHigh, thresholds.potassiumHigh),
  };
  if (scoring.vectors) score.vector = Array.from(model.kernel.h);
}
