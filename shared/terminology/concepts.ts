/** Takes a number into a concept's unit: a factor, or `[factor, offset]` for `(number + offset) · factor`. */
export type Conversion = number | readonly [factor: number, offset: number];

interface Named {
  name: string;
  /** The first is the one that we write. */
  loinc: readonly string[];
  /** Other spellings of the name. Letter case and punctuation do not count. */
  aliases?: readonly string[];
}

export interface Quantity extends Named {
  /** Null for a score or a ratio. */
  unit: string | null;
  /** Other units. Their spellings are in units.ts. */
  from?: Readonly<Record<string, Conversion>>;
  /** Inclusive. What lies outside is no measurement of a living patient, so these are far wider than normal ranges. */
  range: readonly [least: number, greatest: number];
  /** Greater numbers are taken as this one. */
  cap?: number;
  /** A fraction that is written as 0.4 or as 40, whatever its label says. */
  fractionOrPercent?: true;
}

export interface Choice extends Named {
  /** Each category, with its other spellings. */
  categories: Readonly<Record<string, readonly string[]>>;
}

export type Concept = Quantity | Choice;

const PRESSURE = { unit: 'mmHg', from: { kPa: 7.50062 } };
const MONOVALENT = { unit: 'mmol/L', from: { 'mEq/L': 1 } };
const ENZYME = { unit: 'U/L', from: { 'ukat/L': 60 } };
const CELLS = { unit: '10^9/L', from: { '/uL': 0.001 } };
const PERCENT = { unit: '%', from: { 'L/L': 100 } };
const TROPONIN = { unit: 'ng/mL', from: { 'ug/L': 1, 'ng/L': 0.001, 'pg/mL': 0.001 } };
const PROTEIN = { unit: 'g/dL', from: { 'g/L': 0.1 } };
const BILIRUBIN = { unit: 'mg/dL', from: { 'umol/L': 1 / 17.104 } };
const SCORE = { unit: null, from: { points: 1 } };

