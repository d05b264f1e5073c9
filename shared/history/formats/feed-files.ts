import { basename } from 'node:path';
import { headOf } from '../files';

const HL7_START = /^[\s\0]*(MSH|[BF]HS)[^\w\s]{3}/;
/** Saved logs and exports may have a title above their first message. */
const HL7_LINE = /[\r\n\v]MSH\|\^~/;
const isJson = (file: string): boolean => /\.(json|ndjson|jsonl)(\.gz)?$/i.test(file);

/** Files of HL7 messages go by many names. */
export function selectHl7(files: readonly string[]): string[] {
  return files.filter((file) => {
    if (/\.hl7(\.gz)?$/i.test(file)) return true;
    if (isJson(file) || /\.(md|html?|parquet|csv(\.gz)?)$/i.test(file)) return false;
    const head = headOf(file);
    return HL7_START.test(head) || HL7_LINE.test(head.slice(0, 1000));
  });
}

/** Beside one FHIR file, every other JSON file is read too, so that a damaged one is reported and not passed over. */
export function selectFhir(files: readonly string[]): string[] {
  const candidates = files.filter((file) => files.length === 1 || (isJson(file) && basename(file) !== 'package.json'));
  return candidates.some((file) => /"resourceType"\s*:/.test(headOf(file))) ? candidates : [];
}
