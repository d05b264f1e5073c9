import type { ClinicalEvent } from '../../schemas/records';
import { type CaseRecord, textOf } from '../../shared/cases/record';
import { caseStage } from '../../shared/cases/stage';
import { Visits } from '../../shared/cases/visits';
import { DIAGNOSIS } from '../../shared/events/narrative';
import { FLOW } from '../../shared/stage/flow';
import type { Stage } from '../../shared/stage/stage';
import { compareValues } from '../../shared/stays/versions';
import { DAY_MS } from '../../shared/time';
import type { TriageModel } from '../../shared/triage/model';

/** A referral holds for this long, unless the patient leaves sooner. */
const HOLDS_MS = 7 * DAY_MS;
const MOST_DIAGNOSES = 3;
/** Bounds the work of one message. */
const MOST_LOOKED_AT = 2000;

/** The diagnoses that were last stated together, if that was within a day of the patient's arrival. */
function presentingDiagnoses(record: CaseRecord): ClinicalEvent[] {
  const stated = record
    .events(DIAGNOSIS)
    .flatMap((event) => record.statementsOf(event))
    .filter(({ time }) => record.now <= time + HOLDS_MS)
    .sort((a, b) => a.time - b.time || compareValues(a.value, b.value));
  const visits = new Visits(record);
  const isPresenting = (diagnosis: ClinicalEvent): boolean => {
    const { time, stay } = diagnosis;
    const arrival = visits.arrival(stay, time);
    const hasStayed = arrival && time > arrival.time + DAY_MS && !visits.hasLeft(arrival.stay, arrival.time);
    return !hasStayed && !visits.isOver(diagnosis);
  };
  const last = stated.slice(-MOST_LOOKED_AT).findLast(isPresenting);
  return stated.filter(({ time, stay }) => time === last?.time && stay === last.stay);
}

/** Turns a presenting diagnosis into a referral. */
export function triageStage(model: TriageModel): Stage<'clinical-events', 'referrals'> {
  return caseStage(FLOW.triage, {
    model: model.id,
    types: [DIAGNOSIS],
    owns: () => true,
    blank: { text: null, department: null, alternatives: [], unsure: true, notes: [] },
    questionOf(record) {
      const diagnoses = presentingDiagnoses(record);
      if (diagnoses.length === 0) return undefined;
      const text = [...new Set(diagnoses.map(textOf))].slice(0, MOST_DIAGNOSES).join('; ');
      const visit = diagnoses[0].stay;
      return { inputs: [text, visit], visit, answer: () => ({ text, ...model.route([text])[0] }) };
    },
  });
}
