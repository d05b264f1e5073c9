// Which bookings are operations, and which documents are admission notes. No standard code says so at every site.
import { ADMISSION_NOTE, OPERATION_BOOKED } from '../events/narrative';
import type { Mappings } from '../terminology/mappings';

/** Words for an operation, its usual endings and short names, and SNOMED's "surgical procedure". */
const SURGERY =
  /surg|operat|theat(re|er)|ana?esthes|(ec|o|os)tomy|plasty|pexy|rrhaphy|desis|resection|excision|transplant|bypass|graft|repair|replacement|reconstruction|fixation|\bfusion|amputation|anastomosis|ligation|debridement|ca?esarean|laparoscop|thoracoscop|arthroscop|whipple|\b(cabg|turp|orif|vats|387713003)\b|术|術/i;
/** What has those words, and is no operation. */
const LOOK_ALIKE =
  /phlebotomy|(potassium|electrolytes?|magnesium|calcium|phosphate|iron|fluid|volume|hormone|nicotine|renal|catheter|tube) replacement|replacement therapy|\w*stomy (care|bag|pouch|tube|site|output|teaching)|surgical (pathology|ward|floor|icu|intensive|site|wound|dressing|mask)|\bOT (session|therapy|treatment|referral)/gi;
/** As in "OR" or "OR-3", and only in capitals. */
const THEATRE = /\b(OR|OT)\d*\b(?! [A-Z]{3})/;
/** A visit about an operation is not the operation. */
const VISIT =
  /consult|follow.?up|clinics?\b|check|visit|review|assessment|evaluation|(pre|post)[- ]?op|门诊|复诊|术[前后]/i;

/** HL7's table 0270, LOINC's codes for history-and-physical and admission notes, and plain words. */
const ADMISSION_DOCUMENT =
  /^(hp|h ?& ?p|34117-2|47039-3|34094-3|67851-6|67852-4)$|history (and|&) physical|admi(ssion|tting|t) .{0,30}(note|history|record|h ?& ?p)|入院[记記][录錄]/i;

const isMappedTo = (concept: string, names: readonly string[], mappings: Mappings): boolean =>
  names.some((name) => name !== '' && mappings.code(name)?.concept === concept);

const isSurgical = (name: string): boolean => SURGERY.test(name) || THEATRE.test(name);

/** "Laparotomy for postoperative bleeding" is none. */
const isVisit = (name: string): boolean => VISIT.test(name.replace(/(for|due to) post[- ]?op/i, ''));

/** `what` holds the codes and names of the service, and `around` those of its kind, its place and its sender. */
export function isOperation(what: readonly string[], around: readonly string[], mappings: Mappings): boolean {
  const all = [...what, ...around];
  if (isMappedTo(OPERATION_BOOKED, all, mappings)) return true;
  return !what.some(isVisit) && all.some((name) => isSurgical(name.replace(LOOK_ALIKE, '')) && !isVisit(name));
}

export function isAdmissionNote(names: readonly string[], mappings: Mappings): boolean {
  return isMappedTo(ADMISSION_NOTE, names, mappings) || names.some((name) => ADMISSION_DOCUMENT.test(name));
}
