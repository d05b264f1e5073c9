import { assessedAlertStage } from '../../shared/alerts/assessed';
import type { Thresholds } from '../../shared/alerts/bands';
import { assessmentStage, type Subject } from '../../shared/cases/assess';
import type { RiskModel } from '../../shared/cases/model';
import { type CaseRecord, LOOKBACK_MS } from '../../shared/cases/record';
import { Visits } from '../../shared/cases/visits';
import { ADMISSION_NOTE } from '../../shared/events/narrative';
import type { Stage } from '../../shared/stage/stage';

/** The newest admission note, until its stay ends. */
function admissionOf(record: CaseRecord): Subject[] {
  const note = record.events(ADMISSION_NOTE).at(-1);
  if (!note || record.now > note.time + LOOKBACK_MS || new Visits(record).isOver(note)) return [];
  return [{ name: null, visit: note.stay, until: record.now, texts: new Map([[ADMISSION_NOTE, note]]) }];
}

/** Scores when an admission note arrives, and again when it or a laboratory result changes. */
export function screeningStages(model: RiskModel, thresholds?: Thresholds): Stage[] {
  return [
    assessmentStage({ kind: 'screening', model, thresholds, types: [ADMISSION_NOTE], subjectsOf: admissionOf }),
    assessedAlertStage('screening'),
  ];
}
