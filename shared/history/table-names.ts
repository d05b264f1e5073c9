// Apart from their readers, so that recognising a format loads none of them.

// prettier-ignore
export const MIMIC_TABLES = [
  'patients', 'admissions', 'icustays', 'transfers', 'labevents', 'chartevents', 'outputevents', 'inputevents',
  'inputevents_mv', 'inputevents_cv', 'procedureevents', 'procedureevents_mv', 'prescriptions',
] as const;

// prettier-ignore
export const EICU_TABLES = [
  'patient', 'lab', 'customlab', 'vitalperiodic', 'vitalaperiodic', 'nursecharting', 'respiratorycharting',
  'intakeoutput', 'physicalexam', 'infusiondrug', 'medication', 'treatment',
] as const;

/** The columns that a plain event table must have. */
export const TABLE_COLUMNS = ['patient', 'time', 'type', 'value'];
