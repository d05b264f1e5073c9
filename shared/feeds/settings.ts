import { UserError } from '../errors';
import { decoderOf } from '../hl7/message';
import { loadMappings, type Mappings } from '../terminology/mappings';

/** What a site tells us of its feeds. */
export interface FeedOptions {
  /** The IANA zone of times that carry no offset. */
  timeZone?: string;
  /** The character set of HL7 messages whose MSH-18 names none. UTF-8 when absent. */
  charset?: string;
  /** The assigning authority, or FHIR identifier system, whose numbers name patients. */
  patientAuthority?: string;
  /** The site's mapping file. */
  mappings?: string;
}

export interface FeedSettings extends Pick<FeedOptions, 'charset' | 'patientAuthority'> {
  /** Asked only for a time that has no offset. Without a zone, that time is refused. */
  zone: () => string | undefined;
  mappings: Mappings;
}

export function loadFeedSettings({ timeZone, charset, patientAuthority, mappings }: FeedOptions): FeedSettings {
  if (timeZone !== undefined) checkTimeZone(timeZone);
  if (charset !== undefined && decoderOf(charset) === null) {
    throw new UserError(`"${charset}" is no character set; give one such as utf-8 or iso-8859-1`);
  }
  return { zone: () => timeZone, charset, patientAuthority, mappings: loadMappings(mappings) };
}

function checkTimeZone(timeZone: string): void {
  try {
    new Intl.DateTimeFormat('en', { timeZone });
  } catch {
    throw new UserError(`"${timeZone}" is no time zone; give an IANA name such as Europe/Berlin, or UTC`);
  }
}
