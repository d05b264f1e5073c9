// Derived from the .avsc files by `npm run schemas`. Times are milliseconds since 1970, UTC.

/** How a number relates to the true value: `>6.5` is `above`. */
export type Bound = 'exact' | 'below' | 'at_most' | 'above' | 'at_least';

/** A number with its unit, a category and a text. Any of them may be absent. */
export interface Value {
  /** The measured number. */
  number: number | null;
  /** The number's unit. Null stands for the concept's own unit. */
  unit: string | null;
  /** Whether the number is the value itself or a limit on it. */
  bound: Bound;
  /** A coded value, such as `female`. For a `location`, the care unit. */
  category: string | null;
  /** Free text, such as a laboratory's comment. For a `location`, the bed. */
  text: string | null;
}

/** Which kind of version of an event this is. */
export type EventStatus = 'final' | 'preliminary' | 'corrected' | 'withdrawn';

/** One (type, value, time) fact about the patient. */
export interface ClinicalEvent {
  /** A concept name such as `potassium`, a LOINC code, or a source's own code. */
  type: string;
  /** What was observed. */
  value: Value;
  /** When the event was true of the patient. */
  time: number;
  /** The source's visit id. Without one, the event joins a stay by its time. */
  stay: string | null;
  /** The source's id, unique within the patient and type, by which a later version finds this one. Without one, type, time and value identify the event. */
  id: string | null;
  /** A preliminary version never replaces a final one, nor a final one a correction. */
  status: EventStatus;
  /** When the source issued this version, where it says so. The version issued last stands. */
  issued: number | null;
}

/** What one source message said of one patient. It is applied whole and scored once. */
export interface ClinicalMessage {
  /** The patient's identifier, which is also the record's key. */
  patient: string;
  /** When the message made its events known. */
  known: number;
  /** One or more events. */
  events: ClinicalEvent[];
}

/** Whether the stay is scored and, if not, why. `too_late` answers a message about a stay that has closed. */
export type ScoreStatus = 'scored' | 'too_little_data' | 'child' | 'outside_icu' | 'ended' | 'too_late';

/** Where a risk lies among the thresholds. `watch` keeps an open alert open, and raises none. */
export type Band = 'low' | 'watch' | 'warning' | 'critical';

/** The band of each risk. */
export interface Bands {
  /** The band of `mortality`. */
  mortality: Band;
  /** The band of `potassiumLow`. */
  potassiumLow: Band;
  /** The band of `potassiumHigh`. */
  potassiumHigh: Band;
}

/** One of the HE-LSTM's outputs. */
export type Risk = 'mortality' | 'potassiumLow' | 'potassiumHigh';

/** A measurement that an alert rests on. */
export interface Reason {
  /** The measurement's concept. */
  type: string;
  /** When it was true of the patient. */
  time: number;
  /** Its number. */
  value: number | null;
  /** The number's unit. */
  unit: string | null;
  /** Whether the number is the value itself or a limit on it. */
  bound: Bound;
  /** Its category or comment, or why it could not be read. */
  text: string | null;
  /** How much lower the predicted risk would be without it. Null for a measured alert. */
  effect: number | null;
}

/** What moved one risk most. */
export interface RiskReasons {
  /** The risk that is explained. */
  risk: Risk;
  /** The measurements, by falling effect. */
  reasons: Reason[];
}

/** An event that stood before this message and does not now. */
export interface Withdrawal {
  /** The event's type. */
  type: string;
  /** The event's time. */
  time: number;
}

/** The state of one stay after one message. */
export interface RiskScore {
  /** The patient's identifier, which is also the record's key. */
  patient: string;
  /** The visit id or, where the source gives none, the patient and the stay's first day. */
  stay: string;
  /** The stay's newest clinical time. */
  time: number;
  /** The known time of the message that was scored. */
  known: number;
  /** The stay's earliest clinical time. */
  began: number;
  /** Hours from hour zero (ICU entry, else the stay's first event) to `time`. */
  hours: number;
  /** Risks are null unless this is `scored`. */
  status: ScoreStatus;
  /** The probability of death in hospital. */
  mortality: number | null;
  /** The probability that the next potassium result is below 3.5 mmol/L. */
  potassiumLow: number | null;
  /** The probability that the next potassium result is above 5.0 mmol/L. */
  potassiumHigh: number | null;
  /** The risks' bands under the thresholds in force. */
  bands: Bands | null;
  /** Explanations for bands that rose. */
  reasons: RiskReasons[];
  /** What this message withdrew, or replaced by a correction. */
  withdrawn: Withdrawal[];
  /** The care unit where the patient lies. */
  unit: string | null;
  /** The patient's bed. */
  bed: string | null;
  /** The patient's other stays that have not ended. Any stay not named here or in `stay` is over. */
  otherStays: string[];
  /** True when state was lost and the log no longer held the whole stay, so the score may rest on part of it. */
  historyLost: boolean;
  /** The id of the model that scored. */
  model: string;
  /** The hidden state, which represents the patient. Present only on request. */
  vector: number[] | null;
}

/** What an alert warns of. */
export type AlertKind = 'mortality' | 'potassium' | 'postop' | 'screening';

/** `raised` and `escalated` call for attention. `retracted` says that the data behind the alert was withdrawn. */
export type AlertStatus = 'raised' | 'escalated' | 'resolved' | 'retracted';

/** How urgent an alert is. */
export type Severity = 'warning' | 'critical';

/** Whether a model or a result gave an alert. */
export type Basis = 'predicted' | 'measured';

/** The side of the normal range. */
export type Direction = 'low' | 'high';