// prettier-ignore
export const CONCEPTS: readonly Concept[] = [
  // The patient
  { name: 'age', loinc: ['30525-0', '21612-7'], unit: 'years', from: { months: 1 / 12, weeks: 7 / 365.25, days: 1 / 365.25 }, range: [0, 320], cap: 90 },
  { name: 'sex', loinc: ['46098-0', '76689-9'], aliases: ['gender'], categories: { female: ['f', 'woman'], male: ['m', 'man'] } },
  { name: 'height', loinc: ['8302-2', '3137-7', '8306-3'], unit: 'cm', from: { m: 100, in: 2.54 }, range: [25, 250] },
  { name: 'weight', loinc: ['29463-7', '3141-9'], unit: 'kg', from: { g: 0.001, lb: 0.45359237, oz: 0.028349523 }, range: [0.3, 500] },
  { name: 'icu-type', loinc: [], categories: {
    coronary: ['1', 'ccu', 'coronary care unit'],
    'cardiac-surgery': ['2', 'csru', 'cvicu', 'cardiac surgery recovery unit'],
    medical: ['3', 'micu', 'medical icu'],
    surgical: ['4', 'sicu', 'tsicu', 'surgical icu'],
  } },

  // At the bedside
  { name: 'heart-rate', loinc: ['8867-4', '8889-8', '8893-0', '76282-3'], aliases: ['hr', 'pulse'], unit: '/min', range: [1, 350] },
  { name: 'respiratory-rate', loinc: ['9279-1', '76270-8'], aliases: ['rr', 'resp-rate'], unit: '/min', range: [0, 150] },
  { name: 'temperature', loinc: ['8310-5', '8331-1', '8332-9', '8333-7', '8328-7', '8329-5'], aliases: ['temp', 'body-temperature'], unit: '°C', from: { '°F': [5 / 9, -32] }, range: [14, 46] },
  { name: 'systolic-bp', loinc: ['8480-6', '76534-7', '8459-0', '8461-6'], aliases: ['sbp', 'systolic-blood-pressure', 'systolic-pressure', 'ni-sys-abp'], ...PRESSURE, range: [10, 350] },
  { name: 'diastolic-bp', loinc: ['8462-4', '76535-4', '8453-3', '8455-8'], aliases: ['dbp', 'diastolic-blood-pressure', 'diastolic-pressure', 'ni-dias-abp'], ...PRESSURE, range: [5, 300] },
  { name: 'mean-bp', loinc: ['8478-0', '76536-2'], aliases: ['map', 'mbp', 'mean-blood-pressure', 'mean-arterial-pressure', 'ni-map'], ...PRESSURE, range: [5, 300] },
  { name: 'arterial-systolic-bp', loinc: ['76215-3'], aliases: ['sys-abp'], ...PRESSURE, range: [10, 350] },
  { name: 'arterial-diastolic-bp', loinc: ['76213-8'], aliases: ['dias-abp'], ...PRESSURE, range: [5, 300] },
  { name: 'arterial-mean-bp', loinc: ['76214-6'], ...PRESSURE, range: [5, 300] },
  { name: 'spo2', loinc: ['59408-5', '59410-1', '59417-6'], aliases: ['pulse-oximetry', 'oxygen-saturation', 'o2sat'], ...PERCENT, range: [10, 100] },
  { name: 'etco2', loinc: ['19891-1'], ...PRESSURE, range: [1, 150] },
  { name: 'gcs', loinc: ['9269-2'], aliases: ['gcs-total', 'glasgow-coma-scale', 'glasgow-coma-score'], ...SCORE, range: [3, 15] },
  { name: 'gcs-eye', loinc: ['9267-6'], ...SCORE, range: [1, 4] },
  { name: 'gcs-verbal', loinc: ['9270-0'], ...SCORE, range: [1, 5] },
  { name: 'gcs-motor', loinc: ['9268-4'], ...SCORE, range: [1, 6] },
  { name: 'consciousness', loinc: ['67775-7'], aliases: ['avpu', 'acvpu'], categories: {
    alert: ['a'], confused: ['c', 'confusion'], voice: ['v', 'verbal'], pain: ['p', 'painful'], unresponsive: ['u'],
  } },
  { name: 'urine-output', loinc: ['9187-6'], aliases: ['urine'], unit: 'mL', from: { L: 1000 }, range: [0, 10_000] },
  { name: 'fio2', loinc: ['3150-0', '19994-3', '19996-8'], unit: null, from: { '%': 1, fraction: 1 }, range: [0.21, 1], fractionOrPercent: true },
  { name: 'oxygen-flow', loinc: ['3151-8'], unit: 'L/min', range: [0, 100] },
  { name: 'ventilation', loinc: [], aliases: ['mech-vent', 'mechanical-ventilation'], unit: null, range: [0, 1] },

  // Arterial blood gases
  { name: 'ph', loinc: ['2744-1', '11558-4', '33254-4'], unit: null, from: { pH: 1, units: 1 }, range: [6.3, 8] },
  { name: 'pao2', loinc: ['2703-7', '11556-8', '19255-9'], ...PRESSURE, range: [10, 800] },
  { name: 'paco2', loinc: ['2019-8', '11557-6', '32771-8'], ...PRESSURE, range: [5, 250] },
  { name: 'sao2', loinc: ['2708-6', '20564-1'], ...PERCENT, range: [10, 100] },
  { name: 'base-excess', loinc: ['1925-7', '11555-0'], ...MONOVALENT, range: [-50, 50] },

  // Blood, serum or plasma. The same substance in another fluid is another concept.
  { name: 'potassium', loinc: [
    '2823-3', '6298-4', '32713-0', '39789-3', '39790-1', '41656-0', '77142-8', '12812-4', '12813-2', '51618-7', '29349-8',
    '93998-3', '94007-2', '75940-7', '22760-3', '42569-4', '108797-2',
  ], aliases: ['k'], ...MONOVALENT, range: [0.5, 25] },
  { name: 'sodium', loinc: ['2951-2', '2947-0', '32717-1'], aliases: ['na'], ...MONOVALENT, range: [80, 200] },
  { name: 'chloride', loinc: ['2075-0', '2069-3'], aliases: ['cl'], ...MONOVALENT, range: [50, 170] },
  { name: 'bicarbonate', loinc: ['1963-8', '1959-6', '1960-4', '2028-9'], aliases: ['hco3'], ...MONOVALENT, range: [1, 70] },
  { name: 'anion-gap', loinc: ['33037-3', '1863-0', '10466-1'], ...MONOVALENT, range: [-20, 70] },
  { name: 'magnesium', loinc: ['19123-9', '2601-3'], aliases: ['mg'], unit: 'mg/dL', from: { 'mmol/L': 2.4305, 'mEq/L': 1.21525 }, range: [0.2, 25] },
  { name: 'calcium', loinc: ['17861-6', '2000-8'], unit: 'mg/dL', from: { 'mmol/L': 4.008, 'mEq/L': 2.004 }, range: [2, 30] },
  { name: 'ionized-calcium', loinc: ['1994-3', '1995-0'], aliases: ['ionised-calcium'], unit: 'mmol/L', from: { 'mg/dL': 1 / 4.008, 'mEq/L': 0.5 }, range: [0.1, 4] },
  { name: 'phosphate', loinc: ['2777-1', '14879-1'], aliases: ['phosphorus'], unit: 'mg/dL', from: { 'mmol/L': 3.097 }, range: [0.1, 40] },
  { name: 'glucose', loinc: ['2345-7', '2339-0', '14749-6', '15074-8', '41653-7'], unit: 'mg/dL', from: { 'mmol/L': 18.016 }, range: [5, 3000] },
  { name: 'lactate', loinc: ['2524-7', '32693-4', '2518-9', '2519-7'], unit: 'mmol/L', from: { 'mEq/L': 1, 'mg/dL': 1 / 9.008 }, range: [0.1, 50] },
  { name: 'creatinine', loinc: ['2160-0', '38483-4', '14682-9', '59826-8'], unit: 'mg/dL', from: { 'umol/L': 1 / 88.42 }, range: [0.05, 40] },
  { name: 'bun', loinc: ['3094-0', '6299-2', '14937-7'], aliases: ['urea-nitrogen', 'blood-urea-nitrogen'], unit: 'mg/dL', from: { 'mmol/L': 2.801 }, range: [1, 350] },
  { name: 'albumin', loinc: ['1751-7', '61151-7', '61152-5'], ...PROTEIN, range: [0.4, 8] },
  { name: 'bilirubin', loinc: ['1975-2', '14631-6', '42719-5'], aliases: ['total-bilirubin', 'bilirubin-total'], ...BILIRUBIN, range: [0, 100] },
  { name: 'direct-bilirubin', loinc: ['1968-7', '14629-0'], aliases: ['bilirubin-direct'], ...BILIRUBIN, range: [0, 80] },
  { name: 'alp', loinc: ['6768-6'], aliases: ['alkaline-phosphatase'], ...ENZYME, range: [1, 10_000] },
  { name: 'alt', loinc: ['1742-6', '1743-4', '1744-2'], ...ENZYME, range: [1, 50_000] },
  { name: 'ast', loinc: ['1920-8', '30239-8'], ...ENZYME, range: [1, 50_000] },
  { name: 'cholesterol', loinc: ['2093-3', '14647-2'], unit: 'mg/dL', from: { 'mmol/L': 38.67 }, range: [10, 2000] },
  { name: 'troponin-i', loinc: ['10839-9', '42757-5', '89579-7'], ...TROPONIN, range: [0, 1000] },
  { name: 'troponin-t', loinc: ['6598-7', '67151-1'], ...TROPONIN, range: [0, 100] },
  { name: 'crp', loinc: ['1988-5'], aliases: ['c-reactive-protein'], unit: 'mg/L', from: { 'mg/dL': 10 }, range: [0, 1000] },
  { name: 'hematocrit', loinc: ['4544-3', '20570-8', '4545-0'], aliases: ['hct', 'haematocrit'], ...PERCENT, range: [4, 80] },
  { name: 'hemoglobin', loinc: ['718-7', '30313-1', '59260-0'], aliases: ['hgb', 'hb', 'haemoglobin'], unit: 'g/dL', from: { 'g/L': 0.1, 'mmol/L': 1.611 }, range: [1, 28] },
  { name: 'wbc', loinc: ['6690-2', '26464-8', '804-5'], aliases: ['white-blood-cells', 'leukocytes'], ...CELLS, range: [0, 1000] },
  { name: 'platelets', loinc: ['777-3', '26515-7'], aliases: ['plt', 'platelet-count'], ...CELLS, range: [1, 4000] },
  { name: 'inr', loinc: ['6301-6', '34714-6'], unit: null, from: { ratio: 1, INR: 1 }, range: [0.4, 30] },
  { name: 'ptt', loinc: ['14979-9', '3173-2'], aliases: ['aptt'], unit: 's', range: [10, 300] },
  { name: 'fibrinogen', loinc: ['3255-7'], unit: 'mg/dL', from: { 'g/L': 100 }, range: [10, 2500] },

  // Other fluids
  { name: 'urine-potassium', loinc: ['2828-2'], aliases: ['potassium-urine'], ...MONOVALENT, range: [0, 400] },
];
