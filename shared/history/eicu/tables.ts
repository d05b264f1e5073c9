import type { EICU_TABLES } from '../table-names';

/** A concept, with the unit that replaces the row's own. */
export type Target = string | readonly [concept: string, unit: string];

/** A table with a column for each thing measured. */
export interface WideTable {
  offset: string;
  columns: Readonly<Record<string, string>>;
}

/** A table whose rows name what they measure. Other names pass through as `<prefix>/<name>`. */
export interface LongTable {
  offset: string;
  /** The column that says when the row was entered or last revised. */
  entered?: string;
  name: string;
  number?: string;
  text?: string;
  unit?: string;
  cancelled?: string;
  /** Null where other names are left out. */
  prefix: string | null;
  /** By lower-case name. Null leaves a row out as the converted twin of another. */
  concepts?: Readonly<Record<string, Target | null>>;
  /** For names that vary by hospital. A pattern's group, if it has one, is the value. */
  patterns?: readonly (readonly [RegExp, Target])[];
}

// prettier-ignore
export const TABLES: Readonly<Record<Exclude<(typeof EICU_TABLES)[number], 'patient'>, WideTable | LongTable>> = {
  vitalperiodic: { offset: 'observationoffset', columns: {
    temperature: 'temperature', sao2: 'spo2', heartrate: 'heart-rate', respiration: 'respiratory-rate', etco2: 'etco2',
    systemicsystolic: 'arterial-systolic-bp', systemicdiastolic: 'arterial-diastolic-bp', systemicmean: 'arterial-mean-bp',
    cvp: 'vital/cvp', pasystolic: 'vital/pasystolic', padiastolic: 'vital/padiastolic', pamean: 'vital/pamean', icp: 'vital/icp',
  } },
  vitalaperiodic: { offset: 'observationoffset', columns: {
    noninvasivesystolic: 'systolic-bp', noninvasivediastolic: 'diastolic-bp', noninvasivemean: 'mean-bp',
    paop: 'vital/paop', cardiacoutput: 'vital/cardiacoutput', cardiacinput: 'vital/cardiacinput',
    svr: 'vital/svr', svri: 'vital/svri', pvr: 'vital/pvr', pvri: 'vital/pvri',
  } },
  lab: {
    offset: 'labresultoffset', entered: 'labresultrevisedoffset', name: 'labname', number: 'labresult',
    text: 'labresulttext', unit: 'labmeasurenamesystem', prefix: 'eicu-lab',
    concepts: {
      potassium: 'potassium', sodium: 'sodium', chloride: 'chloride', bicarbonate: 'bicarbonate', hco3: 'bicarbonate',
      'anion gap': 'anion-gap', magnesium: 'magnesium', calcium: 'calcium', phosphate: 'phosphate', glucose: 'glucose',
      lactate: 'lactate', creatinine: 'creatinine', bun: 'bun', albumin: 'albumin', 'total bilirubin': 'bilirubin',
      'direct bilirubin': 'direct-bilirubin', 'alkaline phos.': 'alp', 'alt (sgpt)': 'alt', 'ast (sgot)': 'ast',
      'total cholesterol': 'cholesterol', 'troponin - i': 'troponin-i', 'troponin - t': 'troponin-t', hct: 'hematocrit',
      hgb: 'hemoglobin', 'wbc x 1000': 'wbc', 'platelets x 1000': 'platelets', 'pt - inr': 'inr', ptt: 'ptt',
      fibrinogen: 'fibrinogen', ph: 'ph', pao2: 'pao2', paco2: 'paco2', 'o2 sat (%)': 'sao2',
      'base excess': 'base-excess', fio2: 'fio2', 'lpm o2': 'oxygen-flow',
    },
  },
  customlab: {
    offset: 'labotheroffset', name: 'labothername', number: 'labotherresult', text: 'labothervaluetext',
    prefix: 'eicu-lab', patterns: [[/^(?:(?:poc|istat|i-stat|abg)[ -])?potassium(?:,? (?:poc|blood|whole blood|serum))?$/, 'potassium']],
  },
  nursecharting: {
    offset: 'nursingchartoffset', entered: 'nursingchartentryoffset', name: 'nursingchartcelltypevalname',
    text: 'nursingchartvalue', prefix: 'nursing',
    concepts: {
      'heart rate': 'heart-rate', 'respiratory rate': 'respiratory-rate', 'o2 saturation': 'spo2',
      'temperature (c)': ['temperature', '°C'], 'temperature (f)': null,
      'non-invasive bp systolic': 'systolic-bp', 'non-invasive bp diastolic': 'diastolic-bp', 'non-invasive bp mean': 'mean-bp',
      'invasive bp systolic': 'arterial-systolic-bp', 'invasive bp diastolic': 'arterial-diastolic-bp', 'invasive bp mean': 'arterial-mean-bp',
      'gcs total': 'gcs', eyes: 'gcs-eye', verbal: 'gcs-verbal', motor: 'gcs-motor',
    },
  },
  respiratorycharting: {
    offset: 'respchartoffset', entered: 'respchartentryoffset', name: 'respchartvaluelabel', text: 'respchartvalue',
    prefix: 'respiratory',
    concepts: {
      fio2: 'fio2', 'fio2 (%)': 'fio2', 'lpm o2': 'oxygen-flow', 'rr (patient)': 'respiratory-rate', sao2: 'spo2',
      'vent rate': 'ventilation',
    },
  },
  intakeoutput: {
    offset: 'intakeoutputoffset', entered: 'intakeoutputentryoffset', name: 'celllabel', number: 'cellvaluenumeric',
    prefix: 'fluid',
    concepts: { 'bodyweight (kg)': 'weight', 'bodyweight (lb)': null },
    patterns: [[/^(?!.*(?:count|occur|incontin|stool|irrig|flush))(?:urin[ea]|foley|indwelling catheter|.*urethral catheter)/, 'urine-output']],
  },
  physicalexam: {
    offset: 'physicalexamoffset', name: 'physicalexampath', prefix: null,
    patterns: [
      [/\/gcs\/(\d+)$/, 'gcs'], [/\/gcs\/eyes score\/(\d)$/, 'gcs-eye'],
      [/\/gcs\/verbal score\/(\d)$/, 'gcs-verbal'], [/\/gcs\/motor score\/(\d)$/, 'gcs-motor'],
    ],
  },
  infusiondrug: { offset: 'infusionoffset', name: 'drugname', text: 'drugrate', prefix: 'infusion' },
  medication: { offset: 'drugstartoffset', entered: 'drugorderoffset', name: 'drugname', cancelled: 'drugordercancelled', prefix: 'drug' },
  treatment: { offset: 'treatmentoffset', name: 'treatmentstring', prefix: 'treatment' },
};