/** One transition in the life of an alert. */
export interface Alert {
  /** The same through the alert's life, and in every replay of the same messages. */
  id: string;
  /** 1 when raised, and one more with each transition. */
  revision: number;
  /** The patient's identifier, which is also the record's key. */
  patient: string;
  /** The stay, as scores name it. Null for a measured result that came without a visit id or an admission. */
  stay: string | null;
  /** What the alert warns of. */
  kind: AlertKind;
  /** The transition. */
  status: AlertStatus;
  /** The highest severity that the alert has reached. */
  severity: Severity;
  /** Whether a model or a result gave the alert. */
  basis: Basis;
  /** For potassium, the side of the danger. Null for an unreadable result, and for other kinds. */
  direction: Direction | null;
  /** The clinical time of the score or result behind this transition. */
  time: number;
  /** When that became known. */
  known: number;
  /** The predicted probability at this transition. */
  risk: number | null;
  /** The transition in one sentence, for a person. */
  summary: string;
  /** The id of the model behind this transition, or `critical-limits` for a measured alert. */
  model: string;
  /** The measurements that the alert rests on. */
  reasons: Reason[];
  /** The care unit where the patient lies. */
  unit: string | null;
  /** The patient's bed. */
  bed: string | null;
}

/** A message that was refused, whole or in part. */
export interface DeadLetter {
  /** The same for every copy, so that a message that several stages refuse is listed once. */
  id: string;
  /** The topic or feed that it came from. */
  source: string;
  /** Where it stood there: for a topic, `partition:offset`. */
  position: string;
  /** The patient, where that could be read. */
  patient: string | null;
  /** When it was refused. */
  time: number;
  /** What was wrong, naming the field. */
  reason: string;
  /** The message as it came. Null for a record with no value. */
  bytes: Buffer | null;
}

/** `acknowledge` ends reminders, and `silence` pauses them. */
export type ActionKind = 'acknowledge' | 'silence';

/** A person's answer to an alert. It never changes the alert's status. */
export interface AlertAction {
  /** The alert's id. */
  alert: string;
  /** The revision that the person saw. A later one that is raised or escalated calls for attention again. */
  revision: number;
  /** The patient's identifier, which is also the record's key. */
  patient: string;
  /** What the person did. */
  action: ActionKind;
  /** Who was signed in: a token's name, the user whom the proxy names, or `local`. */
  by: string;
  /** The name that the person typed, as on a shared screen. Nothing vouches for it. */
  name: string | null;
  /** When they did it. */
  time: number;
  /** When a silence ends. */
  until: number | null;
  /** What they wrote. */
  comment: string | null;
  /** The care unit where the patient lies. */
  unit: string | null;
}

/** `assessed` carries a result. `ended` says that the last one no longer applies, and `withdrawn` that what it rested on was taken back. */
export type CaseStatus = 'assessed' | 'ended' | 'withdrawn';

/** Which model assessed. */
export type AssessmentKind = 'postop' | 'screening';

/** One outcome's risk. */
export interface OutcomeRisk {
  /** The outcome, as the model names it. */
  outcome: string;
  /** Its probability. */
  risk: number;
  /** Its band under the thresholds in force. */
  band: Band;
}

/** How much each variable, text and entity attends to each other. */
export interface Attention {
  /** Event types, and then the words of each entity. */
  labels: string[];
  /** A row for each label, one after another. What went to missing values is left out. */
  weights: number[];
}

/** A patient's postoperative or screening risks, whether or not they alert. */
export interface Assessment {
  /** The patient's identifier, which is also the record's key. */
  patient: string;
  /** The visit id, where one is known. */
  stay: string | null;
  /** Whether this is a result, or the end of the last one. */
  status: CaseStatus;
  /** The clinical time of the newest event behind it. */
  time: number;
  /** When the message behind it became known. */
  known: number;
  /** Which model assessed. */
  kind: AssessmentKind;
  /** For postop, the operation. Of several, it is the one with the highest risk. */
  subject: string | null;
  /** The most pressing comes first. Empty unless `assessed`. */
  risks: OutcomeRisk[];
  /** What raises the first risk most, where that is in a band that alerts. */
  reasons: Reason[];
  /** For postop, the network's attention. */
  attention: Attention | null;
  /** Whether the message withdrew or corrected something that the model reads. */
  corrected: boolean;
  /** What was missing, unreadable or cut short. */
  notes: string[];
  /** The same for records that follow from the same model and inputs. Empty unless `assessed`. */
  digest: string;
  /** The id of the model. */
  model: string;
  /** The care unit where the patient lies. */
  unit: string | null;
  /** The patient's bed. */
  bed: string | null;
}

/** One department's chance of being the right one. */
export interface Department {
  /** Its name. */
  department: string;
  /** Its calibrated probability. */
  probability: number;
}

/** The department that a presenting diagnosis points to. */
export interface Referral {
  /** The patient's identifier, which is also the record's key. */
  patient: string;
  /** The visit id, where one is known. */
  stay: string | null;
  /** Whether this is a result, or the end of the last one. */
  status: CaseStatus;
  /** The clinical time of the newest event behind it. */
  time: number;
  /** When the message behind it became known. */
  known: number;
  /** The diagnosis. */
  text: string | null;
  /** The likeliest department. Null unless `assessed`. */
  department: string | null;
  /** Every department, the likeliest first. */
  alternatives: Department[];
  /** True where a person should choose. */
  unsure: boolean;
  /** What was missing, unreadable or cut short. */
  notes: string[];
  /** The same for records that follow from the same model and inputs. Empty unless `assessed`. */
  digest: string;
  /** The id of the model. */
  model: string;
  /** The care unit where the patient lies. */
  unit: string | null;
  /** The patient's bed. */
  bed: string | null;
}
