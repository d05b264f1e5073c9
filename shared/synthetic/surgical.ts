import type { ClinicalMessage } from '../../schemas/records';
import { ADMISSION, AGE, clinicalEvent, LOCATION, SEX } from '../events/event';
import { DIAGNOSIS, OPERATION_BOOKED } from '../events/narrative';
import { HOUR_MS } from '../time';

const BLOODS = {
  hemoglobin: 10.4,
  platelets: 118,
  sodium: 136,
  potassium: 4.4,
  albumin: 3.1,
  creatinine: 1.3,
  bun: 24,
};

/** A made-up patient on a surgical ward, who is booked for a large operation. */
export function surgicalPatient(admitted: number): ClinicalMessage[] {
  const patient = 'SYNTHETIC-S1';
  const stay = { stay: 'SYNTHETIC-STAY-S1' };
  const [drawn, booked] = [admitted + HOUR_MS / 2, admitted + HOUR_MS];
  const measured = (values: Record<string, number>, time: number): ClinicalMessage['events'] =>
    Object.entries(values).map(([type, number]) => clinicalEvent(type, { number }, time));
  const arrival = [
    clinicalEvent(ADMISSION, {}, admitted, stay),
    clinicalEvent(LOCATION, { category: 'Synthetic surgical ward', text: 'S1' }, admitted, stay),
    clinicalEvent(SEX, { category: 'male' }, admitted),
    ...measured({ [AGE]: 76, height: 171, weight: 58 }, admitted),
  ];
  const booking = [
    clinicalEvent(DIAGNOSIS, { text: 'Esophageal cancer, with chronic obstructive pulmonary disease' }, booked),
    clinicalEvent(OPERATION_BOOKED, { text: 'Ivor Lewis esophagectomy' }, booked),
  ];
  return [
    { patient, known: admitted, events: arrival },
    { patient, known: drawn, events: measured(BLOODS, drawn) },
    { patient, known: booked, events: booking },
  ];
}
