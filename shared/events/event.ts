import type { ClinicalEvent, EventStatus, Value } from '../../schemas/records';

/** Event types that shape a stay or an alert, and are never model inputs. */
export const ADMISSION = 'admission';
/** The `category` of an admission that only registers a visit to a clinic. */
export const OUTPATIENT = 'outpatient';
export const ICU_ADMISSION = 'icu-admission';
export const ICU_DISCHARGE = 'icu-discharge';
/** The patient lies in the care unit `category`, in the bed `text`. */
export const LOCATION = 'location';
/** From hospital. */
export const DISCHARGE = 'discharge';
export const DEATH = 'death';
/** Stands in for a potassium result that was refused. Its `text` says why. */
export const UNREADABLE_POTASSIUM = 'unreadable-potassium';

export const MOVEMENTS: ReadonlySet<string> = new Set([
  ADMISSION,
  ICU_ADMISSION,
  ICU_DISCHARGE,
  LOCATION,
  DISCHARGE,
  DEATH,
]);

/** Has no value: its time is the date of birth. It gives an age to any stay that has none. */
export const BIRTH = 'birth';
export const SEX = 'sex';
export const HEART_RATE = 'heart-rate';
/** In years. */
export const AGE = 'age';
/** In blood, serum or plasma, in mmol/L. */
export const POTASSIUM = 'potassium';

/** Facts about the patient that hold for a whole stay, as opposed to measurements. */
export const DESCRIPTORS: ReadonlySet<string> = new Set([AGE, SEX, 'height', 'icu-type']);

export type EventDetails = Partial<Omit<ClinicalEvent, 'type' | 'value' | 'time'>>;

/** Builds an event with every field present, in the schema's order, so that all events share one shape. */
export function clinicalEvent(
  type: string,
  value: Partial<Value>,
  time: number,
  details: EventDetails = {},
): ClinicalEvent {
  return {
    type,
    value: {
      number: value.number ?? null,
      unit: value.unit ?? null,
      bound: value.bound ?? 'exact',
      category: value.category ?? null,
      text: value.text ?? null,
    },
    time,
    stay: details.stay ?? null,
    id: details.id ?? null,
    status: details.status ?? 'final',
    issued: details.issued ?? null,
  };
}

export const STATUSES: readonly EventStatus[] = ['final', 'preliminary', 'corrected', 'withdrawn'];
