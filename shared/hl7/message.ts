import { isAscii } from 'node:buffer';
import { quoted } from '../events/check-value';
import { memoize } from '../memoize';
import { type Delimiters, Segment } from './segment';

const MAX_SEGMENTS = 50_000;
const MAX_HEADER_BYTES = 8192;
/** After a byte-order mark or blank lines: the name, the field separator and the encoding characters. */
const HEADER = /^(?:\xef\xbb\xbf)?[\s\0]*(MSH([!-/:-@[-`{-~])([!-/:-@[-`{-~]{2,6}?)\2[^\r\n]*)/;
/** Some senders end only some of their segments with CR. A line of a note does not go on with two fields. */
const LF_BEFORE_SEGMENT = /\n(?=(?:MSH|EVN|PID|PV1|MRG|ORC|OBR|OBX|NTE|SPM)\|[^|\n]*\|)/;

/** Table 0211's names, where they are not also the WHATWG's. */
const CHARSETS = new Map([
  ['unicode utf-8', 'utf-8'],
  ['unicode', 'utf-8'],
  ['iso ir6', 'ascii'],
  ['iso ir100', 'iso-8859-1'],
  ['iso ir14', 'shift_jis'],
  ['iso ir87', 'iso-2022-jp'],
  ['gb 18030-2000', 'gb18030'],
  ['ks x 1001', 'euc-kr'],
  ['big-5', 'big5'],
]);

export interface Header {
  /** With a character for each byte, as it is read before the character set is known. */
  msh: Segment;
  delimiters: Delimiters;
}

/** Reads as much as an ACK needs. Null for bytes that are no HL7 message. */
export function readHeader(bytes: Buffer): Header | null {
  const match = HEADER.exec(bytes.toString('latin1', 0, MAX_HEADER_BYTES));
  if (!match) return null;
  const [, line, field, characters] = match;
  // The set mends `^~\\&`, as written by programs that escape the backslash twice.
  const [component, repetition, escape = '\\', subcomponent = '&'] = new Set(characters) as Iterable<
    string | undefined
  >;
  if (component === undefined || repetition === undefined) return null;
  const delimiters = { field, component, repetition, escape, subcomponent };
  // An ACK repeats parts of the header, where a control character could end its frame.
  return { msh: new Segment(line.replace(/[^ -\xff]/g, ''), delimiters), delimiters };
}

/** Decodes a message once and cuts it into segments, or says which field keeps it from being read. */
export function readSegments(
  bytes: Buffer,
  { msh, delimiters }: Header,
  charset = 'utf-8',
): Segment[] | { where: string; what: string } {
  const named = msh.get(18);
  // ASCII is also what senders write who have not thought about it, so it says nothing of the bytes beyond it.
  const decoder = decoderOf(/^(|(us-)?ascii)$/i.test(named) ? charset : named);
  if (decoder === null && !isAscii(bytes))
    return { where: 'MSH-18', what: `${quoted(named)} is no known character set` };
  const text = (decoder?.decode(bytes) ?? bytes.toString('latin1')).replace(/^[^M]+/, '');

  // The end of the header shows how the sender ends segments. Where that is CR, a lone LF is data.
  const lines = text.split(/[\r\n]/.exec(text)?.[0] === '\n' ? /[\r\n]+/ : /\r[\r\n]*/, MAX_SEGMENTS + 1);
  const segments: Segment[] = [];
  for (const line of lines) {
    for (const part of line.includes('\n') ? line.split(LF_BEFORE_SEGMENT, MAX_SEGMENTS) : [line]) {
      segments.push(new Segment(part.trim(), delimiters));
    }
    if (segments.length > MAX_SEGMENTS) return { where: 'MSH', what: `the message has over ${MAX_SEGMENTS} segments` };
  }
  if (segments.some(({ name }, index) => name === 'MSH' && index > 0)) {
    return { where: 'MSH', what: 'the frame holds more than one message; send each in its own' };
  }
  return segments;
}

/** Null for a name that is no character set. */
export const decoderOf = memoize((name) => {
  try {
    return new TextDecoder(CHARSETS.get(name.toLowerCase()) ?? name.replace(/^8859\//, 'iso-8859-'));
  } catch {
    return null;
  }
});
