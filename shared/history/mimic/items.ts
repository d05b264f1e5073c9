export interface MimicItem {
  concept: string;
  /** Replaces the rows' own unit, where that is missing or wrong: CareVue labels FiO2 as `torr`. */
  unit?: string;
  /** The number that each row stands for, whatever its value. */
  constant?: number;
  /** A chart item into which laboratory results are copied. */
  copy?: true;
}

type Entry = Omit<MimicItem, 'copy'> & { ids: number[]; copies?: number[] };

/** The item ids of MIMIC-III (CareVue and MetaVision) and MIMIC-IV, which share one numbering. */
// prettier-ignore
const ENTRIES: readonly Entry[] = [
  { concept: 'heart-rate', ids: [211, 220045] },
  { concept: 'respiratory-rate', ids: [618, 220210] },
  { concept: 'temperature', unit: '°C', ids: [676, 223762] },
  { concept: 'temperature', unit: '°F', ids: [678, 223761] },
  { concept: 'systolic-bp', ids: [442, 455, 220179, 224167, 227243] },
  { concept: 'diastolic-bp', ids: [8440, 8441, 220180, 224643, 227242] },
  { concept: 'mean-bp', ids: [443, 456, 220181] },
  { concept: 'arterial-systolic-bp', ids: [51, 6701, 220050, 225309] },
  { concept: 'arterial-diastolic-bp', ids: [8368, 8555, 220051, 225310] },
  { concept: 'arterial-mean-bp', ids: [52, 6702, 220052, 225312] },
  { concept: 'spo2', ids: [646, 220277] },
  { concept: 'etco2', ids: [1817, 228640] },
  { concept: 'gcs', ids: [198] },
  { concept: 'gcs-eye', ids: [184, 220739] },
  { concept: 'gcs-verbal', ids: [723, 223900] },
  { concept: 'gcs-motor', ids: [454, 223901] },
  { concept: 'fio2', unit: '%', ids: [190, 727, 3420, 223835] },
  { concept: 'oxygen-flow', ids: [470, 223834] },
  { concept: 'ventilation', constant: 1, ids: [720, 223849, 229314, 225792] },
  { concept: 'weight', unit: 'kg', ids: [762, 763, 224639, 226512] },
  { concept: 'height', unit: 'in', ids: [920, 1394] },
  { concept: 'height', unit: 'cm', ids: [226730] },
  { concept: 'urine-output', unit: 'mL', ids: [
    40055, 40056, 40057, 40069, 40085, 40094, 40096, 40405, 40428, 40473, 40651, 40715, 43175,
    226557, 226558, 226559, 226560, 226561, 226563, 226564, 226565, 226567, 226584,
  ] },

  { concept: 'ph', ids: [50820], copies: [780, 1126, 223830] },
  { concept: 'pao2', ids: [50821], copies: [779, 220224] },
  { concept: 'paco2', ids: [50818], copies: [778, 220235] },
  { concept: 'sao2', ids: [50817], copies: [834, 220227] },
  { concept: 'base-excess', ids: [50802], copies: [776, 224828] },
  { concept: 'potassium', ids: [50822, 50971, 51677, 52452, 52610], copies: [829, 1535, 3725, 3792, 4194, 220640, 226535, 227442, 227464] },
  { concept: 'urine-potassium', ids: [51097, 52046] },
  { concept: 'sodium', ids: [50824, 50983, 52623], copies: [837, 1536, 220645, 226534] },
  { concept: 'chloride', ids: [50806, 50902], copies: [788, 1523, 220602, 226536] },
  { concept: 'bicarbonate', ids: [50803, 50882], copies: [787, 227443] },
  { concept: 'anion-gap', ids: [50868], copies: [227073] },
  { concept: 'magnesium', ids: [50960], copies: [821, 1532, 220635] },
  { concept: 'calcium', ids: [50893], copies: [786, 1522, 225625] },
  { concept: 'ionized-calcium', ids: [50808], copies: [816, 225667] },
  { concept: 'phosphate', unit: 'mg/dL', ids: [50970], copies: [827, 1534, 225677] },
  { concept: 'glucose', ids: [50809, 50931], copies: [811, 1529, 220621, 226537] },
  { concept: 'lactate', ids: [50813, 52442], copies: [818, 1531, 225668] },
  { concept: 'creatinine', ids: [50912, 52024, 52546], copies: [791, 1525, 220615] },
  { concept: 'bun', ids: [51006, 52647], copies: [781, 1162, 225624] },
  { concept: 'albumin', ids: [50862], copies: [772, 1521, 227456] },
  { concept: 'bilirubin', ids: [50885], copies: [848, 1538, 225690] },
  { concept: 'direct-bilirubin', ids: [50883], copies: [803, 1527, 225651] },
  { concept: 'alp', ids: [50863], copies: [773, 225612] },
  { concept: 'alt', ids: [50861], copies: [769, 220644] },
  { concept: 'ast', ids: [50878], copies: [770, 220587] },
  { concept: 'cholesterol', ids: [50907], copies: [789, 1524, 220603] },
  { concept: 'troponin-i', ids: [51002] },
  { concept: 'troponin-t', ids: [51003], copies: [227429] },
  { concept: 'crp', ids: [50889], copies: [227444] },
  { concept: 'hematocrit', ids: [50810, 51221], copies: [813, 220545, 226540] },
  { concept: 'hemoglobin', ids: [50811, 51222], copies: [814, 220228] },
  { concept: 'wbc', ids: [51300, 51301], copies: [861, 1127, 1542, 220546] },
  { concept: 'platelets', ids: [51265], copies: [828, 227457] },
  { concept: 'inr', ids: [51237], copies: [815, 1530, 227467] },
  { concept: 'ptt', ids: [51275], copies: [825, 1533, 227466] },
  { concept: 'fibrinogen', ids: [51214], copies: [806, 1528, 227468] },
];

/** Items that the charting system computes from another: °C from °F, °F from °C, pounds, inches. */
export const CONVERTED_TWINS: ReadonlySet<string> = new Set(['677', '679', '226531', '226707']);

/** Items that say whether a blood gas is arterial. */
export const SPECIMEN_TYPES: ReadonlySet<string> = new Set(['mimic/50800', 'mimic/52033']);

const ITEMS = new Map(
  ENTRIES.flatMap(({ ids, copies = [], ...item }) => [
    ...ids.map((id): [string, MimicItem] => [String(id), item]),
    ...copies.map((id): [string, MimicItem] => [String(id), { ...item, copy: true }]),
  ]),
);

export function mimicItem(itemId: string): MimicItem | undefined {
  return ITEMS.get(itemId);
}

/** The first pattern that a care unit's name matches gives its `icu-type`. */
const ICU_TYPES: readonly (readonly [RegExp, string])[] = [
  [/csru|cvicu|csicu|^cticu|cardiac vascular/i, 'cardiac-surgery'],
  [/ccu|coronary|cardiac icu/i, 'coronary'],
  [/micu|medical|med-surg/i, 'medical'],
  [/sicu|surgical|trauma|neuro/i, 'surgical'],
];

/** For MIMIC's and eICU's unit names. A mixed medical and surgical unit counts as medical. */
export function icuTypeOf(careUnit: string): string | null {
  return ICU_TYPES.find(([pattern]) => pattern.test(careUnit))?.[1] ?? null;
}
