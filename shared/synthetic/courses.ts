/** A measurement that the synthetic ICU charts. */
export interface Signal {
  type: string;
  normal: number;
  /** The spread between patients. From one reading to the next it is half of this. */
  spread: number;
  digits: number;
  limits?: [least: number, greatest: number];
}

export const VITALS: Signal[] = [
  { type: 'heart-rate', normal: 80, spread: 7, digits: 0 },
  { type: 'systolic-bp', normal: 124, spread: 9, digits: 0 },
  { type: 'diastolic-bp', normal: 63, spread: 5, digits: 0 },
  { type: 'mean-bp', normal: 81, spread: 5, digits: 0 },
  { type: 'respiratory-rate', normal: 17, spread: 2, digits: 0 },
  { type: 'spo2', normal: 97, spread: 1, digits: 0, limits: [50, 100] },
  { type: 'temperature', normal: 36.9, spread: 0.25, digits: 1 },
  { type: 'urine-output', normal: 100, spread: 20, digits: 0, limits: [0, 500] },
  { type: 'gcs', normal: 15, spread: 0.1, digits: 0, limits: [3, 15] },
];

export const LABS: Signal[] = [
  { type: 'potassium', normal: 4.15, spread: 0.12, digits: 1 },
  { type: 'sodium', normal: 139, spread: 2, digits: 0 },
  { type: 'bicarbonate', normal: 25, spread: 1.5, digits: 0 },
  { type: 'bun', normal: 16, spread: 3, digits: 0, limits: [4, 200] },
  { type: 'creatinine', normal: 0.9, spread: 0.12, digits: 1, limits: [0.3, 20] },
  { type: 'glucose', normal: 120, spread: 15, digits: 0 },
  { type: 'lactate', normal: 1.3, spread: 0.2, digits: 1, limits: [0.4, 30] },
  { type: 'hematocrit', normal: 33, spread: 2.5, digits: 1 },
  { type: 'wbc', normal: 9.5, spread: 1.5, digits: 1, limits: [2, 100] },
  { type: 'platelets', normal: 220, spread: 30, digits: 0, limits: [10, 900] },
];

/** How a synthetic patient's illness goes. */
export interface Course {
  name: string;
  /** The values at its worst. Other signals stay normal. */
  worst: Partial<Record<string, number>>;
  /** The shares of the stay at which it starts and is at its worst, and by which it has passed, if it does. */
  onset: number;
  peak: number;
  recovery?: number;
}

const STABLE: Course = { name: 'stable', worst: {}, onset: 0, peak: 1 };

const SEPTIC_SHOCK: Course = {
  name: 'septic shock',
  onset: 0.1,
  peak: 0.6,
  worst: {
    'heart-rate': 132,
    'systolic-bp': 78,
    'diastolic-bp': 40,
    'mean-bp': 52,
    'respiratory-rate': 32,
    spo2: 89,
    temperature: 39.2,
    'urine-output': 5,
    gcs: 4,
    bicarbonate: 14,
    bun: 68,
    creatinine: 2.6,
    lactate: 8.5,
    wbc: 26,
    platelets: 60,
  },
};

const KIDNEY_FAILURE: Course = {
  name: 'kidney failure, then dialysis',
  onset: 0.05,
  peak: 0.55,
  recovery: 0.9,
  worst: { potassium: 6.9, creatinine: 5.2, bun: 74, bicarbonate: 17, 'urine-output': 8 },
};

const DIURESIS: Course = {
  name: 'potassium loss on diuretics',
  onset: 0.1,
  peak: 0.6,
  recovery: 0.9,
  worst: { potassium: 2.4, bicarbonate: 32, 'urine-output': 320 },
};

/** The course in each bed, repeating. */
export const COURSES: Course[] = [STABLE, SEPTIC_SHOCK, STABLE, KIDNEY_FAILURE, STABLE, STABLE, DIURESIS, STABLE];
