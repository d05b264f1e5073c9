import type { ClinicalEvent, ClinicalMessage } from '../../schemas/records';
import { ADMISSION, AGE, clinicalEvent, LOCATION, SEX } from '../events/event';
import { Random } from '../random';
import { HOUR_MS, MINUTE_MS } from '../time';
import { type Course, COURSES, LABS, type Signal, VITALS } from './courses';

export interface SyntheticIcu {
  beds: number;
  hours: number;
  seed: number;
  /** When the first patient is admitted. */
  start: number;
}

const LAB_INTERVAL_HOURS = 4;

/** Made-up patients, a few of whom deteriorate, in the order in which their messages became known. */
export function syntheticIcu({ beds, hours, seed, start }: SyntheticIcu): ClinicalMessage[] {
  const random = new Random(seed);
  return Array.from({ length: beds }, (_, bed) => stayIn(bed, start + random.below(50) * MINUTE_MS, hours, random))
    .flat()
    .sort((a, b) => a.known - b.known);
}

function stayIn(bed: number, admitted: number, hours: number, random: Random): ClinicalMessage[] {
  const label = String(bed + 1).padStart(2, '0');
  const patient = `SYNTHETIC-${label}`;
  const course = COURSES[bed % COURSES.length];
  const offsets = new Map([...VITALS, ...LABS].map((signal) => [signal, signal.spread * random.normal()]));

  function chart(signals: Signal[], hour: number): ClinicalEvent[] {
    return signals.map((signal) => {
      const { type, normal, spread, digits, limits = [0, Infinity] } = signal;
      const usual = normal + (offsets.get(signal) ?? 0);
      const level = usual + severity(course, hour / hours) * ((course.worst[type] ?? usual) - usual);
      const number = Math.min(Math.max(level + (spread / 2) * random.normal(), limits[0]), limits[1]);
      return clinicalEvent(type, { number: Number(number.toFixed(digits)) }, admitted + hour * HOUR_MS);
    });
  }

  const stay = { stay: `SYNTHETIC-STAY-${label}` };
  const arrival = [
    clinicalEvent(ADMISSION, {}, admitted, stay),
    clinicalEvent(LOCATION, { category: 'Synthetic ICU', text: label }, admitted, stay),
    clinicalEvent(AGE, { number: 45 + random.below(35) }, admitted),
    clinicalEvent(SEX, { category: random.uniform() < 0.5 ? 'female' : 'male' }, admitted),
  ];
  const messages = [{ patient, known: admitted, events: arrival }];
  for (let hour = 0; hour < hours; hour++) {
    const time = admitted + hour * HOUR_MS;
    messages.push({ patient, known: time + MINUTE_MS, events: chart(VITALS, hour) });
    // Results come after later vitals, as they do on a real unit.
    const reported = time + (65 + random.below(30)) * MINUTE_MS;
    if (hour % LAB_INTERVAL_HOURS === 0) messages.push({ patient, known: reported, events: chart(LABS, hour) });
  }
  return messages;
}

/** From 0 for well to 1 at the worst. */
function severity({ onset, peak, recovery }: Course, share: number): number {
  if (share <= peak) return Math.max(0, (share - onset) / (peak - onset));
  return recovery === undefined ? 1 : Math.max(0, (recovery - share) / (recovery - peak));
}
